//! An archive at an address gives the answers of the file, and only what is needed is fetched.

use std::sync::{Condvar, LazyLock, Mutex};
use std::time::Duration;

use p16::{Archive, Filter, Job, Selection};

use crate::common::{Folder, sample_text};
use crate::server::{Reply, Server};

pub const BLOCKS: usize = 6;

/// The sample in several blocks, with a problem game, as `x.p16a` and `x.p16i`.
pub fn packed(level: &str) -> Folder {
    let folder = Folder::new();
    let text = String::from_utf8(sample_text()).unwrap();
    let starts: Vec<usize> = text.match_indices("[Event ").map(|(at, _)| at).collect();
    let games_each = if level == "best" { 80 } else { 450 };
    let names: Vec<String> = (0..BLOCKS).map(|part| format!("{part}.pgn")).collect();
    for (part, name) in names.iter().enumerate() {
        let games = &text[starts[part * games_each]..starts[(part + 1) * games_each]];
        folder.write(name, [games, if part == 1 { "1. e4 e5 2. Ke3 *\n" } else { "" }].concat());
    }
    let mut command =
        vec!["pack", "--block-per-input", "--index", "--level", level, "-o", "x.p16a"];
    command.extend(names.iter().map(String::as_str));
    folder.ok(&command);
    folder
}

/// The bytes of the archive at level `fast`.
pub static ARCHIVE: LazyLock<Vec<u8>> = LazyLock::new(|| packed("fast").read("x.p16a"));

fn with<'a>(command: &[&'a str], archive: &'a str) -> Vec<&'a str> {
    [&[command[0], archive], &command[1..]].concat()
}

#[test]
fn every_command_gives_the_answer_of_the_file_with_and_without_an_index() {
    for level in ["store", "fast", "best"] {
        let folder = packed(level);
        let server = Server::new();
        let url = server.put("x.p16a", folder.read("x.p16a"));
        let game = folder.json(&["get", "x.p16a", "300", "--json"]).remove(0);
        let tag = |name: &str| game["tags"][name].as_str().unwrap();
        let line = folder.text(&["get", "x.p16a", "300", "--format", "uci"]);
        let opening = line.split(' ').take(8).collect::<Vec<_>>().join(" ");
        let commands: &[&[&str]] = &[
            &["unpack", "-c"],
            &["get", "1", "300-302", "--id", tag("Site")],
            &["find", "--elo", "1500..", "--speed", "blitz", "--format", "uci"],
            &["find", "--player", tag("White"), "--json"],
            &["find", "--moves", &opening, "--eco", "A00..E99"],
            &["find", "--unique", "--sample", "9", "--limit", "4"],
            &["explore", "--json"],
            &["explore", "--moves", &opening, "--json"],
            &["stats", "--by", "player", "--json"],
            &["positions", "--played", "O-O", "--matching", "--format", "csv"],
            &["book", "-o", "-"],
            &["merge", "-o", "-"],
            &["salvage", "-o", "-"],
            &["repack", "--level", "store", "-o", "-"],
            #[cfg(feature = "parquet")]
            &["export", "--columns", "white,date,san,clocks,tags", "-o", "-"],
        ];
        for has_index in [false, true] {
            if has_index {
                server.put("x.p16i", folder.read("x.p16i"));
            }
            for command in commands {
                let expected = folder.ok(&with(command, "x.p16a"));
                assert!(!expected.is_empty(), "{command:?}");
                let mut answer = folder.ok(&with(command, &url));
                if command.contains(&"--json") || command[0] == "positions" {
                    answer = String::from_utf8(answer).unwrap().replace(&url, "x.p16a").into();
                }
                assert!(answer == expected, "{level}: {command:?}");
            }
            let info = folder.json(&["info", "--json", &url]).remove(0);
            assert_eq!(
                (&info["archive"], info["level"].as_str()),
                (&url.clone().into(), Some(level))
            );
            assert_eq!(info["index"]["current"].as_bool(), has_index.then_some(true));
            folder.ok(&["verify", "--cross-check", &url]);
        }
    }
}

#[test]
fn the_library_reads_an_address() {
    let server = Server::new();
    let url = server.put("x.p16a", ARCHIVE.clone());
    let local = Archive::from_bytes(ARCHIVE.clone()).unwrap();
    let pgn = |archive: &Archive| archive.game(2000).unwrap().pgn().unwrap();
    assert_eq!(pgn(&Archive::open(&url).unwrap()), pgn(&local));
    let count = |games: Selection| {
        Job::new().count(&games.filter(Filter::new("result", "1-0").unwrap())).unwrap().games
    };
    assert_eq!(count(Selection::open(&url).unwrap()), count(local.select(..).unwrap()));
}

#[test]
fn only_the_needed_columns_and_blocks_are_fetched_and_each_byte_once() {
    let folder = packed("fast");
    let server = Server::new();
    let url = server.put("x.p16a", ARCHIVE.clone());
    let share = |command: &[&str]| {
        folder.ok(&with(command, &url));
        server.take_log().1 as f64 / ARCHIVE.len() as f64
    };
    assert!(share(&["find", "--elo", "1500..", "--count"]) < 0.3);
    assert!(share(&["get", "1"]) < 0.3);
    assert!(share(&["find", "--format", "uci"]) < 0.7);
    assert!((1.0..1.01).contains(&share(&["verify"])));
    assert!(share(&["explore", "--moves", "1. e4"]) > 0.4);
    server.put("x.p16i", folder.read("x.p16i"));
    folder.ok(&["explore", &url, "--moves", "1. e4"]);
    // These two open the archive.
    assert_eq!(server.take_log().0.iter().filter(|it| it.target == "/x.p16a").count(), 2);
    folder.ok(&["explore", &url, "--no-index"]);
    assert!(server.take_log().0.iter().all(|request| request.target == "/x.p16a"));
}

#[test]
fn the_blocks_are_asked_for_together_even_on_one_thread() {
    static WAITING: (Mutex<usize>, Condvar) = (Mutex::new(0), Condvar::new());
    let server = Server::new();
    let url = server.put("x.p16a", ARCHIVE.clone());
    // No block is served until as many requests have come as there are blocks.
    server.spoil(|request, reply| {
        if request.start().is_some_and(|start| start > 0) {
            let mut waiting = WAITING.0.lock().unwrap();
            *waiting += 1;
            WAITING.1.notify_all();
            let patience = Duration::from_secs(10);
            let waited = WAITING.1.wait_timeout_while(waiting, patience, |it| *it < BLOCKS);
            if waited.unwrap().1.timed_out() {
                *reply = Reply::new(400, b"");
            }
        }
    });
    for command in [&["find", "-T1", "--elo", "1500..", "--count"][..], &["unpack", "-T1", "-c"]] {
        *WAITING.0.lock().unwrap() = 0;
        Folder::new().ok(&with(command, &url));
    }
}

#[test]
fn outputs_are_named_after_the_address_and_never_go_to_one() {
    let folder = Folder::new();
    let server = Server::new();
    let url = server.put("a/x.p16a", ARCHIVE.clone());
    folder.ok(&["unpack", &format!("{url}?key=1")]);
    assert_eq!(folder.names(), ["x.pgn"]);
    server.take_log();
    for command in [
        &["pack", "x.pgn", "-o", &url][..],
        &["pack", "x.pgn", "--output-dir", &url],
        &["repack", &url],
        &["mirror", &url, "--base-url", &server.url("")],
    ] {
        let message = folder.fails(2, command);
        assert!(message.contains("can only be read") || message.contains("kept in a folder"));
    }
    assert!(folder.fails(2, &["index", &url]).contains("no place for its index"));
    assert_eq!((folder.names().len(), server.take_log().0.len()), (1, 0));
}

#[test]
fn bare_games_and_pgn_are_read_from_an_address_too() {
    let folder = packed("fast");
    let server = Server::new();
    let pgn = server.put("x.pgn", folder.read("0.pgn"));
    let bare = folder.ok(&["encode", &pgn, "-o", "-"]);
    assert!(bare == folder.ok(&["encode", "0.pgn", "-o", "-"]));
    folder.write("x.p16", &bare);
    assert!(folder.ok(&["decode", &server.put("x.p16", bare)]) == folder.ok(&["decode", "x.p16"]));
    folder.ok(&["pack", "0.pgn"]);
    folder.ok(&["verify", "0.p16a", "--against", &pgn]);
    assert!(folder.fails(1, &["info", &pgn]).contains("looks like PGN"));
}
