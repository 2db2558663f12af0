//! The clock before each move and the time that it took, by the rules of each writer.

use serde_json::{Value, json};

use crate::common::Folder;

const LICHESS: &str = "[Site \"https://lichess.org/abcd1234\"]\n";
const ARENA: &str = "[Site \"https://lichess.org/abcd1234\"]\n[Event \"Hourly Bullet Arena\"]\n";
const CHESS_COM: &str = "[Site \"Chess.com\"]\n";
/// Moves that can go on for long without ending the game.
const QUIET: &str = "a3 a6 b3 b6 c3 c6 d3 d6 e3 e6 f3 f6 g3 g6 h3 h6 a4 a5 b4 b5";

/// A game whose moves get these clocks, and stop with them. A bare number is seconds, and `-` is none.
fn game(tags: &str, control: &str, moves: &str, clocks: &str) -> String {
    let ply = |(san, clock): (&str, &str)| match (clock, clock.parse::<u32>()) {
        ("-", _) => format!("{san} "),
        (_, Ok(it)) => {
            format!("{san} {{ [%clk {}:{:02}:{:02}] }} ", it / 3600, it / 60 % 60, it % 60)
        }
        _ => format!("{san} {{[%clk {clock}]}} "),
    };
    let moves: String = moves.split(' ').zip(clocks.split(' ')).map(ply).collect();
    format!("[TimeControl \"{control}\"]\n{tags}\n{moves}*\n\n")
}

/// Checks each game's `clock` and `spent`, written as `clock/spent` for each ply, with `?` for null.
#[track_caller]
fn check(cases: &[(String, &str)]) -> Folder {
    let folder = Folder::new();
    folder.write("x.pgn", cases.iter().map(|case| &*case.0).collect::<String>());
    for level in ["best", "fast"] {
        folder.ok(&["pack", "-f", "--strict", "x.pgn", "--level", level]);
        let rows = folder.json(&["positions", "x.p16a", "--json", "--columns", "game,clock,spent"]);
        for (number, (text, expected)) in (1..).zip(cases) {
            let time =
                |row: &Value| format!("{}/{}", row["clock"], row["spent"]).replace("null", "?");
            let times: Vec<_> = rows.iter().filter(|row| row["game"] == number).map(time).collect();
            assert_eq!(times.join(" "), *expected, "{text}");
        }
    }
    folder
}

#[test]
fn lichess_gives_no_increment_for_a_move_that_ends_the_game() {
    let from = |fen| format!("{LICHESS}[Result \"1/2-1/2\"]\n[FEN \"{fen}\"]\n");
    let hill =
        format!("{LICHESS}[Variant \"King of the Hill\"]\n[FEN \"7k/8/8/8/8/8/3K3P/8 w - -\"]\n");
    let lichess = |tags: &str, moves| game(tags, "60+5", moves, "60 60 58");
    let (ended, open) = ("60/0 60/0 60/2", "60/0 60/0 60/7");
    check(&[
        (game(LICHESS, "60+5", "f3 e5 g4 Qh4#", "60 60 62 57"), "60/0 60/0 60/3 60/3"),
        (game(CHESS_COM, "60+5", "f3 e5 g4 Qh4#", "60 64 62 57"), "60/5 60/1 60/3 64/12"),
        (lichess(&from("7k/8/8/8/8/8/8/K5Q1 w - - 0 1"), "Qg5 Kh7 Kb1"), open),
        (lichess(&from("8/7k/8/8/8/8/8/K5Q1 w - - 0 1"), "Kb1 Kh8 Qg6"), ended),
        (lichess(&from("7k/8/8/8/8/8/2p5/K7 w - - 0 1"), "Kb2 Kg8 Kxc2"), ended),
        (lichess(&from("7k/8/8/8/8/8/8/K4Q2 w - - 97 80"), "Kb1 Kg8 Ka1"), ended),
        (lichess(&hill, "Kd3 Kg8 Kd4"), ended),
        (game(LICHESS, "60+5", QUIET, "60 60 0"), "60/0 60/0 60/60"),
    ]);
}

#[test]
fn only_a_fivefold_repetition_ends_a_game_by_itself() {
    let folder = Folder::new();
    let tags = format!("{LICHESS}[Result \"1/2-1/2\"]\n");
    let repeated = |times| {
        let moves = format!("e4 e5{}", " Nf3 Nf6 Ng1 Ng8".repeat(times));
        game(&tags, "60+5", &moves, &["60"; 20].join(" "))
    };
    folder.write("x.pgn", repeated(2) + &repeated(4));
    folder.ok(&["pack", "x.pgn"]);
    let spent = |ply| folder.text(&["positions", "x.p16a", "--columns", "spent", "--ply", ply]);
    assert_eq!([spent("9"), spent("16.."),], ["spent\n5\n5\n", "spent\n5\n0\n"]);
}

#[test]
fn berserk_is_found_in_each_of_its_forms_and_on_lichess_alone() {
    let tagged = format!("{ARENA}[BlackBerserk \"true\"]\n");
    let pool = format!("{LICHESS}[Event \"Rated Bullet game\"]\n");
    let swiss = format!("{LICHESS}[Event \"Blitz swiss https://lichess.org/swiss/a\"]\n");
    let falling = "60 60 59 61 58 62 57 63 56 64 55 65 54 66 53 67 52";
    let slow =
        "60/0 60/0 60/1 60/1 59/1 61/1 58/1 62/1 57/1 63/1 56/1 64/1 55/1 65/1 54/1 66/1 53/1";
    check(&[
        (game(ARENA, "180+2", QUIET, "180 90 179 87"), "180/0 90/0 180/3 90/3"),
        (game(ARENA, "15+0", QUIET, "8 15 7 14"), "8/0 15/0 8/1 15/1"),
        (game(&tagged, "60+2", QUIET, "60 60 59 59"), "60/0 60/0 60/3 60/1"),
        (game(ARENA, "60+2", QUIET, falling), slow),
        (game(ARENA, "60+2", QUIET, "60 60 59 61"), "60/0 60/0 60/? 60/1"),
        (game(&pool, "60+2", QUIET, "60 60 59 61"), "60/0 60/0 60/3 60/1"),
        (game(&swiss, "180+2", QUIET, "90 180 91"), "180/92 180/0 90/1"),
        (game("", "180+2", QUIET, "90 180 91"), "180/92 180/0 90/1"),
    ]);
}

#[test]
fn a_clock_may_start_with_other_than_the_base() {
    let simul = format!("{LICHESS}[Event \"Blitz simul https://lichess.org/simul/a\"]\n");
    let black_first = format!("{LICHESS}[FEN \"7k/7p/8/8/8/8/P7/K7 b - - 0 1\"]\n");
    check(&[
        (game(LICHESS, "0+1", QUIET, "3 3 3 2"), "3/0 3/0 3/1 3/2"),
        (game(LICHESS, "0+5", QUIET, "5 5 9"), "5/0 5/0 5/1"),
        (game("", "0+1", QUIET, "10 10 9"), "?/? ?/? 10/2"),
        (game("", "5400+30", QUIET, "5421 5455 5441"), "5430/39 5430/5 5421/10"),
        (game(CHESS_COM, "900+2", QUIET, "181 180 179"), "?/? ?/? 181/4"),
        (game("[WhiteTimeControl \"1 minuto\"]\n", "300", QUIET, "58 299"), "?/? ?/?"),
        (game(&simul, "600+0", QUIET, "1190 600 1180"), "?/? 600/0 1190/10"),
        (game(&black_first, "60+0", "h6 a3 h5 a4 h4", "- 60 60 55 58"), "60/0 60/0 60/5 60/2 55/?"),
    ]);
}

#[test]
fn periods_delays_sandclocks_and_odds_follow_their_own_rules() {
    let odds = "[WhiteTimeControl \"600+10\"]\n[BlackTimeControl \"300+1\"]\n";
    check(&[
        (game("", "60+0", QUIET, "60 - 75 50"), "60/0 60/? 60/? ?/?"),
        (game("", "?", QUIET, "60 60 55"), "?/? ?/? 60/?"),
        (game("", "2/100+1:50+5", QUIET, "99 98 140 130 141"), "100/2 100/3 99/? 98/? 140/4"),
        (game("", "G/5 d5", QUIET, "290 299 290"), "300/15 300/6 290/?"),
        (game("", "*180", QUIET, "170 185 171"), "180/10 190/5 175/4"),
        (game(odds, "?", QUIET, "605 299 600"), "600/5 300/2 605/15"),
    ]);
}

#[test]
fn each_move_of_a_daily_game_starts_afresh() {
    let folder = check(&[
        (game(CHESS_COM, "1/86400", QUIET, "86000 100 80000"), "86400/400 86400/86300 86400/6400"),
        (game(CHESS_COM, "1/86400", QUIET, "0:00:00.7 60 9000"), "86400/7 86400/600 86400/?"),
        (game(CHESS_COM, "1/259200", QUIET, "2 9000"), "259200/20 259200/90000"),
    ]);
    assert_eq!(
        folder.json(&["get", "x.p16a", "2", "--json"])[0]["clocks"],
        json!([86393, 85800, null])
    );
}

#[test]
fn a_clock_of_two_fields_is_read_by_the_time_control() {
    let folder = check(&[
        (game("", "5400", QUIET, "1:29 1:28 1:20"), "5400/60 5400/120 5340/540"),
        (game("", "90+30", QUIET, "1:29 1:28"), "5400/90 5400/150"),
        (
            game("", "1500", QUIET, "0:21 0:24 19:30 0:23 0:15"),
            "1500/240 1500/60 1260/90 1440/60 1170/1155",
        ),
        (game("", "180", QUIET, "2:59 2:58 1:29"), "180/1 180/2 179/90"),
        (game("", "3+2", QUIET, "3:01 2:58"), "180/1 180/4"),
        (game("", "90", QUIET, "1:29 1:28"), "90/1 90/2"),
        (game("", "?", QUIET, "1:29 1:28 1:27"), "?/? ?/? ?/?"),
        (game("", "?", QUIET, "89 88 87"), "?/? ?/? 89/?"),
    ]);
    let first = &folder.json(&["find", "x.p16a", "--format", "jsonl"])[0];
    assert_eq!(first["clocks"], json!([5340, 5280, 4800]));
    let table = folder.path("x.csv");
    folder.ok(&["export", "x.p16a", "--columns", "clocks", "--limit", "1", "-o", "x.csv"]);
    assert!(std::fs::read_to_string(table).unwrap().contains("5280"));
    assert_eq!(folder.text(&["find", "x.p16a", "--time-control", "5400+30", "--count"]), "1\n");
    assert!(folder.ok(&["unpack", "-c", "x.p16a"]) == folder.read("x.pgn"));
}

#[test]
fn a_score_of_chessbase_near_its_greatest_is_a_mate() {
    let folder = Folder::new();
    folder.write("x.pgn", "e4 {[%eval 32764,9]} e5 {[%eval -32766,1]} d4 {[%eval 2500,9]} *");
    folder.ok(&["pack", "x.pgn"]);
    let evals = &folder.json(&["get", "x.p16a", "1", "--json"])[0]["evals"];
    assert_eq!(*evals, json!([{"mate": 3}, {"mate": -1}, {"cp": 2500}]));
    let rows =
        folder.text(&["positions", "x.p16a", "--columns", "eval_cp,eval_mate", "--ply", "1.."]);
    assert_eq!(rows, "eval_cp,eval_mate\n,3\n,-1\n");
}
