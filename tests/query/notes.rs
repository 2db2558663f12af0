//! The flags for comments and side lines, and the size of real annotated games.

use crate::common::{Folder, real_games};

const GAMES: &str = "[Event \"a\"]\n[PlyCount \"4\"]\n\n1. e4 {+0.31/18 1.2s} e5 {-0.24/17 0.95s} (1... c5 {the\nSicilian} \
    2. Nf3!! (2. c3 Ke3 3. d4)) 2. Nf3 {[%emt 0:00:04] [%cal Ge2e4] =1+1} Nc6 1-0\n\n\
    [Event \"b\"]\n\n1. d4 {[%clk 0:01:00]} d5 {0.005s} 0-1\n\n\
    [Event \"c\"]\n\n1. c4 Ke3 {after\u{A0}the problem ΟΔΟΣΑ} *\n\n\
    [Event \"d\"]\n\n{only a comment} *\n\n";

fn packed() -> Folder {
    let folder = Folder::new();
    folder.write("x.pgn", GAMES);
    folder.ok(&["pack", "x.pgn"]);
    folder
}

#[test]
fn filters_see_every_comment_and_side_line() {
    let folder = packed();
    for (flags, games) in [
        (&["--comment", "THE sicilian"][..], &[1][..]),
        (&["--comment", "problem"], &[3]),
        (&["--comment", "after the\u{A0}problem ΟΔΟΣ"], &[3]),
        (&["--comment", "only a"], &[4]),
        (&["--comment", "clk"], &[2]),
        (&["--has", "comments"], &[1, 3, 4]),
        (&["--has", "variations,marks,evals"], &[1]),
        (&["--played", "c3"], &[]),
        (&["--played", "c3", "--variations"], &[1]),
        (&["--played", "*!!", "--variations"], &[1]),
        (&["--played", "c3!!", "--variations"], &[]),
    ] {
        let found = folder.json(&[&["find", "x.p16a", "--format", "jsonl"], flags].concat());
        let numbers: Vec<u64> = found.iter().map(|game| game["game"].as_u64().unwrap()).collect();
        assert_eq!(numbers, games, "{flags:?}");
    }
    assert!(
        folder.fails(2, &["find", "x.p16a", "--variations"]).contains("--variations goes with")
    );
    assert!(folder.fails(2, &["find", "x.p16a", "--has", "x"]).contains("variations or marks"));
}

#[test]
fn strip_and_max_plies_know_the_comments_of_engines() {
    let folder = packed();
    let movetext = |flags: &[&str]| {
        let text = folder.text(&[&["find", "x.p16a", "--limit", "1"], flags].concat());
        assert_eq!(text.contains("PlyCount"), text.contains("1-0") && !flags.contains(&"all"));
        text.split_once("\n\n").unwrap().1.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(movetext(&["--max-plies", "0"]), "*");
    assert_eq!(movetext(&["--max-plies", "1", "--strip", "evals"]), "1. e4 { 1.2s } *");
    assert_eq!(
        movetext(&["--max-plies", "2", "--strip", "clocks,evals,marks"]),
        "1. e4 e5 (1... c5 { the Sicilian } 2. Nf3 (2. c3 { Ke3 3. d4 })) *"
    );
    assert_eq!(movetext(&["--max-plies", "4", "--strip", "all"]).matches("Nc6 1-0").count(), 1);
}

#[test]
fn a_move_inside_a_comment_changes_no_answer_between_the_levels() {
    let folder = Folder::new();
    let game =
        |depth| format!("1. e4 {{e5 +0.17/{depth} 1.2s}} e5 {{-0.17/{depth} Nf3 1.2s}} *\n\n");
    folder.write("x.pgn", (1..300).map(game).collect::<String>());
    for level in ["store", "fast", "best"] {
        folder.ok(&["pack", "-f", "x.pgn", "--level", level]);
        let rows = folder.text(&[
            "positions",
            "x.p16a",
            "--limit",
            "1",
            "--columns",
            "ply,eval_after_cp,spent",
        ]);
        assert_eq!(rows, "ply,eval_after_cp,spent\n0,,\n1,,\n", "{level}");
    }
}

#[test]
fn a_comment_stays_text_in_a_spreadsheet() {
    let columns = "eval_after_cp,depth,spent,comment";
    let rows = packed().text(&["positions", "x.p16a", "--limit", "1", "--columns", columns]);
    let expected = "31,18,1.2,'+0.31/18 1.2s\n24,17,0.95,'-0.24/17 0.95s\n,,4,'=1+1\n,,,\n";
    assert_eq!(rows, format!("{columns}\n{expected}"));
}

#[test]
#[ignore = "needs the real games in P16_REAL_GAMES"]
fn annotated_games_are_far_smaller_than_with_bzip2() {
    let folder = Folder::new();
    for (name, bzip2_bytes, shares) in [
        ("annotated/tcec", 3_374_821.0, [0.70, 0.55]),
        ("annotated/ccc", 1_742_481.0, [0.65, 0.50]),
        ("other/cutechess", 203_517.0, [0.60, 0.50]),
        ("other/lichess-api-annotated", 578_330.0, [0.52, 0.38]),
        ("annotated/chess-com-tournaments", 4_949_450.0, [0.44, 0.32]),
    ] {
        let file = real_games(&format!("corpus/{name}.pgn.zst"));
        for (level, most) in ["fast", "best"].into_iter().zip(shares) {
            folder.ok(&["pack", "-f", file.to_str().unwrap(), "--level", level, "-o", "x.p16a"]);
            folder.ok(&["verify", "x.p16a", "--against", file.to_str().unwrap()]);
            let share = folder.read("x.p16a").len() as f64 / bzip2_bytes;
            assert!(share <= most, "{name} at {level}: {share}");
        }
    }
}
