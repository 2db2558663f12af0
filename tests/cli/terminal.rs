//! What people are shown is safe and true: users' text stays text, a misleading name is pointed
//! out, and the figures of `compare` are of the games that each row holds.

use std::io::Write;

use crate::common::Folder;
use crate::support::{games, round_trip, stderr};

/// It clears the screen, sets the title, forges a line and reverses the rest.
const HOSTILE: &str = "a\x1B[2J\x1B]0;t\x07\u{9B}1m\x7F\r\np16: forged\u{2028}\u{202E}\u{2066}z";
const GAME: &str = "[Event \"?\"]\n\n1. e4 e5 1-0\n\n";
const ATOMIC_GAME: &str = "[Event \"?\"]\n[Variant \"Atomic\"]\n\n1. e4 e5 *\n\n";

#[track_caller]
fn assert_harmless(shown: &[u8]) {
    let shown = str::from_utf8(shown).unwrap();
    let is_obeyed = |character: char| {
        character.is_control() && character != '\n'
            || "\u{2028}\u{202E}\u{2066}".contains(character)
    };
    assert!(!shown.contains(is_obeyed) && !shown.contains("\np16: forged"), "{shown:?}");
}

// Windows allows no such name.
#[cfg(unix)]
#[test]
fn a_file_name_reaches_the_terminal_as_text_from_every_command() {
    let folder = Folder::new();
    let [pgn, archive, bare, output] =
        ["pgn", "p16a", "p16", "epd"].map(|extension| format!("{HOSTILE}.{extension}"));
    folder.write(&pgn, GAME);
    let commands: &[&[&str]] = &[
        &["pack", &pgn],
        &["encode", &pgn],
        &["info", &archive],
        &["verify", &archive, "--against", &pgn],
        &["compare", &pgn, "--svg", &output],
        &["unpack", &archive, "-o", &output],
        &["get", &archive, "1", "-o", &output],
        &["find", &archive, "-o", &output],
        &["decode", &bare, "-o", &output],
        &["merge", &archive, "-o", &output],
        &["salvage", &archive, "-o", &output],
        #[cfg(feature = "parquet")]
        &["export", &archive, "-o", &output],
        // These fail.
        &["info", &pgn],
        &["verify", "missing", &pgn],
        &["pack", &archive, "-o", "y"],
        &["get", &archive, "--id", "abcdefgh"],
        &["man", "--output-dir", &pgn],
    ];
    for command in commands {
        for flags in [&["-f", "--progress", "0"][..], &["-f", "--json"]] {
            let run = folder.run(&[command, flags].concat());
            let shown = [run.stdout, run.stderr].concat();
            assert_harmless(&shown);
            let is_named = String::from_utf8_lossy(&shown).contains("p16: forged");
            assert!(is_named, "{command:?} {flags:?}");
        }
    }
}

#[test]
fn members_tags_and_causes_reach_the_terminal_as_text() {
    let folder = Folder::new();
    let text = "[A\u{202E}\x1B[2J \"b\"]\n[Variant \"\x1B[2J\u{202E}\u{9B}\"]\n\n1. e4 *\n\n\
        [Event \"?\"]\n\n1. e4 \x1B[2J\u{202E} *\n\n[Event \"?\"]\n\n1. e5 *\n";
    let mut zip = zip::ZipWriter::new(std::fs::File::create(folder.path("x.zip")).unwrap());
    for (extension, content) in [("pgn", text.as_bytes()), ("png", b"\x89PNG\r\n\x1A\n\0\0")] {
        let options = zip::write::SimpleFileOptions::default();
        zip.start_file(format!("{HOSTILE}.{extension}"), options).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap();
    let packed = folder.run(&["pack", "x.zip"]);
    assert!(packed.status.success() && stderr(&packed).contains("p16: forged"), "{packed:?}");
    assert_harmless(&packed.stderr);
    assert_harmless(&folder.ok(&["pack", "-f", "--json", "x.zip"]));
    assert_harmless(&folder.ok(&["info", "x.p16a"]));
    assert_harmless(folder.fails(1, &["encode", "x.zip"]).as_bytes());
}

// Windows allows no such name.
#[cfg(unix)]
#[test]
fn json_and_games_keep_their_exact_text() {
    let folder = Folder::new();
    let text = "[White \"\x1B[2J\u{202E}é\"]\n\n1. e4 *\n\n";
    folder.write("x.pgn", text);
    assert_eq!(folder.json(&["pack", "--json", "x.pgn", "-o", HOSTILE])[0]["archive"], HOSTILE);
    assert_eq!(folder.text(&["get", HOSTILE, "1"]), text);
    let plain = "Đurić 王 שחמט.p16a";
    assert!(stderr(&folder.run(&["pack", "x.pgn", "-o", plain])).starts_with(plain));
}

// Windows allows no such name.
#[cfg(unix)]
#[test]
fn any_name_is_text_in_the_chart() {
    let folder = Folder::new();
    let name = "a]]><b>&c;\x1B\u{FFFF}\u{202E}.pgn";
    folder.write(name, GAME);
    let chart = folder.text(&["compare", name, "--svg", "-"]);
    assert!(chart.contains(">a]]&gt;&lt;b&gt;&amp;c;\u{FFFD}\u{FFFD}\u{FFFD}.pgn: "), "{chart}");
}

#[test]
fn every_writer_warns_of_a_name_that_suggests_another_format() {
    let folder = Folder::new();
    round_trip(&folder, GAME, &[]);
    folder.ok(&["encode", "x.pgn"]);
    let warns = |command: &[&str], name: &str, written: &str| {
        let run = folder.run(&[command, &[name, "-f"]].concat());
        assert!(run.status.success(), "{command:?} {name}: {}", stderr(&run));
        let warning = format!("warning: {name}: it is a .{written} file");
        assert_eq!(stderr(&run).contains(&warning), stderr(&run).contains("warning"));
        stderr(&run).contains(&warning)
    };
    let writers: &[(&[&str], &str)] = &[
        (&["pack", "x.pgn", "-o"], "p16a"),
        (&["merge", "x.p16a", "-o"], "p16a"),
        (&["salvage", "x.p16a", "-o"], "p16a"),
        (&["unpack", "x.p16a", "-o"], "pgn"),
        (&["get", "x.p16a", "1", "-o"], "pgn"),
        (&["find", "x.p16a", "--format", "uci", "-o"], "uci"),
        (&["encode", "x.pgn", "-o"], "p16"),
        (&["decode", "x.p16", "-o"], "pgn"),
        (&["compare", "x.pgn", "--svg"], "svg"),
        #[cfg(feature = "parquet")]
        (&["export", "x.p16a", "-o"], "parquet"),
    ];
    for (command, written) in writers {
        for name in ["y.epd", "y.bin", "y.PNG", "y.si5", "y.sqlite"] {
            assert!(warns(command, name, written), "{command:?} {name}");
        }
        for name in ["y", "y.tmp", "y.2024", &format!("y.{written}")] {
            assert!(!warns(command, name, written), "{command:?} {name}");
        }
    }
    let unpack = ["unpack", "x.p16a", "-o"];
    assert!(warns(&unpack, "y.jsonl", "pgn") && warns(&unpack, "y.epd.zst", "pgn.zst"));
    assert!(!warns(&unpack, "y.txt", "pgn") && !warns(&unpack, "y.pgn.zst", "pgn.zst"));
    assert!(warns(&["get", "x.p16a", "1", "--format", "san", "-o"], "y.pgn", "san"));
    assert!(!warns(&["get", "x.p16a", "1", "-o"], "y.json", "jsonl"));
}

/// The bytes a game and the share of the PGN, in the row of `compare` for bare games.
fn bare_figures(table: &str) -> Vec<&str> {
    let row = table.lines().find_map(|line| line.strip_prefix(".p16 san  ")).unwrap();
    row.split_whitespace().skip(1).take(2).collect()
}

#[test]
fn moves_only_rows_are_divided_by_the_games_that_they_hold() {
    let folder = Folder::new();
    let mixed = [ATOMIC_GAME, games(0..5), ATOMIC_GAME, ATOMIC_GAME].concat();
    folder.write("standard.pgn", games(0..5));
    folder.write("mixed.pgn", &mixed);
    let alone = folder.text(&["compare", "standard.pgn"]);
    let among_others = folder.text(&["compare", "mixed.pgn", "--svg", "x.svg"]);
    assert_eq!(bare_figures(&among_others), bare_figures(&alone));

    let chart = String::from_utf8(folder.read("x.svg")).unwrap();
    assert!(chart.contains(&format!(">{}<", bare_figures(&alone)[0])), "{chart}");
    assert!(chart.contains("of 5 of the 8 games: 3 left out"), "{chart}");

    for row in folder.json(&["compare", "mixed.pgn", "--json"])[0]["rows"].as_array().unwrap() {
        let held = if row["lossless"] == true { [8, mixed.len()] } else { [5, games(0..5).len()] };
        assert_eq!([&row["games"], &row["source_bytes"]], held);
    }
}

#[test]
fn a_row_that_holds_no_game_has_no_size_a_game() {
    let folder = Folder::new();
    folder.write("x.pgn", ATOMIC_GAME);
    assert_eq!(bare_figures(&folder.text(&["compare", "x.pgn", "--svg", "x.svg"])), ["-", "-"]);
    let chart = String::from_utf8(folder.read("x.svg")).unwrap();
    assert!(chart.contains("1 left out") && !chart.contains(".p16 san"), "{chart}");
}
