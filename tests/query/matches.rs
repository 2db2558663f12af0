//! What the searches of moves and `p16 positions` promise on the command line.
//! The Python tests hold their answers against python-chess.

use serde_json::{Value, json};

use crate::common::{Folder, LEVELS, sample};

const GAMES: &str = "\
[White \"Smothered\"]\n\n1. e4 c6 2. d4 d5 3. Nc3 dxe4 4. Nxe4 Nd7 5. Qe2 Ngf6 6. Nd6# 1-0\n\n\
[White \"Bongcloud\"]\n[GameId \"=1+1\x1B\"]\n\n1. e4 e5 2. Ke2 Ke7 3. Ke1 Ke8 1/2-1/2\n\n\
[White \"Pawns\"]\n\n1. a4 b5 2. axb5 c6 3. bxc6 Bb7 4. cxb7 h6 5. bxa8=N *\n\n\
[White \"Problem\"]\n\n1. e4 Ke3 *\n\n";

fn packed() -> Folder {
    let folder = Folder::new();
    folder.write("a.pgn", GAMES);
    folder.ok(&["pack", "a.pgn"]);
    folder
}

/// The number and the matches of each game that is found.
fn found(folder: &Folder, flags: &[&str]) -> Value {
    let lines = folder.json(&[&["find", "a.p16a", "--json"], flags].concat());
    lines.iter().map(|line| json!([line["game"], line["matches"]])).collect()
}

#[test]
fn find_gives_the_plies_of_matches_with_or_without_an_index() {
    let folder = packed();
    let after_e5 = "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR";
    for _ in 0..2 {
        for (flags, expected) in [
            (&["--played", "N*#"][..], json!([[1, [10]]])),
            (&["--played", "Nd6"], json!([[1, [10]]])),
            (&["--ends", "stalemate,checkmate"], json!([[1, [11]]])),
            (&["--fen", after_e5], json!([[2, [2]]])),
            (&["--moves", "1. e4 * 2. Ke2"], json!([[2, [0, 1, 2]]])),
            (&["--moves", "1. e4 *"], json!([[1, [0]], [2, [0]], [4, [0]]])),
            (&["--moves", "1. e4 * *"], json!([[1, [0, 1]], [2, [0, 1]]])),
            (&["--pieces", "n7/8/8/8/8/8/8/8"], json!([])),
            (&["--pieces", "8/8/8/8/8/8/8/n7", "--either-side"], json!([[3, [9]]])),
            (&["--played", "Ke1", "--played", "e5", "--sample", "9"], json!([[2, [1, 4]]])),
            (&["--white", "pawns"], json!([[3, null]])),
        ] {
            assert_eq!(found(&folder, flags), expected, "{flags:?}");
        }
        folder.ok(&["index", "a.p16a"]);
    }
    assert_eq!(folder.json(&["find", ".", "--json"])[0]["archive"], "./a.p16a");
    assert_eq!(folder.json(&["get", "a.p16a", "1", "--json"])[0].get("archive"), None);
}

#[test]
fn played_compares_marks_and_matches_every_move_that_fits() {
    let folder = Folder::new();
    folder.write(
        "a.pgn",
        "1. e4!! d5 2. exd5? Qxd5 3. Nc3 Qxg2?? 4. Bxg2!! *\n\n\
        1. e4 e5 2. Qh5 $4 Nc6 3. Qxf7+ { Why? } $4 Kxf7 $14 $1 *\n\n\
        1. e4 e5 2. Qh5 (2. Qg4?? d5!!) Nc6?? 3. Qf3?! *\n\n",
    );
    for level in LEVELS {
        folder.ok(&[&["pack", "-f", "a.pgn"], *level].concat());
        for (pattern, expected) in [
            ("*!!", json!([[1, [0, 6]]])),
            ("Q*??", json!([[1, [5]], [2, [2, 4]]])),
            ("*?", json!([[1, [2]]])),
            ("*!", json!([[2, [5]]])),
            ("Qxf7+??", json!([[2, [4]]])),
            ("*!?", json!([])),
            ("*x*", json!([[1, [2, 3, 5, 6]], [2, [4, 5]]])),
        ] {
            assert_eq!(found(&folder, &["--played", pattern]), expected, "{pattern} {level:?}");
        }
    }
    let rows = ["positions", "a.p16a", "--played", "Qx*", "--matching", "--columns", "san"];
    assert_eq!(folder.text(&rows), "san\nQxd5\nQxg2\nQxf7+\n");
}

#[test]
fn scout_has_the_meanings_and_the_plies_of_scoutfish() {
    let folder = packed();
    for (query, expected) in [
        (json!({"white-move": "Ne4"}), json!([[1, [6]]])),
        (json!({"white-move": "b5", "black-move": "Ke7"}), json!([[2, [3]], [3, [2]]])),
        (json!({"white-move": ["a8=Q", "cxb5", "Nxc3"]}), json!([])),
        (json!({"moved": "P", "captured": "R"}), json!([[3, [8]]])),
        (json!({"result": "1-0", "result-type": "mate"}), json!([[1, [11]]])),
        (json!({"imbalance": "PPv", "stm": "BLACK"}), json!([[3, [5]]])),
        (json!({"material": "KQRRBBNNPPPPPPPKQRRBBNNPPPPPPP"}), json!([[1, [7]]])),
        (json!({"pass": "", "skip": 1, "limit": 2}), json!([[2, [0]], [3, [0]]])),
        // The streak starts again inside an attempt that fails.
        (
            json!({"streak": [{"moved": "K"}, {"moved": "K"}, {"black-move": "Ke8"}]}),
            json!([[2, [3, 4, 5]]]),
        ),
        (
            json!({"sequence": [
                {"sub-fen": "8/8/2p5/8/8/8/8/8 w - - 0 1"},
                {"streak": [{"captured": "P"}, {"captured": "P"}]},
                {"white-move": "Qe2"},
            ]}),
            json!([[1, [2, 5, 6, 8]]]),
        ),
    ] {
        assert_eq!(found(&folder, &["--scout", &query.to_string()]), expected, "{query}");
    }
    folder.write("query", "\u{FEFF}{\r\n  \"white-move\": \"Ke2\"\r\n}\r\n");
    assert_eq!(found(&folder, &["--scout", "@query"]), json!([[2, [2]]]));
    let longest = json!({"sequence": vec![json!({"pass": ""}); 128]}).to_string();
    folder.ok(&["pack", sample().to_str().unwrap(), "-o", "s.p16a"]);
    let count =
        |flags: [&str; 2]| folder.text(&[&["find", "s.p16a", "--count"], &flags[..]].concat());
    assert_eq!(count(["--scout", &longest]), count(["--plies", "127.."]));
}

#[test]
fn a_bad_query_exits_2_and_points_at_the_mistake() {
    let folder = packed();
    folder.write("wide", b"\xFF\xFE{\0}\0");
    let too_long = json!({"streak": vec![json!({"pass": ""}); 129]}).to_string();
    for (query, cause) in [
        ("{\"moved\": K}", "not JSON: expected value at line 1 column 11"),
        ("[]", "the query: expected an object"),
        ("{}", "the query: it has no rule"),
        (r#"{"subfen": ""}"#, "subfen: there is no such rule; there are sub-fen,"),
        (r#"{"stm": "balck"}"#, r#"stm: "balck" is not one of white, black"#),
        (r#"{"material": ["KK", "KRP"]}"#, r#"material[1]: "KRP" is not"#),
        (r#"{"imbalance": "PP"}"#, r#"imbalance: "PP" has no v"#),
        (r#"{"captured": 1}"#, "captured: expected a string, found 1"),
        (r#"{"pass": "", "limit": -1}"#, "limit: expected a number of games"),
        (r#"{"streak": [], "stm": "white"}"#, r#"stm: it cannot stand beside "streak""#),
        (r#"{"streak": [{"streak": []}]}"#, "streak[0].streak: a streak cannot hold another"),
        (
            r#"{"sequence": [{"pass": ""}, {"streak": [{"white-move": "Nf9"}]}]}"#,
            r#"sequence[1].streak[0].white-move: "Nf9" is not a move"#,
        ),
        (&too_long, "128 conditions, and this has 129"),
        ("@wide", "UTF-16"),
        ("@/dev/zero", "at most 1 MiB"),
    ] {
        let message = folder.fails(2, &["find", "a.p16a", "--scout", query]);
        assert!(message.contains(cause), "{message}");
    }
    for (line, cause) in [
        ("find --played e2e4", "no move is written so"),
        ("find --played e4!!!", "!!! is no mark"),
        ("find --ends resignation", "is not an ending"),
        ("find --either-side", "goes with --material or --pieces"),
        ("find --moves e4,*,Kz2", "2. Kz2 is not a move"),
        ("explore --moves e4,*,Ke2", "no one position"),
        ("positions --matching", "need a filter that looks at positions or moves"),
        ("positions --ply 9..1", "--ply \"9..1\": the range runs backward"),
        ("positions --format epd --columns ply", "have no columns"),
        ("positions --columns white", "no column \"white\""),
        ("positions --format csv -o x.parquet", "cannot write csv"),
        ("positions -o x.p16a", "cannot write .p16a"),
    ] {
        let arguments: Vec<&str> = line.split(' ').chain(["a.p16a"]).collect();
        let message = folder.fails(2, &arguments);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn positions_takes_its_format_from_the_flags_or_the_name() {
    let folder = packed();
    let positions = |flags: &[&str]| {
        folder.text(&[&["positions", "a.p16a", "--played", "Ke2", "--matching"], flags].concat())
    };
    let epd = "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq -";
    assert_eq!(positions(&[]), format!("{epd} 0 2\n"));
    positions(&["-o", "x.epd"]);
    assert_eq!(folder.read("x.epd"), format!("{epd}\n").as_bytes());
    assert_eq!(positions(&["--columns", "id,san,elo"]), "id,san,elo\n'=1+1\u{1b},Ke2,\n");
    assert_eq!(positions(&["--columns", "san,elo", "--json"]), "{\"san\":\"Ke2\",\"elo\":null}\n");

    let problem = folder.run(&["positions", "a.p16a", "--problems", "--columns", "san"]);
    assert_eq!(problem.stdout, b"san\ne4\n");
    assert!(String::from_utf8_lossy(&problem.stderr).contains("1 problem game"));
}

#[test]
fn rows_are_the_same_on_any_threads_and_for_a_game_longer_than_a_task() {
    let folder = Folder::new();
    folder.write("long.pgn", "Nf3 Nf6 Ng1 Ng8 ".repeat(10_000) + "*\n");
    folder.ok(&["pack", "long.pgn", sample().to_str().unwrap(), "-o", "a.p16a"]);
    let [one, three] = ["-T1", "-T3"].map(|threads| folder.text(&["positions", "a.p16a", threads]));
    assert!(one == three);
    assert_eq!(one.lines().count(), folder.json(&["info", "a.p16a", "--json"])[0]["plies"]);
    let start = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -";
    for (ply, fen) in one.lines().take(40_000).enumerate().step_by(4) {
        assert_eq!(fen, format!("{start} {ply} {}", ply / 2 + 1));
    }
}
