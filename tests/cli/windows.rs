//! What is different on Windows: patterns, names of devices, long paths, and files that are open.

use std::fs::{self, File};

use crate::common::Folder;
use crate::support::{games, run_with_stdin, stderr, write_parts};

#[test]
fn a_pattern_is_expanded_where_it_stands_for_inputs_and_nowhere_else() {
    let folder = Folder::new();
    fs::create_dir(folder.path("my [games]")).unwrap();
    for (name, range) in
        [("-a.pgn", 0..1), ("B.PGN", 1..2), ("my [games]/c.pgn", 2..3), (".d.pgn", 3..4)]
    {
        folder.write(name, games(range));
    }
    folder.ok(&["pack", "*.pgn", r"my [games]\?.pgn", "-o", "x.p16a"]);
    assert_eq!(folder.text(&["unpack", "-c", "*.p16a"]), games(0..3));
    folder.ok(&["verify", "x.p16a", "--against", "*.pgn", "--against", "my*/*.pgn"]);
    folder.write("Ann.pgn", "[White \"Ann Lee\"]\n\n1. e4 *\n");
    folder.ok(&["pack", "Ann*"]);
    assert_eq!(folder.text(&["find", "--player", "Ann*", "Ann*.p16a", "--count"]), "1\n");
    assert!(folder.fails(1, &["pack", "*.zst"]).contains("*.zst"));
}

#[test]
fn a_split_names_no_file_after_a_device() {
    let folder = Folder::new();
    let game = |name| format!("[White \"{name}\"]\n\n1. e4 *\n\n");
    folder.write("x.pgn", ["CON", "aux.a", "Com1", "nul ", "Conrad"].map(game).concat());
    folder.ok(&["pack", "x.pgn"]);
    folder.ok(&["find", "x.p16a", "--split-by", "white", "--output-dir", "."]);
    assert_eq!(folder.read("_CON.pgn"), game("CON").as_bytes());
    let split = ["Conrad.pgn", "_CON.pgn", "_Com1.pgn", "_aux.a.pgn", "_nul .pgn"];
    assert_eq!(folder.names(), [&split[..], &["x.p16a", "x.pgn"]].concat());
}

#[test]
fn paths_may_be_long_and_in_any_script() {
    let folder = Folder::new();
    let deep = ["Partidas de ajedrez, año 2024 — Шахматы 象棋"; 8].join("/");
    fs::create_dir_all(folder.path(&deep)).unwrap();
    let (input, archive) = (format!("{deep}/é.pgn"), format!("{deep}/é.p16a"));
    folder.write(&input, games(0..3));
    folder.ok(&["pack", "--rm", "--index", &input]);
    folder.ok(&["repack", &archive, "--level", "store"]);
    assert_eq!(folder.text(&["find", &deep]), games(0..3));
    assert!(!folder.path(&input).exists());
}

#[test]
fn streams_pass_every_byte_and_nul_takes_them() {
    let folder = Folder::new();
    let text = b"[Event \"a\x1A\xE9\"]\r\n\n1. e4 *\n\r\n";
    let archive = run_with_stdin(&folder, &["pack", "-", "-o", "-"], text).stdout;
    assert_eq!(run_with_stdin(&folder, &["unpack", "-c", "-"], &archive).stdout, text);
    folder.write("x.p16a", archive);
    folder.ok(&["unpack", "x.p16a", "-o", "NUL"]);
    assert_eq!(folder.names(), ["x.p16a"]);
}

#[test]
fn an_archive_that_a_reader_has_open_is_replaced_and_the_reader_keeps_the_old_one() {
    let folder = Folder::new();
    write_parts(&folder, 3, 2);
    folder.ok(&["pack", "0.pgn", "-o", "x.p16a"]);
    let mut readers = Vec::new();
    for input in ["1.pgn", "2.pgn"] {
        readers.push(p16::Archive::open(folder.path("x.p16a")).unwrap());
        folder.ok(&["pack", input, "--append", "-o", "x.p16a"]);
    }
    assert_eq!(folder.text(&["unpack", "-c", "x.p16a"]), games(0..6));
    assert_eq!(readers[0].game(2).unwrap().pgn().unwrap(), games(1..2).as_bytes());
    drop(readers);
    assert_eq!(folder.names(), ["0.pgn", "1.pgn", "2.pgn", "x.p16a"]);
}

#[test]
fn an_archive_that_a_killed_run_had_moved_aside_is_put_back() {
    let folder = Folder::new();
    write_parts(&folder, 2, 2);
    folder.ok(&["pack", "0.pgn", "-o", "x.p16a"]);
    fs::rename(folder.path("x.p16a"), folder.path("x.p16a.p16-replaced")).unwrap();
    folder.ok(&["pack", "1.pgn", "--append", "-o", "x.p16a"]);
    assert_eq!(folder.text(&["unpack", "-c", "x.p16a"]), games(0..4));
    assert_eq!(folder.names(), ["0.pgn", "1.pgn", "x.p16a"]);
}

#[test]
fn rm_spares_a_file_that_is_open_for_writing() {
    let folder = Folder::new();
    write_parts(&folder, 2, 2);
    let _writer = File::options().append(true).open(folder.path("1.pgn")).unwrap();
    let output = folder.run(&["pack", "--rm", "0.pgn", "1.pgn", "-o", "x.p16a"]);
    assert!(stderr(&output).contains("open for writing"), "{}", stderr(&output));
    assert_eq!(folder.names(), ["1.pgn", "x.p16a"]);
}

#[cfg(feature = "serve")]
#[test]
fn the_server_answers_from_an_archive_that_is_replaced_under_it() {
    use std::io::{BufRead, BufReader, Read, Write};

    let folder = Folder::new();
    write_parts(&folder, 2, 2);
    folder.ok(&["pack", "0.pgn", "-o", "x.p16a", "--index"]);
    let mut command = folder.command(&["serve", ".", "--listen", "127.0.0.1:0"]);
    let mut server = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let url = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let count = || {
        let mut connection = std::net::TcpStream::connect(&url["http://".len()..]).unwrap();
        let request = "GET /api/count HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
        connection.write_all(request.as_bytes()).unwrap();
        let mut response = String::new();
        connection.read_to_string(&mut response).unwrap();
        response
    };
    let before = count();
    let appended = folder.run(&["pack", "1.pgn", "--append", "--index", "-o", "x.p16a"]);
    let after = count();
    server.kill().and_then(|()| server.wait()).unwrap();
    assert!(appended.status.success(), "{}", stderr(&appended));
    assert!(before.contains(r#""games":2"#) && after.contains(r#""games":4"#), "{before}{after}");
}
