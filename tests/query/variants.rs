//! Pockets and check counts are part of a position, and the explorer keeps variants apart.

use p16::{Job, Position, Selection};
use serde_json::{Value, json};

use crate::common::Folder;

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR";
/// White's e-pawn and Black's d-pawn are gone.
const TRADED: &str = "rnbqkbnr/ppp1pppp/8/8/8/8/PPPP1PPP/RNBQKBNR";

/// Runs a check on the games once, where an index leads to a replay, and then a hundred times over,
/// where it has tallies. `check` is told the number of copies.
fn with_and_without_index(games: &[(&str, &str)], check: impl Fn(&Folder, u64)) {
    let game =
        |(variant, moves): &(&str, &str)| format!("[Variant \"{variant}\"]\n\n{moves} 1-0\n\n");
    for copies in [1, 100] {
        let folder = Folder::new();
        folder.write("x.pgn", games.iter().map(game).collect::<String>().repeat(copies));
        folder.ok(&["pack", "x.pgn"]);
        check(&folder, copies as u64);
        folder.ok(&["index", "x.p16a"]);
        check(&folder, copies as u64);
    }
}

/// The moves that `explore` lists, and its warnings.
fn explore(folder: &Folder, flags: &[&str]) -> (Value, String) {
    let output = folder.run(&[&["explore", "x.p16a", "--json"], flags].concat());
    let warnings = String::from_utf8(output.stderr).unwrap();
    let explored: Value = serde_json::from_slice(&output.stdout).expect(&warnings);
    (explored["moves"].as_array().unwrap().iter().map(|it| it["san"].clone()).collect(), warnings)
}

fn count(folder: &Folder, fen: &str) -> u64 {
    folder.text(&["find", "x.p16a", "--count", "--fen", fen]).trim().parse().unwrap()
}

#[test]
fn variants_are_not_explored_together_where_their_positions_differ() {
    let moves = "e4 d5 exd5 Qxd5";
    with_and_without_index(&[("Crazyhouse", moves), ("Standard", moves)], |folder, copies| {
        let both = ["explore", "x.p16a", "--json", "--variant", "standard,crazyhouse", "--moves"];
        assert_eq!(folder.json(&[&both[..], &["e4 d5"]].concat())[0]["games"], 2 * copies);
        assert!(folder.fails(2, &[&both[..], &["e4 d5 exd5"]].concat()).contains("by itself"));
    });
}

#[test]
fn pockets_are_part_of_a_position() {
    let trade = "e4 d5 exd5 Qxd5 Nc3 Qd8 Nb1";
    // Black then gives a pawn away, so the same board comes again with other pockets.
    let again = format!("{trade} P@d5 Nc3 Nf6 Nxd5 Ng8 Nc3 Nf6 Nb1 Ng8 P@e5");
    let (own_drop, chess) = (format!("{trade} P@e6"), format!("{trade} a6"));
    let games = [("Crazyhouse", &*again), ("Crazyhouse", &own_drop), ("Standard", &chess)];
    with_and_without_index(&games, |folder, copies| {
        for (rest, games) in [
            ("", 3),
            (" b KQkq -", 3),
            ("[Pp]", 2),
            ("[PP]", 1),
            ("[PP] w KQkq - 0 1", 1),
            ("[PP] b", 0),
            ("[pp]", 0),
            ("[] b", 1),
        ] {
            assert_eq!(count(folder, &format!("{TRADED}{rest}")), games * copies, "{rest}");
        }
        let at = |rest: &str| explore(folder, &["--fen", &format!("{TRADED}{rest}")]).0;
        assert_eq!(at("[PP]"), json!(["P@e5"]));
        assert_eq!(at("[Pp] b KQkq -"), json!(["P@d5", "P@e6"]));
        assert_eq!(at(" b KQkq -"), json!(["a6"]));
        let no_pockets = format!("{TRADED} b KQkq -");
        assert_eq!(
            explore(folder, &["--variant", "crazyhouse", "--fen", &no_pockets]).0,
            json!([])
        );
    });
}

#[test]
fn check_counts_are_part_of_a_position() {
    let games =
        [("Three-check", "e4 d5 Bb5+ Nc6 Bf1 Nb8 a3"), ("Three-check", "e4 d5 Be2 Nc6 Bf1 Nb8 h3")];
    let fen = "rnbqkbnr/ppp1pppp/8/3p4/4P3/8/PPPP1PPP/RNBQKBNR w KQkq -";
    with_and_without_index(&games, |folder, copies| {
        for (rest, games) in [("", 2), (" 3+3", 2), (" 2+3 0 1", 1), (" 0 1 +1+0", 1), (" 3+2", 0)]
        {
            assert_eq!(count(folder, &format!("{fen}{rest}")), games * copies, "{rest}");
        }
        assert_eq!(explore(folder, &["--fen", fen]).0, json!(["Bb5+", "Be2"]));
        assert_eq!(explore(folder, &["--moves", "e4 d5 Bb5+ Nc6 Bf1 Nb8"]).0, json!(["a3"]));
    });
}

#[test]
fn explore_takes_chess_and_says_how_many_games_it_left_out() {
    let games = [("Atomic", "Nf3 e5"), ("Crazyhouse", "Nf3 c5"), ("Standard", "Nf3 d5 d4")];
    with_and_without_index(&games, |folder, copies| {
        let left_out = format!("{} games of other variants left out", 2 * copies);
        for flags in [&[][..], &["--depth", "3"], &["--limit", "1"], &["--sample", "1"]] {
            let (moves, warnings) = explore(folder, &[&["--moves", "Nf3"], flags].concat());
            assert_eq!(moves, json!(["d5"]), "{flags:?}");
            assert!(warnings.contains(&left_out) && warnings.lines().count() == 1, "{warnings}");
        }
        for (flags, moves) in [
            (&["--moves", "Nf3 d5"][..], json!(["d4"])),
            (&["--moves", "Nf3", "--variant", "atomic"], json!(["e5"])),
            (&["--moves", "Nf3", "--variant", "atomic,standard"], json!(["d5", "e5"])),
        ] {
            assert_eq!(explore(folder, flags), (moves, String::new()), "{flags:?}");
        }
        assert_eq!(explore(folder, &["--moves", "crazyhouse: Nf3"]).0, json!(["c5"]));
    });
}

#[test]
fn explore_takes_the_only_variant_with_its_start_and_its_rules() {
    for (variant, moves, next) in [
        ("Antichess", "e3 b5", "Bxb5"),
        ("Atomic", "e4 d5 exd5", "e5"),
        ("Crazyhouse", "e4 d5 exd5 Qxd5", "P@e4"),
        ("Horde", "a5", "a6"),
    ] {
        with_and_without_index(&[(variant, &format!("{moves} {next}"))], |folder, copies| {
            assert_eq!(explore(folder, &["--moves", moves]), (json!([next]), String::new()));
            let games = Selection::open(folder.path("")).unwrap();
            let start = Job::new().explore(&games, &Position::default()).unwrap();
            assert_eq!(start.total.games, copies, "{variant}");
            assert_eq!(count(folder, START), if variant == "Horde" { 0 } else { copies });
        });
    }
}
