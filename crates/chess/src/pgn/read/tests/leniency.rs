//! Slips that have only one sensible reading are read that way.

use super::oddities::plays;
use super::{games, reads};
use crate::game::Score;
use crate::rules::Variant;
use crate::word::Outcome;

#[test]
fn wrong_numbers_do_not_cut_a_game_in_two() {
    for movetext in [
        "0. e4 e5 1. Nf3 Nc6 2. Bb5 a6 *",
        "0.e4 {x} 0...e5\n\n1.Nf3 Nc6 2.Bb5 a6",
        "1. e4 e5 2. Nf3 Nc6 1. Bb5 a6 *",
        "1. e4 e5 2. Nf3 Nc6\n1. Bb5 a6 *",
        "1. e4 e5 1. Nf3 Nc6 2. Bb5 a6 *",
    ] {
        plays(movetext, "e4 e5 Nf3 Nc6 Bb5 a6");
    }
    reads("0. e4 e5 1. d4 * 0. d4 d5 1. c4\n0. c4", &["e4 e5 d4", "d4 d5 c4", "c4"]);
    reads("1. e4 e5\n1. d4 d5 2. Ra5", &["e4 e5", "d4 d5 ! illegal move 2. Ra5"]);
}

#[test]
fn a_result_may_touch_the_last_move() {
    use Outcome::*;
    let results = [("1-0", WhiteWon), ("0-1", BlackWon), ("1/2-1/2", Draw), ("½-½", Draw)];
    for (written, last) in [
        ("Rg1", "Rg1"),
        ("d4", "d4"),
        ("O-O", "O-O"),
        ("0-0", "O-O"),
        ("h1g1", "Rg1"),
        ("a3 $1", "a3"),
    ] {
        for (result, outcome) in results {
            let movetext = format!("1. e4 e5 2. Nf3 Nf6 3. Be2 Be7 4. {written}{result}");
            plays(&movetext, &format!("e4 e5 Nf3 Nf6 Be2 Be7 {last}"));
            assert_eq!(games(&movetext)[0].outcome, outcome, "{movetext}");
        }
    }
}

#[test]
fn an_arbiters_score_ends_a_game_that_nobody_won() {
    for result in ["1/2-0", "0-1/2", "½-0", "0 - 0.5", "1-1", "annulled"] {
        let text = format!("[Result \"{result}\"]\n\n1. e4 e5 {result}");
        reads(&text, &["e4 e5"]);
        assert_eq!(games(text)[0].outcome, Outcome::Unknown);
    }
}

#[test]
fn a_bracket_that_closes_nothing_is_skipped_unless_the_numbers_show_extra_moves() {
    for stray in ["{x} } ", " (1. d4)) ", "}", ")", "]", " }} "] {
        plays(&format!("1. e4{stray}e5 2. Nf3 *"), "e4 e5 Nf3");
    }
    plays("1. e4 e5 2. Nf3 Nc6) 2... d6 *", "e4 e5 Nf3 Nc6 ! a bracket is not opened at move 3. )");
}

#[test]
fn a_tag_may_lack_its_opening_bracket() {
    let text = "[Event \"a\"]\n\n1. e4 *\n\nEvent \"b\"]\n[Site \"c\"]\n\n1. d4 *\n";
    reads(text, &["e4", "d4"]);
    assert_eq!(games(text)[1].tags.find(b"Event"), Some(&b"b"[..]));
}

#[test]
fn tag_names_may_be_in_any_case() {
    let text =
        "[result \"1-0\"]\n[fen \"7k/8/8/8/8/8/8/K7 w\"]\n[VARIANT \"Atomic\"]\n\n1. Ka2 *\n";
    let game = &games(text)[0];
    assert_eq!((game.outcome, game.start.variant), (Outcome::WhiteWon, Variant::Atomic));
    reads(text, &["Ka2"]);
    assert_eq!(games("[RESULT \"0-1\"]\n\n1. e4 *\n")[0].outcome, Outcome::BlackWon);
    let both = "[result \"0-1\"]\n[variant \"Atomic\"]\n[Result \"1-0\"]\n[Variant \"Standard\"]";
    for token in ["1-0", "0-1"] {
        let game = &games(format!("{both}\n\n1. e4 {token}\n\n"))[0];
        assert_eq!((game.outcome, game.start.variant), (Outcome::WhiteWon, Variant::Standard));
    }
    reads("[event \"1\"]\n[b \"1\"]\n[event \"2\"]\n[b \"2\"]\n\n1. e4 *", &["", "e4"]);
}

#[test]
fn a_shuffled_start_shows_in_the_castling_rights_or_the_name() {
    let variant = |tags: &str, rights: &str| {
        let fen = format!("nnbbqrkr/pppppppp/8/8/8/8/PPPPPPPP/NNBBQRKR w {rights} - 0 1");
        let game = games(format!("{tags}[FEN \"{fen}\"]\n\n1. e4 *\n")).remove(0);
        assert_eq!(game.problem, None);
        game.start.variant
    };
    assert_eq!(variant("", "HFhf"), Variant::Chess960);
    assert_eq!(variant("[Variant \"From Position\"]\n", "KQkq"), Variant::Chess960);
    assert_eq!(variant("", "-"), Variant::Standard);
    assert_eq!(variant("[Variant \"Atomic960\"]\n", "HFhf"), Variant::Atomic);
    assert_eq!(variant("[Variant \"Chess960 (Three-check)\"]\n", "KQkq"), Variant::ThreeCheck);
    assert_eq!(games("[FEN \"r3k3/8/8/8/8/8/8/4K2R w Kq\"] *")[0].start.variant, Variant::Standard);
}

#[test]
fn a_fen_may_be_followed_by_epd_operations() {
    let position = "4k3/8/8/8/8/8/8/4K2R w K -";
    for (rest, counters) in [
        (" hmvc 3; fmvn 12;", "3 12"),
        (" bm O-O; id \"no. 1\";", "0 1"),
        (" 3 12 bm O-O;", "3 12"),
        (" 3 12;", "3 12"),
    ] {
        let text = format!("[FEN \"{position}{rest}\"]\n\n1. O-O *\n");
        reads(&text, &["O-O"]);
        assert_eq!(games(text)[0].start.fen, format!("{position} {counters}").as_bytes());
    }
}

#[test]
fn a_mate_may_be_spelled_in_many_ways() {
    for (text, moves) in [("-M1", -1), ("+M2", 2), ("M3,20", 3), ("M-4", -4), ("-#5", -5)] {
        let game = &games(format!("1. e4 {{[%eval {text}]}} *"))[0];
        assert_eq!(game.eval(0).get(), Some(Score::Mate(moves)));
    }
}
