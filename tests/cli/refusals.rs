//! Bad input gets one line that names the cause, and leaves nothing behind.

use p16::{Job, PackOptions};

use crate::common::Folder;
use crate::support::{Dice, games, refused, round_trip};

/// Each command that reads an archive, which is `x`.
const READERS: [&[&str]; 6] = [
    &["unpack", "x"],
    &["get", "x", "1"],
    &["info", "x"],
    &["verify", "x"],
    &["merge", "x", "-o", "y"],
    &["salvage", "x", "-o", "y"],
];

#[test]
fn a_missing_file_and_a_folder_are_refused() {
    let folder = Folder::new();
    let others: [&[&str]; 3] = [&["pack", "x"], &["encode", "x"], &["decode", "x"]];
    let commands = || READERS.iter().chain(&others);
    let missing = |name| {
        let cause = std::fs::File::open(folder.path(name)).unwrap_err().to_string();
        format!("{name}: {}", cause.split(" (").next().unwrap())
    };
    commands().for_each(|command| refused(&folder, 1, command, &missing("x")));
    std::fs::create_dir(folder.path("x")).unwrap();
    for command in commands() {
        let takes_folders = ["info", "verify", "merge"].contains(&command[0]);
        let cause = if takes_folders { "x: the folder has no .p16a" } else { "x: is a folder" };
        refused(&folder, 1, command, cause);
    }
    folder.write("y.pgn", games(0..1));
    refused(&folder, 1, &["pack", "y.pgn", "-o", "none/y"], &missing("none/y"));
    refused(&folder, 1, &["pack", "y.pgn", "-fo", "x"], "x: is a folder");
}

#[test]
fn what_is_not_pgn_is_refused() {
    let folder = Folder::new();
    let mut dice = Dice(0x16B);
    let noise = (0..200_000).map(|_| dice.below(256) as u8);
    round_trip(&folder, games(0..1), &[]);
    for bytes in [
        b"\x89PNG\r\n\x1A\n".iter().copied().chain(noise).collect(),
        b"<!DOCTYPE html>\n<title>404</title>\n<a href=\"e4\">[Back home]</a>\n".to_vec(),
        b"{\"error\": \"Not found\"}".to_vec(),
        b"white,black,moves\na,b,e4 e5\n".to_vec(),
        b"1. e5 e4 *".to_vec(),
        [&"word ".repeat(1 << 18), games(0..1)].concat().into_bytes(),
        folder.read("x.p16a"),
    ] {
        folder.write("y", bytes);
        refused(&folder, 1, &["pack", "y"], "y: not PGN");
    }
}

#[test]
fn formats_that_are_not_read_are_named() {
    let folder = Folder::new();
    for (signature, name) in [(&b"7z\xBC\xAF\x27\x1C"[..], "7z"), (b"Rar!\x1A\x07\x01\0", "rar")] {
        // Both formats can store a file as it is.
        folder.write("x", [signature, b"\n", games(0..1).as_bytes()].concat());
        refused(&folder, 1, &["pack", "x"], &format!("x: it is a {name} file"));
    }
}

#[test]
fn what_is_not_an_archive_is_refused() {
    let folder = Folder::new();
    folder.write("x", "<!DOCTYPE html>\n<title>404</title>\n");
    READERS.iter().for_each(|command| refused(&folder, 1, command, "x: not a p16 archive"));
}

#[test]
fn pgn_in_place_of_an_archive_gets_a_pointer_to_pack() {
    let folder = Folder::new();
    round_trip(&folder, games(0..1), &[]);
    folder.write("x", games(0..1));
    folder.write("x.pgn.zst", zstd::encode_all(games(0..1).as_bytes(), 1).unwrap());
    let cause =
        |name| format!("{name}: looks like PGN (run `p16 pack` on it first), not a p16 archive\n");
    READERS.iter().for_each(|command| refused(&folder, 1, command, &cause("x")));
    refused(&folder, 1, &["find", "x.p16a", "x.pgn.zst"], &cause("x.pgn.zst"));
}

#[test]
fn an_output_named_as_another_kind_of_file_is_refused() {
    let folder = Folder::new();
    round_trip(&folder, games(0..1), &[]);
    folder.ok(&["encode", "x.pgn"]);
    let commands: [&[&str]; 5] = [
        &["get", "x.p16a", "1"],
        &["decode", "x.p16"],
        &["encode", "x.pgn"],
        &["find", "x.p16a"],
        &["unpack", "x.p16a"],
    ];
    for command in commands {
        for (name, writer, advice) in [
            ("y.p16a", "find", "`p16 find -o`"),
            ("y.parquet", "export", "`p16 export`"),
            ("y.pgn.zst", "unpack", "named .zst"),
            ("y.pgn.GZ", "", "named .zst"),
        ] {
            if command[0] != writer {
                refused(&folder, 2, &[command, &["-o", name]].concat(), advice);
            }
        }
    }
    refused(&folder, 2, &["find", "x.p16a", "-o", "y.p16a", "--layout", "san"], "--level store");
}

#[test]
fn advice_on_flags_comes_from_the_command_that_has_them() {
    let folder = Folder::new();
    round_trip(&folder, games(0..20), &[]);
    let whole = zstd::encode_all(games(0..20).as_bytes(), 1).unwrap();
    let cut = folder.write("cut.zst", &whole[..whole.len() - 9]);
    refused(&folder, 1, &["pack", "x.pgn"], "x.p16a: already exists (-f overwrites it)\n");
    refused(&folder, 1, &["pack", "cut.zst"], " bytes; --partial packs what is there\n");
    refused(&folder, 1, &["encode", "cut.zst"], " bytes\n");
    for (output, ending) in [("x.p16a", "already exists"), ("y.p16a", " bytes")] {
        let error = Job::new().pack(&[&cut], folder.path(output), PackOptions::new()).unwrap_err();
        assert!(error.to_string().ends_with(ending), "{error}");
    }
}

#[test]
fn a_newer_format_is_refused_as_such() {
    let folder = Folder::new();
    round_trip(&folder, games(0..1), &[]);
    let mut bytes = folder.read("x.p16a");
    bytes[8] = 99;
    let checksum = crc32fast::hash(&bytes[..12]);
    bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
    folder.write("x", bytes);
    READERS.iter().for_each(|command| refused(&folder, 1, command, "x: format version 99"));
    refused(&folder, 1, &["pack", "--skip-existing", "x.pgn", "-o", "x"], "format version 99");
}

#[test]
fn a_game_number_out_of_range_is_refused_before_anything_is_printed() {
    let folder = Folder::new();
    round_trip(&folder, games(0..3), &[]);
    for numbers in ["0", "4", "2-4", "4-", "18446744073709551615"] {
        refused(&folder, 1, &["get", "x.p16a", "1", numbers], "x.p16a: ");
        assert!(folder.run(&["get", "x.p16a", "1", numbers]).stdout.is_empty());
    }
}

#[test]
fn wrong_usage_exits_2() {
    let folder = Folder::new();
    folder.write("x.pgn", games(0..1));
    refused(&folder, 2, &["pack", "x.pgn", "--layout", "san"], "--level store");
    refused(&folder, 2, &["pack", "x.pgn", "-o", "-", "--json"], "stdout");
    refused(&folder, 2, &["pack", "-", "--output-dir", "."], "use -o");
    assert!(folder.fails(2, &["pack", "x.pgn", "--rm", "--partial"]).contains("--partial"));
}

#[test]
fn a_game_past_the_limit_is_refused_by_its_place() {
    let folder = Folder::new();
    for filler in ["{", "(", "[A \"b\"]\n", "e4 "] {
        let huge = filler.repeat((33 << 20) / filler.len());
        folder.write("x.pgn", format!("1. e4 *\n\n[Event \"a\"]\n{huge}"));
        let cause = "x.pgn: game 2, line 3: the game is longer than the limit of 32 MiB";
        refused(&folder, 1, &["pack", "x.pgn"], cause);
    }
}
