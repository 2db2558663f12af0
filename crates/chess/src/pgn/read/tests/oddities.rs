//! Each kind of oddity that real files have, in the smallest text that shows it.

use super::{games, reads};
use crate::game::{Score, TagSection};
use crate::rules::Variant;
use crate::word::Outcome;

pub const NEXT: &str = "[Event \"next\"]\n\n1. d4 {fine} d5 *\n";

/// Checks a movetext under a tag, and that the game after it is untouched.
#[track_caller]
pub fn plays(movetext: &str, expected: &str) {
    for gap in ["\n\n", "\n"] {
        reads(format!("[Event \"a\"]\n\n{movetext}{gap}{NEXT}"), &[expected, "d4 d5"]);
    }
}

#[track_caller]
fn has_tags(section: &str, expected: &[&str]) {
    let text = format!("{section}\n\n1. e4 *\n\n{NEXT}");
    reads(&text, &["e4", "d4 d5"]);
    let tag =
        |(name, value)| format!("{}={}", TagSection::unescape(name), TagSection::unescape(value));
    assert_eq!(games(text)[0].tags.tags().map(tag).collect::<Vec<_>>(), expected);
}

#[test]
fn moves_may_be_numbered_in_any_style() {
    for movetext in [
        "1.e4 e5 2.Nf3",
        "1. e4 1... e5 2. Nf3",
        "1.e4 1...e5 2.\nNf3",
        "1. e4 1. ... e5 2 . Nf3",
        "1. e4 1. e5 2. Nf3",
        "1 e4 e5 2 Nf3",
        "7 e4 e5 8 Nf3",
        "1. e4 1…e5 2. Nf3",
        "e4 e5 Nf3",
        "1. e4 e5 12. Nf3 13.",
        "1.\u{A0}e4\te5\u{C}2. Nf3",
    ] {
        plays(movetext, "e4 e5 Nf3");
    }
}

#[test]
fn moves_may_be_written_in_any_notation() {
    for movetext in [
        "e2e4 d7d5 e4d5 g8f6 f1b5",
        "e2-e4 d7-d5 e4xd5 Ng8-f6 Bf1-b5+",
        "Pe4 d5 ed5 Ngf6 B1b5",
        "e4+ d5 e:d5 Nxf6 Bb5#",
        "e4 d5 e×d5 ♞f6 ♗b5†",
    ] {
        plays(movetext, "e4 d5 exd5 Nf6 Bb5+");
    }
    for castling in ["0-0", "o-o", "O–O", "e1g1", "e1h1", "Ke1-g1"] {
        plays(&format!("e4 e5 Nf3 Nf6 Be2 Be7 {castling} 0-1"), "e4 e5 Nf3 Nf6 Be2 Be7 O-O");
    }
    for capture in ["exd6e.p.", "exd6 e.p.", "exd6ep", "exd6 (ep)"] {
        plays(&format!("e4 a6 e5 d5 {capture} a5"), "e4 a6 e5 d5 exd6 a5");
    }
    for promotion in ["a8=R", "a8R", "a7a8r", "a8(R)", "a8/R"] {
        reads(format!("[FEN \"8/P7/7k/8/8/8/8/K7 w - - 0 1\"] {promotion} *"), &["a8=R"]);
    }
}

#[test]
fn a_pinned_piece_needs_no_mention_but_a_free_one_does() {
    plays("e4 e6 d4 Bb4+ Nc3 a6 Ne2", "e4 e6 d4 Bb4+ Nc3 a6 Ne2");
    plays("e4 e6 d4 Bb4+ Nc3 a6 Nge2", "e4 e6 d4 Bb4+ Nc3 a6 Ne2");
    plays("e4 e6 Nc3 a6 Ne2", "e4 e6 Nc3 a6 ! ambiguous move 3. Ne2");
}

#[test]
fn a_bare_square_is_never_a_capture() {
    plays("e4 d5 d5", "e4 d5 ! illegal move 2. d5");
}

#[test]
fn a_null_move_is_a_ply() {
    plays("1. e4 -- 2. Z0 e5 3. 0000", "e4 -- -- e5 --");
    plays("1. e4 f6 2. Qh5+ --", "e4 f6 Qh5+ ! illegal move 2... --");
}

#[test]
fn notes_hide_no_move_and_add_none() {
    for note in [
        "{d4\n\n1-0 (;}",
        "{\n[%csl Ge4]\n% 1. d4\n[Diagram \"x\"] }",
        "{a {b} c5 {d {e}} f}",
        "{smile :-{ }",
        "; c5 {\n",
        "\n% c5 (\n",
        "(1. d4 {)} (1. c4 c5) d5 1-0)",
        "$1$146!?",
        " +/- ",
        "+- ",
        "+-- ",
        "= ",
        "± ",
        "‼ ",
    ] {
        plays(&format!("1. e4{note}e5 2. Nf3 *"), "e4 e5 Nf3");
    }
    plays("% [A \"b\"] {\n1. e4 *", "e4");
    plays("{first} (1. d4) 1. e4 * {last}", "e4");
}

#[test]
fn what_is_not_understood_is_a_problem_and_never_skipped() {
    for token in ["nf6", "e5,", "<e5>", "[%clk", "resigns", "N", "1-", "5755"] {
        plays(
            &format!("1. e4 {token} 2. d4 *"),
            &format!("e4 ! unknown token at move 1... {token}"),
        );
    }
    plays("1. 5254 5755 2. 7163 *", "! unknown token at move 1. 5254");
    plays("Notes by the winner\n1. e4 *", "! unknown token at move 1. Notes");
    plays("1. e4 1-0 e5 2. d4", "e4 ! moves follow the result");
    plays("1. e4 * 2. d4", "e4 ! moves follow the result");
}

#[test]
fn what_is_not_closed_spoils_one_game() {
    for rest in ["{oops e5 2. d4 *", "{oops e5 2. d4 {x} d5 3. c4 *", "{oops e5 2. d4 {x} 1-0"] {
        plays(&format!("1. e4 {rest}"), "e4 ! a comment is not closed");
    }
    plays("1. e4 (1. d4 e5 *", "e4 ! a side line is not closed");
    reads("1. e4 { [%clk 0:0", &["e4 ! a comment is not closed"]);
}

#[test]
fn a_brace_in_a_comment_is_harmless_where_the_numbers_are_off() {
    plays("31. e4 {:-{} e5 32. d4 *", "e4 e5 d4");
}

#[test]
fn a_movetext_too_long_to_unwrap_is_read_all_the_same() {
    plays(&format!("1. e4 {{{}}} \ne5", "so it goes \n".repeat(100_000)), "e4 e5");
}

#[test]
fn side_lines_nest_up_to_the_limit() {
    let nested = |depth| format!("1. e4 {}{} e5", "(".repeat(depth), ")".repeat(depth));
    plays(&nested(1000), "e4 e5");
    plays(&nested(1001), "e4 ! side lines nest more than 1000 deep");
}

#[test]
fn an_event_after_an_empty_line_starts_a_game_even_in_a_comment() {
    reads(
        "[Event \"a\"]\n\n1. e4 {See\n\n[Event \"b\"]\n\n1. d4 *\n} e5 2. Nf3 *",
        &["e4 ! a comment is not closed", "d4 ! moves follow the result"],
    );
}

#[test]
fn results_have_many_spellings() {
    use Outcome::*;
    for (result, expected) in [
        ("1 - 0", WhiteWon),
        ("1:0", WhiteWon),
        ("0–1", BlackWon),
        ("½-½", Draw),
        ("0.5-0.5", Draw),
        ("1/2", Draw),
        ("", Unknown),
    ] {
        plays(&format!("1. e4 {result}"), "e4");
        assert_eq!(games(format!("1. e4 {result}"))[0].outcome, expected);
        assert_eq!(games(format!("[Result \"{result}\"] 1. e4"))[0].outcome, expected);
    }
    assert_eq!(games("[Result \"0-1\"] 1. e4 1-0")[0].outcome, BlackWon);
}

#[test]
fn a_double_loss_is_not_castling() {
    reads("[Result \"0-0\"] e4 e5 Nf3 Nf6 Be2 Be7 0-0 0-0", &["e4 e5 Nf3 Nf6 Be2 Be7 O-O"]);
}

#[test]
fn tags_may_be_odd() {
    has_tags("  [A \"1\"] [ B  \"2\" ][C\"\"]", &["A=1", "B=2", "C="]);
    has_tags("[A \"1\"]\n\n[B \"2\"] ; so\n{and}\n[C \"3\"]", &["A=1", "B=2", "C=3"]);
    has_tags(r#"[A "x \"y\" \\ ] {"]"#, &[r#"A=x "y" \ ] {"#]);
    has_tags("[A \"the \"x\" cup\"]\n[B \"c:\\\"]", &["A=the \"x\" cup", "B=c:\\"]);
    has_tags("[A\u{A0}\"1\"]", &["A=1"]);
    has_tags("[A \"1\"] 31 rounds\n[B \"2\"]", &["A=1", "B=2"]);
    has_tags("[A b c]\n[Round 3]", &["A=b c", "Round=3"]);
    has_tags("[A \"two\nlines\"]", &["A=two\nlines"]);
    has_tags("[A \"1\"\n[B \"2]\n[C \"3\"", &["A=1", "B=2", "C=3"]);
    has_tags(
        "[Event \"1\"]\n[A \"2\"]\n[A \"3\"]\n[Event \"4\"]",
        &["Event=1", "A=2", "A=3", "Event=4"],
    );
}

#[test]
fn games_need_nothing_between_them() {
    reads("[A \"1\"] 1. e4 1-0[A \"2\"] 1. d4[A \"3\"]1.c4*", &["e4", "d4", "c4"]);
    reads("[A \"1\"]\r\n\r\n1. e4 *\r\n\u{1A}\u{FEFF}[A \"2\"]\r\r1. d4 *\r", &["e4", "d4"]);
}

#[test]
fn games_need_no_tags() {
    reads("1. e4 1-0 1. d4 0-1\nc4 c5 *", &["e4", "d4", "c4 c5"]);
    reads("1. e4 e5\n1. d4 d5 1. c4\n\n1. f4", &["e4 e5", "d4 d5", "c4", "f4"]);
    reads("1. e4 *\n\n1. Bb5 d5 *", &["e4", "! illegal move 1. Bb5"]);
}

#[test]
fn games_need_no_moves() {
    reads("[A \"1\"]\n[B \"1\"]\n\n[A \"2\"]\n\n{none} *\n[A \"3\"]", &["", "", ""]);
    reads("[Event \"1\"]\n[B \"1\"]\n[Event \"2\"]\n[B \"2\"]\n1. e4", &["", "e4"]);
}

#[test]
fn text_around_games_is_no_game() {
    for prose in [
        "Round 2: the e4 players won.",
        "{\nA note\n\n1. d4\n}",
        "% 1. d4 {",
        "; [Event \"x\"]",
        "[White resigns]",
        "1. Someone 7.5\n2. Another 6\n-------\n--",
        "Unbalanced ( and {",
    ] {
        reads(format!("{prose}\n\n{NEXT}{prose}\n\n{NEXT}{prose}"), &["d4 d5"; 2]);
    }
}

#[test]
fn a_cut_game_spoils_no_other() {
    let whole = "[Event \"a\"]\n[Site \"b\"]\n\n1. e4 {x} Nf6 (1... c5) 2. Nc3 1/2-1/2";
    let next = "[Event \"c\"]\n[Site \"d\"]\n\n1. d4 {y} d5 *";
    for len in "[Event \"a\"]\n[".len()..whole.len() {
        for gap in ["", "\n", "\n\n"] {
            let text = format!("{}{gap}{next}", &whole[..len]);
            let [cut, sound] = &games(&text)[..] else { panic!("{text}") };
            assert!(games(whole)[0].words.starts_with(&cut.words), "{text}");
            assert_eq!(
                super::check::meaning(sound),
                super::check::meaning(&games(next)[0]),
                "{text}"
            );
        }
    }
    reads("[Event \"a\"]\n[Site \"b", &["! a tag is cut off or malformed"]);
}

#[test]
fn a_half_closed_tag_starts_a_game_whatever_follows_it() {
    reads("1. e4 [A \"b]\nx [Event \"c\"] 1. d4", &["e4", "d4"]);
    reads("1. e4 [A \"b[Event \"c\"] 1. d4", &["e4", "! a tag is cut off or malformed", "d4"]);
}

#[test]
fn a_bracket_and_a_space_are_no_tag_even_at_a_border() {
    reads("1. d4 *[ 1 e4", &["d4", "e4"]);
}

#[test]
fn a_game_may_start_anywhere() {
    let from = |fen: &str, movetext: &str| format!("[FEN \"{fen}\"]\n\n{movetext} *");
    reads(from("r3k3/8/8/8/8/8/8/4K2R b Kq - 3 40", "40...0-0-0 41.0-0"), &["O-O-O O-O"]);
    reads(from("4k3/8/8/8/3pP3/8/8/4K3 b KQkq e3", "1. ... dxe3"), &["dxe3"]);
    reads(from("8/8/8/8/8/8/8/8 w - - 0 1", ""), &["! bad FEN \"8/8/8/8/8/8/8/8 w - - 0 1\""]);
}

#[test]
fn variants_have_many_names_and_an_unknown_one_says_so() {
    for (name, variant) in [
        ("From Position", Variant::Standard),
        ("fischerandom", Variant::Chess960),
        ("Chess 960", Variant::Chess960),
        ("Atomic chess", Variant::Atomic),
        ("3-check", Variant::ThreeCheck),
    ] {
        assert_eq!(games(format!("[Variant \"{name}\"] *"))[0].start.variant, variant);
    }
    reads("[Variant \"Duck\"] 1. e4 *", &["! unknown variant \"Duck\""]);
}

#[test]
fn clocks_and_evaluations_are_those_of_the_main_line() {
    let text = "{[%clk 9:00:00]} 1. e4 (1. d4 {[%clk 8:00:00]}) {so} {[%eval +0.20,18] [%clk\n0:00:01.5]} e5";
    let game = &games(text)[0];
    assert_eq!([0, 1].map(|ply| game.clock(ply).millis()), [Some(1500), None]);
    assert_eq!([0, 1].map(|ply| game.eval(ply).get()), [Some(Score::Centipawns(20)), None]);
}

#[test]
fn a_comment_among_the_tags_may_quote_a_game_whatever_games_came_before() {
    let plain = "[Event \"a\"]\n\n1.e4 1-0\n";
    let quoting = "[Event \"b\"]\n{\n[Site \"c\"]\n\n1.d4 1-0\n[Event \"d\"]\n}\n\n1.c4 1-0\n";
    reads(quoting, &["c4"]);
    reads([plain, plain, quoting].concat(), &["e4", "e4", "c4"]);
}
