//! The targets on real games. These tests need the folder that `P16_REAL_GAMES` names.

use serde_json::Value;

use crate::common::{Folder, LEVELS, real_games, text_of};
use crate::pack::check_cost_of_layout;
use crate::support::round_trip;

const MODERN_SLICES: [&str; 2] = ["2023-09", "2025-05"];

fn dump(month: &str) -> Vec<u8> {
    text_of(&real_games(&format!("corpus/test/dump-{month}.pgn.zst")))
}

fn bytes_a_game(report: &Value) -> f64 {
    report["archive_bytes"].as_f64().unwrap() / report["games"].as_f64().unwrap()
}

#[test]
#[ignore = "needs the real games in P16_REAL_GAMES"]
fn dumps_come_back_and_meet_their_size_targets() {
    let folder = Folder::new();
    let report = round_trip(&folder, dump("2013-01"), &[]);
    let counts = ["source_bytes", "games", "plies", "problem_games"].map(|field| &report[field]);
    assert_eq!(counts, [92_811_021, 121_332, 8_155_187, 0]);
    assert!(bytes_a_game(&report) <= 85.0, "{report}");
    for month in MODERN_SLICES {
        let report = round_trip(&folder, dump(month), &["--strict"]);
        assert!(bytes_a_game(&report) <= 135.0, "{report}");
    }
}

#[test]
#[ignore = "needs the real games in P16_REAL_GAMES"]
fn dump_slices_cost_about_the_same_however_they_were_saved() {
    for month in MODERN_SLICES.into_iter().chain(["2017-02"]) {
        check_cost_of_layout(str::from_utf8(&dump(month)).unwrap());
    }
}

#[test]
#[ignore = "needs the real games in P16_REAL_GAMES"]
fn other_writers_games_are_sound_and_smaller_than_under_zstd() {
    let folder = Folder::new();
    let files: Vec<_> =
        real_games("corpus/other").read_dir().unwrap().map(Result::unwrap).collect();
    assert!(!files.is_empty());
    for file in files {
        let report = round_trip(&folder, text_of(&file.path()), &["--strict"]);
        assert!(
            report["archive_bytes"].as_u64().unwrap() < file.metadata().unwrap().len(),
            "{file:?}"
        );
    }
}

/// Whether the games of a file are as its line of `expected.jsonl` says.
fn reads_as(games: &[Value], expected: &Value) -> bool {
    let moves =
        |game: &Value| -> Vec<String> { serde_json::from_value(game["moves"].clone()).unwrap() };
    let plies = games.iter().map(|game| game["problem"].is_null().then(|| moves(game).len()));
    let problems = plies.clone().filter(Option::is_none).count() as u64;
    expected["games"] == games.len()
        && expected.get("plies").is_none_or(|expected| *expected == Value::from_iter(plies))
        && expected["most_problems"].as_u64().is_none_or(|most| problems <= most)
        && expected["first_game"].as_str().is_none_or(|first| first == moves(&games[0]).join(" "))
}

#[test]
#[ignore = "needs the real games in P16_REAL_GAMES"]
fn odd_files_come_back_and_read_as_expected() {
    let folder = Folder::new();
    let mut misread = Vec::new();
    let lines = std::fs::read_to_string(real_games("wild/expected.jsonl")).unwrap();
    assert!(!lines.is_empty());
    for expected in lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let path = real_games("wild").join(expected["file"].as_str().unwrap());
        let path = path.to_str().unwrap();
        let flags = expected["flags"].as_array().into_iter().flatten().filter_map(Value::as_str);
        for level in LEVELS {
            let mut command = [&["pack", path, "-fo", "x"], *level].concat();
            command.extend(flags.clone());
            folder.ok(&command);
            if expected["flags"].is_null() {
                folder.ok(&["verify", "x", "--against", path]);
            }
        }
        let games = folder.json(&["get", "x", "1-", "--format", "jsonl"]);
        let is_excused =
            expected["ambiguous"] == true && games.iter().any(|game| game["problem"].is_string());
        if !reads_as(&games, &expected) && !is_excused {
            misread.push(expected["file"].clone());
        }
    }
    assert!(misread.is_empty(), "{misread:?}");
}
