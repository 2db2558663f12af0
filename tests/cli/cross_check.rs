//! `verify --cross-check`, and what `verify --against` shares with it.

use std::io::{Cursor, Write};
use std::path::Path;

use serde_json::{Value, json};

use crate::common::{Folder, LEVELS, real_games};
use crate::support::{games, round_trip};

/// Release 1.0.0 packed a sound game and then `0. e4 e5 1. Nf3 Nc6 *`, which it took for two.
const CUT_IN_TWO: &[u8] = include_bytes!("cut_in_two.p16a");

/// The report of a cross-check, whose exit status must fit it.
#[track_caller]
fn cross_check(folder: &Folder, arguments: &[&str]) -> Value {
    let output = folder.run(&[&["verify", "--cross-check", "--json"], arguments].concat());
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let is_ok = report["differed"] == 0;
    assert_eq!(report["ok"], is_ok, "{report}");
    assert_eq!(output.status.code(), Some(i32::from(!is_ok)), "{report}");
    report
}

/// The games that agreed, differed and were unread.
fn counts(report: &Value) -> [u64; 3] {
    ["agreed", "differed", "unread"].map(|field| report[field].as_u64().unwrap())
}

#[test]
fn sound_games_agree_at_every_level_and_in_utf16() {
    let folder = Folder::new();
    for level in LEVELS {
        round_trip(&folder, games(0..100), level);
        let report = cross_check(&folder, &["x.p16a", "--against", "x.pgn"]);
        assert_eq!(counts(&report), [100, 0, 0]);
    }
    let wide: Vec<u8> = games(0..9).encode_utf16().flat_map(u16::to_le_bytes).collect();
    round_trip(&folder, wide, &[]);
    assert_eq!(counts(&cross_check(&folder, &["x.p16a", "--against", "x.pgn"])), [9, 0, 0]);
}

#[test]
fn games_that_an_unclosed_comment_hides_from_pgn_reader_are_unread() {
    let folder = Folder::new();
    let movetexts = ["1. e4 {oops e5", "1. d4 d5", "1. Nf3 {note} Nf6", "1. c4"];
    let text = movetexts.map(|moves| format!("[Event \"a\"]\n\n{moves} 1-0\n\n")).concat();
    round_trip(&folder, text, &[]);
    assert_eq!(counts(&cross_check(&folder, &["x.p16a"])), [1, 0, 3]);
}

#[test]
fn a_game_that_was_cut_in_two_is_named_and_packing_it_again_mends_it() {
    let folder = Folder::new();
    folder.write("old.p16a", CUT_IN_TWO);
    let report = cross_check(&folder, &["old.p16a"]);
    assert_eq!(counts(&report), [1, 2, 0]);
    assert_eq!(report["differing_games"], json!([2, 3]));
    let message = folder.fails(1, &["verify", "old.p16a", "--cross-check"]);
    assert!(message.contains("old.p16a") && message.contains("2 games: 2, 3"), "{message}");

    round_trip(&folder, folder.ok(&["unpack", "-c", "old.p16a"]), &[]);
    assert_eq!(counts(&cross_check(&folder, &["x.p16a"])), [2, 0, 0]);
}

#[test]
fn what_pgn_reader_cannot_read_is_counted_apart() {
    let folder = Folder::new();
    for (game, expected) in [
        ("1. e4 -- 2. d4 (2. c4) {so} d5 *", [3, 0, 0]),
        ("[FEN \"1k6/8/8/8/8/8/8/RK6 w Q - 0 1\"]\n\n1. O-O-O *", [3, 0, 0]),
        ("1. e4 e5 2. ♘f3 *", [2, 0, 1]),
        ("1. e4 e5 junk *", [2, 0, 1]),
        ("1. e4 e5 2. Ke3 *", [2, 0, 1]),
        ("1. e4 e5\n\n2. Nf3 Nc6 *", [2, 0, 1]),
        ("1. e4 e5 * [Event \"b\"] 1. d4 *", [2, 0, 2]),
        ("1. e4 e5\n1. d4 d5", [2, 2, 0]),
    ] {
        round_trip(
            &folder,
            format!("{}[Event \"a\"]\n{game}\n\n{}", games(0..1), games(1..2)),
            &[],
        );
        assert_eq!(counts(&cross_check(&folder, &["x.p16a"])), expected, "{game}");
    }
}

#[test]
fn damage_outranks_a_mismatch_which_a_cross_check_still_finds() {
    let folder = Folder::new();
    round_trip(&folder, games(0..50), &[]);
    folder.write("other.pgn", games(1..50));
    let command = ["verify", "x.p16a", "--cross-check", "--against", "other.pgn"];
    assert!(folder.fails(1, &command).contains("differs from other.pgn"));
    let mut archive = folder.read("x.p16a");
    let middle = archive.len() / 2;
    archive[middle] ^= 1;
    folder.write("x.p16a", archive);
    assert!(folder.fails(3, &command).contains("games affected: 1-50"));
}

#[test]
fn a_member_that_was_left_out_is_reported_by_against() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [("a.pgn", games(0..2)), ("notes.txt", "Nothing to see.")] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    let folder = Folder::new();
    folder.write("x.zip", zip.finish().unwrap().into_inner());
    folder.ok(&["pack", "x.zip", "-o", "x.p16a"]);
    assert!(folder.fails(1, &["verify", "x.p16a", "--against", "x.zip"]).contains("notes.txt"));
}

fn cross_check_file(folder: &Folder, file: &Path) -> [u64; 3] {
    folder.ok(&["pack", file.to_str().unwrap(), "--partial", "-fo", "x.p16a"]);
    let report = cross_check(folder, &["x.p16a"]);
    assert_eq!(report["games"], counts(&report).iter().sum::<u64>(), "{file:?}");
    counts(&report)
}

#[test]
#[ignore = "needs the real games in P16_REAL_GAMES"]
fn pgn_reader_agrees_on_all_real_games() {
    let folder = Folder::new();
    for part in ["corpus/test", "corpus/train", "corpus/other"] {
        for file in real_games(part).read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let [agreed, differed, unread] = cross_check_file(&folder, &file);
            // pgn-reader takes every move in UCI for a pawn's.
            let is_uci = file.to_str().unwrap().ends_with("uci.pgn.zst");
            assert!(differed == 0 && (is_uci || agreed > 0 && unread == 0), "{file:?}");
        }
    }
}

#[test]
#[ignore = "needs the real games in P16_REAL_GAMES"]
fn pgn_reader_agrees_on_the_odd_files_that_it_can_read() {
    let folder = Folder::new();
    let lines = std::fs::read_to_string(real_games("wild/expected.jsonl")).unwrap();
    assert!(!lines.is_empty());
    for expected in lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let file = real_games("wild").join(expected["file"].as_str().unwrap());
        let [_, differed, _] = cross_check_file(&folder, &file);
        // A game that is quoted whole in a comment starts a game for p16, as the manual says.
        // Both halves are problem games, and pgn-reader rightly reads one.
        let known = if file.ends_with("game-inside-comment.pgn") { 2 } else { 0 };
        assert_eq!(differed, known, "{file:?}");
    }
}

#[test]
fn a_carriage_return_ends_a_comment_for_both_readers() {
    let folder = Folder::new();
    round_trip(
        &folder,
        "[Event \"A\"]\r\r1. e4 e5 ; c\r2. Nf3 *\r\r[Event \"B\"]\r\r1. d4 *\r",
        &[],
    );
    assert_eq!(counts(&cross_check(&folder, &["x.p16a"])), [2, 0, 0]);
}
