//! Names as people type them, warnings when nothing matches, statistics, splitting and totals.
//! `tests/python/test_everyday.py` holds the same against naive counts and python-chess.

use std::process::Command;

use serde_json::{Value, json};

use crate::LEVELS;
use crate::common::{Folder, sample};

fn game(tags: &[(&str, &str)], movetext: &str) -> String {
    let tags: String = tags.iter().map(|(name, value)| format!("[{name} \"{value}\"]\n")).collect();
    format!("{tags}\n{movetext}\n\n")
}

fn club(flags: &[&str]) -> Folder {
    let games = [
        ("Réti, Richard", "Carlsen, Magnus", "Tata Steel", "1. e4 e5 2. Nf3 1-0"),
        ("Reti,Richard ", "Bøe, Ann", "=1+1", "1. e4 e5 2. Nf3 1-0"),
        ("Carlsen, Magnus", "Re\u{301}ti , Richard", "Steel Cup", "1. e4 c5 1/2-1/2"),
        ("RETI, RICHARD", "Carlsen,Magnus", "Other", "1. e4 e5 2. Nf3 1-0"),
        ("Karlson", "Karlson", "Other", "1. d4 0-1"),
    ];
    let text = games.map(|(white, black, event, moves)| {
        let opening = [("Opening", "Sicilian"), ("Variation", "Najdorf")];
        let tags = [("White", white), ("Black", black), ("Event", event), ("WhiteElo", "2000")];
        game(&[&tags[..], if moves.contains("c5") { &opening } else { &[] }].concat(), moves)
    });
    let folder = Folder::new();
    folder.write("x.pgn", text.concat());
    folder.ok(&[&["pack", "x.pgn", "--index"], flags].concat());
    folder
}

fn numbers(folder: &Folder, flags: &[&str]) -> Vec<u64> {
    let games = folder.json(&[&["find", "x.p16a", "--json"], flags].concat());
    games.iter().map(|game| game["game"].as_u64().unwrap()).collect()
}

/// All that a run which must succeed prints.
fn said(folder: &Folder, arguments: &[&str]) -> String {
    let output = folder.run(arguments);
    assert!(output.status.success(), "{arguments:?}");
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn names_match_however_they_are_typed_with_and_without_the_index() {
    let cases: [(&[&str], &[u64]); 12] = [
        (&["--player", " reti ,  richard"], &[1, 2, 3, 4]),
        (&["--black", "RÉTI,RICHARD"], &[3]),
        (&["--player", "boe, ann"], &[2]),
        (&["--player", "Carlsen*"], &[1, 3, 4]),
        (&["--white", "*arls*n*"], &[3, 5]),
        (&["--player", "k*"], &[5]),
        (&["--player", "Carlsen"], &[]),
        (&["--not-player", "carlsen*", "--not-player", "Karlson"], &[2]),
        (&["--event", "STEEL"], &[1, 3]),
        (&["--opening", "najd"], &[3]),
        (&["--unique"], &[1, 2, 3, 5]),
        (&["--unique-moves"], &[1, 3, 5]),
    ];
    for level in LEVELS {
        let folder = club(level);
        for (flags, expected) in cases {
            assert_eq!(numbers(&folder, flags), expected, "{flags:?}");
            assert_eq!(numbers(&folder, &[flags, &["--no-index"]].concat()), expected, "{flags:?}");
        }
    }
}

#[test]
fn a_zero_comes_with_its_cause() {
    let folder = club(&[]);
    for command in ["find", "stats", "explore"] {
        for name in ["Carlsen", "Magnus Carlsen", "carlsn, magnus"] {
            let message = said(&folder, &[command, "x.p16a", "--player", name]);
            assert!(message.contains("the nearest are \"Carlsen, Magnus\""), "{message}");
        }
    }
    let find = |flags: &[&str]| said(&folder, &[&["find", "x.p16a", "--count"], flags].concat());
    assert!(find(&["--not-player", "Xyzzy"]).contains("no player has that name; a name is"));
    assert_eq!(find(&["--player", "Xyzzy", "-q"]), "0\n");
    for known in [&["--white", "Boe, Ann"][..], &["--player", "Karlson", "--result", "1-0"]] {
        assert_eq!(find(known), "0\n");
    }
    assert_eq!(find(&["--player", "Karlson", "--limit", "0"]), "0\n");
    assert_eq!(find(&["--opening", "French"]), "0\n");

    let explore = |moves, flags: &[&str]| {
        said(&folder, &[&["explore", "x.p16a", "--moves", moves], flags].concat())
    };
    for json in [&[][..], &["--json"]] {
        let message =
            explore("1. e4 c5", &[&["--white-elo", "2000", "--result", "1-0"], json].concat());
        assert!(
            message.contains("but --result \"1-0\" leaves none") && !message.contains("No game")
        );
    }
    assert!(explore("1. a3", &["--result", "1-0"]).contains("No game reaches this position"));
}

#[test]
fn statistics_count_each_player_once_a_game_and_stay_text_in_a_spreadsheet() {
    let folder = club(&[]);
    let stats = folder.json(&["stats", "x.p16a", "--by", "player", "--json"]).remove(0);
    let row =
        |key: &str| stats["rows"].as_array().unwrap().iter().find(|it| it["key"] == key).unwrap();
    let figures =
        |row: &Value| json!(["games", "wins", "draws", "losses", "average_elo"].map(|it| &row[it]));
    assert_eq!((&stats["games"], &stats["rows"][0]["key"]), (&json!(5), &json!("RETI, RICHARD")));
    assert_eq!(figures(row("Carlsen, Magnus")), json!([3, 0, 1, 2, 2000]));
    assert_eq!(figures(row("Karlson")), json!([1, 1, 0, 1, 2000]));
    assert_eq!(figures(row("Bøe, Ann")), json!([1, 0, 0, 1, null]));
    let csv =
        folder.text(&["stats", "x.p16a", "--by", "tag:event", "--top", "2", "--format", "csv"]);
    assert_eq!(
        csv,
        "key,games,white,draws,black,average_elo\nOther,2,1,0,1,2000\n'=1+1,1,1,0,0,2000\n"
    );
    assert!(folder.fails(2, &["stats", "x.p16a", "--by", "tag:"]).contains("or tag:NAME"));
}

#[test]
fn tables_fit_80_columns() {
    let folder = Folder::new();
    folder.write("odd.pgn", game(&[("White", &"棋\u{1b}[2J".repeat(40))], "1. e4 *").repeat(99));
    folder.ok(&["pack", "odd.pgn", sample().to_str().unwrap(), "-o", "x.p16a"]);
    for command in [
        &["stats"][..],
        &["stats", "--by", "white"],
        &["stats", "--by", "opening"],
        &["explore", "--depth", "12", "--min-games", "2"],
    ] {
        let table = folder.text(&[command, &["x.p16a"]].concat());
        assert!(table.contains('█') && !table.contains('\u{1b}'));
        let width = |line: &str| line.chars().count() + line.matches('棋').count();
        assert!(table.lines().all(|line| width(line) <= 80), "{table}");
    }
}

#[test]
fn a_repertoire_is_a_tree_seen_from_its_players_side() {
    let folder = club(&[]);
    let tree =
        folder.json(&["explore", "x.p16a", "--depth", "3", "--min-games", "2", "--json"]).remove(0);
    let line = ["/moves/0", "/moves/0/moves/0", "/moves/0/moves/0/moves/0"]
        .map(|at| tree.pointer(at).unwrap());
    assert_eq!(
        json!(line.map(|it| [&it["san"], &it["games"]])),
        json!([["e4", 4], ["e5", 3], ["Nf3", 3]])
    );
    assert!(tree["moves"][1].is_null() && line[0]["moves"][1].is_null());
    let board = |flag| folder.text(&["explore", "x.p16a", flag, "Carlsen*", "--depth", "2"]);
    assert!(
        board("--black").starts_with("1 R N B K Q B N R\n") && board("--black").contains("h g f")
    );
    assert!(board("--white").starts_with("8 r n b q k b n r\n"));
}

#[test]
fn thousands_of_values_are_split_with_few_open_files() {
    let folder = Folder::new();
    let odd = ["../x", "a/b", "", "Open", "OPEN", ".p16-partial"].map(String::from);
    let values: Vec<String> = odd.into_iter().chain((0..1500).map(|it| it.to_string())).collect();
    let games: Vec<_> = values.iter().map(|value| game(&[("Event", value)], "1. e4 *")).collect();
    let untagged = game(&[("Site", "?")], "1. d4 *");
    folder.write("x.pgn", [&games.concat()[..], &untagged, &games.concat()].concat());
    folder.ok(&["pack", "x.pgn"]);
    let script =
        "ulimit -n 64; exec \"$0\" find x.p16a --split-by tag:Event --output-dir out --json";
    let mut command = Command::new("sh");
    command.args(["-c", script, env!("CARGO_BIN_EXE_p16")]).current_dir(folder.path(""));
    let report: Value = serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
    let files = report["files"].as_array().unwrap();
    let expected = games.iter().map(|game| game.repeat(2)).chain([untagged]);
    for (file, text) in files.iter().zip(expected) {
        let path = file["output"].as_str().unwrap();
        assert!(path.matches('/').count() == 1 && folder.read(path) == text.as_bytes(), "{file}");
    }
    let names = || folder.path("out").read_dir().unwrap().count();
    assert_eq!((files.len(), names()), (values.len() + 1, values.len() + 1));
    assert_eq!(folder.names(), ["out", "x.p16a", "x.pgn"]);

    std::fs::remove_file(folder.path("out/Open~2.pgn")).unwrap();
    let again = ["find", "x.p16a", "--split-by", "tag:Event", "--output-dir", "out"];
    assert!(folder.fails(1, &again).contains("already exists"));
    assert_eq!(names(), values.len());
    folder.ok(&[&again[..], &["-f"]].concat());
    assert_eq!(names(), values.len() + 1);
}

#[test]
fn split_archives_hold_the_printed_text_and_add_up_as_a_folder() {
    let folder = Folder::new();
    // Read together, the first two would be one game.
    folder.write("a.pgn", "[Event \"No moves\"]\n");
    folder.write("b.pgn", "1. e4 Ke3 *");
    folder.ok(&["pack", "a.pgn", "b.pgn", sample().to_str().unwrap(), "-o", "x.p16a"]);
    let split = |flags: &[&str]| {
        let command = ["find", "x.p16a", "--split-by", "result", "--json", "--output-dir"];
        folder.json(&[&command[..], flags].concat()).remove(0)
    };
    let (texts, archives) =
        (split(&["texts"]), split(&["all", "--format", "p16a", "--level", "store"]));
    for at in 0..4 {
        let [text, archive] =
            [&texts, &archives].map(|it| it["files"][at]["output"].as_str().unwrap());
        assert!(folder.ok(&["unpack", "-c", archive]) == folder.read(text));
    }
    let total = folder.json(&["info", "all", "--total", "--json"]).remove(0);
    assert_eq!((&total["archives"], &total["games"]), (&json!(4), &json!(3002)));
    assert_eq!(folder.text(&["info", "all", "--total"]).lines().count(), 6);
    assert_eq!(folder.json(&["verify", "all", "--json"]).len(), 4);
    let merged = folder.json(&["merge", "all", "-o", "y.p16a", "--json"]).remove(0);
    assert_eq!(merged["source_bytes"], total["source_bytes"]);

    let into_itself =
        ["find", "all", "--split-by", "result", "--output-dir", "all", "--format", "p16a", "-f"];
    assert!(folder.fails(1, &into_itself).contains("it is an input"));
}

#[test]
fn a_game_of_tags_alone_stays_apart_from_whatever_is_printed_after_it() {
    let folder = Folder::new();
    let alone = "[White \"a\"]\n[Event \"1\"]\n\n";
    let text =
        format!("{alone}[White \"b\"]\n\n1. d4 *\n\n[Site \"s\"]\n[White \"a\"]\n\n1. e4 *\n\n");
    folder.write("x.pgn", &text);
    folder.ok(&["pack", "x.pgn"]);
    assert_eq!(folder.text(&["find", "x.p16a"]), text);
    assert_eq!(folder.text(&["get", "x.p16a", "1"]), alone);
    folder.ok(&["find", "x.p16a", "--split-by", "white", "--output-dir", "."]);
    folder.ok(&["find", "x.p16a", "--white", "a", "-o", "found.pgn"]);
    folder.ok(&["get", "x.p16a", "1", "3", "-o", "got.pgn"]);
    for name in ["a.pgn", "found.pgn", "got.pgn"] {
        assert_eq!(folder.json(&["pack", name, "--json"])[0]["games"], 2, "{name}");
    }
}

#[test]
fn exploring_games_of_a_variant_without_naming_it_gets_a_hint() {
    let folder = Folder::new();
    folder.write("x.pgn", "[Variant \"Antichess\"]\n\n1. e3 *\n\n[Variant \"Horde\"]\n\n*\n");
    folder.write("y.pgn", "1. e3 b5 *\n");
    folder.ok(&["pack", "x.pgn", "y.pgn"]);
    assert!(folder.text(&["explore", "x.p16a"]).contains("name one with --variant"));
    assert!(!folder.text(&["explore", "y.p16a", "--moves", "d4"]).contains("--variant"));
}
