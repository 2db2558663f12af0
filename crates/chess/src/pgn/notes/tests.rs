//! The values of each writer's comments, and what is left of a comment without them.

use super::{Omit, read_stated, write_words};
use crate::game::Score::{self, Centipawns, Mate};
use crate::game::{Clock, MoveTimes, ParsedGame};
use crate::pgn::Reader;

const MOVES: [&str; 8] = ["1. e4", "e5", "2. Nf3", "Nc6", "3. Bb5", "a6", "4. Ba4", "Nf6"];

fn read(text: &str) -> ParsedGame {
    let mut game = ParsedGame::default();
    Reader::new(text.as_bytes()).read(&mut game).unwrap().unwrap();
    assert_eq!(game.problem, None, "{text}");
    read_stated(&mut game);
    game
}

/// A game with a move for each comment.
fn game(comments: &[&str]) -> ParsedGame {
    let plies = MOVES.iter().zip(comments).map(|(san, comment)| format!("{san} {{{comment}}} "));
    read(&format!("[Event \"?\"]\n\n{}*\n", plies.collect::<String>()))
}

fn scores(comments: &[&str]) -> Vec<Option<Score>> {
    let game = game(comments);
    (0..comments.len()).map(|ply| game.score(ply)).collect()
}

fn centipawns<const N: usize>(numbers: [i32; N]) -> [Option<Score>; N] {
    numbers.map(|number| Some(Centipawns(number)))
}

#[test]
fn cutechess_gives_the_movers_score_and_counts_plies() {
    let game = game(&["book", "-0.24/17 0.95s", "+325.00/9 11s, Draw by adjudication", "0.005s"]);
    assert!(game.scores().eq([None, Some(Centipawns(24)), Some(Centipawns(32_500)), None]));
    assert_eq!(game.stated.depths, [None, Some(17), Some(9), None]);
    let times = MoveTimes::of(&game);
    assert_eq!([0, 1, 2, 3].map(|ply| times.spent(ply)), [None, Some(950), Some(11_000), Some(5)]);
    assert!(game.clocks_left().is_empty());

    let mates = scores(&["+M5/9 1s", "-M4/9 1s", "-M2/9 1s", "+M3/9 1s", "+M1/9 1s"]);
    assert_eq!(mates, [2, 2, -1, -1, 0].map(|moves| Some(Mate(moves))));
}

#[test]
fn the_mates_of_an_engine_that_does_not_count_plies_are_unknown() {
    let mates = scores(&["+M4/9 1s", "-M4/9 1s", "+M3/9 1s", "-M2/9 1s"]);
    assert_eq!(mates, [None, Some(Mate(2)), None, Some(Mate(1))]);
    assert_eq!(scores(&["+M1/2 1s", "-M4/9 1s", "+M3/2 1s"]), [None, Some(Mate(2)), None]);
}

#[test]
fn tcec_gives_whites_score_and_the_clock_in_three_ways() {
    let game = game(&[
        "d=31, sd=44, mt=20000, tl=1783000, pv=e4 e5, wv=0.44, R50=49,",
        " ev=-0.02, d=36, mt=00:00:24, tl=00:04:11, s=26387 kN/s, wv=-0.00,  ",
        "+309.90/38 2.5s, ev=M9, d=38, mt=00:00:02, tl=00:00:04, wv=M9",
        "-21.45/23 1.108s, tl=1.313s",
        "ev=-9.93, d=28, mt=00:01:41, tl=-5",
    ]);
    let expected = [Centipawns(44), Centipawns(0), Mate(4), Centipawns(2145)].map(Some);
    assert!(game.scores().eq(expected.into_iter().chain([None])));
    let clocks = [1_783_000, 251_000, 4000, 1313, u64::MAX].map(Clock::from_millis);
    assert_eq!(*game.clocks_left(), clocks);
    assert_eq!(game.stated.spent, [20_000, 24_000, 2500, 1108, 101_000].map(Clock::from_millis));
    assert_eq!(game.stated.depths, [31, 36, 38, 23, 28].map(Some));
}

#[test]
fn a_score_from_an_unknown_side_needs_the_evidence_of_the_game() {
    let arena = |texts: [&str; 6]| {
        scores(&texts.map(|it| format!(" (e2e4) {it}/20 3 ")).each_ref().map(String::as_str))
    };
    let rising = centipawns([110, 120, 130, 140, 150, 160]);
    assert_eq!(arena(["+1.10", "+1.20", "+1.30", "+1.40", "+1.50", "+1.60"]), rising);
    assert_eq!(arena(["+1.10", "-1.20", "+1.30", "-1.40", "+1.50", "-1.60"]), rising);
    assert_eq!(arena(["+1.10", "-1.20", "+1.30", "-1.40", "+M2", "-M1"])[4..], [Some(Mate(1)); 2]);
    let level = arena(["+0.10", "+0.20", "+0.10", "0.00", "+0.10", "-0.20"]);
    assert_eq!([level[0], level[3]], centipawns([10, 0]));
    assert_eq!([level[1], level[5]], [None, None]);
}

#[test]
fn commands_give_times_depths_and_a_list_of_evaluations() {
    let game = read(
        "{[%evp 0,4,18,\n-27,32767,29997,-29998]} 1. e4 {[%emt 0:01:15]} e5 {[%timestamp 14]} 2. Nf3 {[%eval 25,18]} Nc6 *",
    );
    assert_eq!(game.stated.first_score, Some(Centipawns(18)));
    assert!(game.scores().eq([Some(Centipawns(-27)), None, Some(Centipawns(25)), Some(Mate(-1))]));
    assert_eq!(game.stated.spent[..2], [75_000, 1400].map(Clock::from_millis));
    assert_eq!(game.stated.depths, [None, None, Some(18), None]);
    assert_eq!(read("{[%evp 0,4,18,27]} 1. e4 e5 *").scores().len(), 0);
}

#[test]
fn a_time_is_read_whole_or_not_at_all() {
    let game = game(&["-6.49/27 13", "d=3, mt=1,5s", "(a) +0.31/18 1,5", "(a) +0.31/18 2 min"]);
    let times = MoveTimes::of(&game);
    assert_eq!([0, 1, 2, 3].map(|ply| times.spent(ply)), [Some(13_000), None, None, None]);
    assert_eq!(MoveTimes::of(&self::game(&["(a) 0.00/99 2 Stalemate"])).spent(0), Some(2000));
}

#[test]
fn a_depth_belongs_to_the_evaluation_that_counts() {
    let game = game(&[
        "[%eval 0.3] +0.90/25 1s",
        "[%eval 0.3]} {[%eval 0.9,22]",
        "+0.90/25 1s [%eval 0.3,7]",
    ]);
    assert!(game.scores().eq(centipawns([30; 3])));
    assert_eq!(game.stated.depths, [None, None, Some(7)]);
}

#[test]
fn no_break_spaces_are_spaces() {
    let comments = ["[%eval 0.17,9] [%clk 0:03:00]", "-0.24/17 0.95s"];
    let pasted = comments.map(|comment| comment.replace(' ', "\u{A0}"));
    let (clean, pasted) = (game(&comments), game(&[&pasted[0], &pasted[1]]));
    assert!(pasted.scores().eq(centipawns([17, 24])));
    assert_eq!(pasted.clocks_left(), clean.clocks_left());
    assert_eq!(pasted.stated.depths, [Some(9), Some(17)]);
}

#[test]
fn prose_and_side_lines_state_nothing() {
    let prose =
        ["1/2 a point", "better is +0.50/20 1s", "d=4", "5s later", "12.50/h", "e8=Q, e8=N"];
    assert_eq!(game(&prose).stated, Default::default());
    let prose = ["0.5/1 so far", "(Fischer) 6.5/7 1970", "1960s, a new move", "d=4 because e=mc2"];
    assert_eq!(game(&prose).stated, Default::default());
    assert_eq!(read("1. e4 (1. d4 {+0.31/18 1.2s}) e5 *").stated, Default::default());
}

#[test]
fn values_can_be_left_out_of_a_comment() {
    let without = |times, evals, commands, text: &str| {
        let mut out = Vec::new();
        write_words(format!("{{{text}}}").as_bytes(), Omit { times, evals, commands }, &mut out);
        String::from_utf8(out).unwrap().trim().to_owned()
    };
    let engine = "+0.28/20 1.4s, Draw by\nadjudication";
    assert_eq!(without(false, true, false, engine), "1.4s, Draw by adjudication");
    assert_eq!(without(true, true, false, engine), "Draw by adjudication");
    assert_eq!(without(true, false, false, "d=3, mt=5, tl=9, wv=0.10,"), "d=3, wv=0.10,");
    let commands = "a[%clk 0:01:00]b [%eval 0.1,5] [%cal Ge2e4] [%evp 0,0,1] [%timestamp 3] [%é";
    assert_eq!(without(true, true, false, commands), "a b [%cal Ge2e4] [%é");
    assert_eq!(without(false, false, true, commands), "a b [%é");
}
