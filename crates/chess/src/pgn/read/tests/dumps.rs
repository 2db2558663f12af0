//! Every form that the Lichess dumps have had takes the fast path, and is understood.

use super::{check, games, moves_and_problem, reads};
use crate::game::{ParsedGame, Score};
use crate::word::Outcome;

const TAGS: &str = "[Event \"Rated Blitz game\"]\n[Site \"https://lichess.org/a1B2c3D4\"]\n";

#[track_caller]
fn scanned(tags: &str, movetext: &str) -> ParsedGame {
    let text = format!("{TAGS}{tags}\n{movetext}\n\n").repeat(2);
    assert_eq!(check::readers_agree(text.as_bytes()), 2, "not on the fast path");
    games(text).remove(1)
}

fn seconds(game: &ParsedGame) -> Vec<Option<u32>> {
    game.clocks.iter().map(|clock| clock.millis().map(|millis| millis / 1000)).collect()
}

#[test]
fn clocks_are_read_with_or_without_blacks_numbers() {
    for number in ["1... ", ""] {
        let text = format!("1. e4 {{ [%clk 3:00:00] }} {number}c5 {{ [%clk 0:02:59] }} 0-1");
        let game = scanned("", &text);
        assert_eq!((moves_and_problem(&game).as_str(), game.outcome), ("e4 c5", Outcome::BlackWon));
        assert_eq!(seconds(&game), [Some(10_800), Some(179)]);
    }
}

#[test]
fn either_part_of_a_comment_may_be_missing_on_any_ply() {
    let game = scanned(
        "",
        "1. e4 { [%eval 0.0] [%clk 0:00:09] } 1... f6?! { [%eval 12.35] } 2. d4? g5?? \
         { [%eval #1] } 3. a3 { [%eval #-4] } 3... a6 { [%eval -0.4] } 4. Qh5# { [%clk 0:00:00] } 1-0",
    );
    let pawns = |n| Some(Score::Centipawns(n));
    let mate = |n| Some(Score::Mate(n));
    let evals: Vec<_> = game.evals.iter().map(|eval| eval.get()).collect();
    assert_eq!(evals, [pawns(0), pawns(1235), None, mate(1), mate(-4), pawns(-40), None]);
    assert_eq!(seconds(&game), [Some(9), None, None, None, None, None, Some(0)]);
    let marks: Vec<_> = game.marks.iter().map(|mark| mark.glyph()).collect();
    assert_eq!(marks, ["", "?!", "?", "??", "", "", ""]);
}

#[test]
fn chess_coms_clocks_are_read_with_their_tenths_among_those_of_lichess() {
    let tight = "1. e4 {[%clk 0:04:59.4]} 1... c6 {[%clk 0:04:58]} 2. d4 {[%clk 9:59:59.9]} *";
    let millis: Vec<_> = scanned("", tight).clocks.iter().map(|clock| clock.millis()).collect();
    assert_eq!(millis, [299_400, 298_000, 35_999_900].map(Some));
    let game = |movetext: &str| format!("{TAGS}\n{movetext}\n\n");
    let mixed = [
        tight,
        "1. d4 *",
        "1. d4 { [%clk 0:01:00] } *",
        tight,
        "1. d4 d5 {[%clk 0:00:01]} 2. c4 *",
        "1. d4? *",
    ];
    assert_eq!(check::readers_agree(mixed.map(game).concat().as_bytes()), mixed.len());
    // These are left to the general reader.
    for tenths in [".0", ".", ".44", ".D", ".:", "4"] {
        let text = game(&tight.replace(".4", tenths));
        assert_eq!(check::readers_agree(text.as_bytes()), 0, "{tenths}");
    }
}

#[test]
fn a_draw_offer_does_not_hide_the_clock() {
    let game = scanned("", "1. e4 { White offers draw } { [%clk 0:01:00] } 1/2-1/2");
    assert_eq!(seconds(&game), [Some(60)]);
}

#[test]
fn a_game_with_no_moves_is_its_result() {
    for movetext in ["0-1", " 0-1", " 0-1\n\n"] {
        let game = scanned("[Result \"0-1\"]\n", movetext);
        assert_eq!((moves_and_problem(&game).as_str(), game.outcome), ("", Outcome::BlackWon));
    }
}

#[test]
fn optional_tags_may_come_and_go() {
    let tags = "[Date \"2018.01.01\"]\n[Round \"-\"]\n[WhiteElo \"?\"]\n[WhiteTitle \"BOT\"]\n\
        [Opening \"Réti Opening\"]\n[TimeControl \"-\"]\n[LichessId \"a1B2c3D4\"]\n";
    let text = format!("{TAGS}{tags}\n1. Nf3 *\n\n{TAGS}\n1. e4 *\n\n{TAGS}{tags}\n*\n\n");
    assert_eq!(check::readers_agree(text.as_bytes()), 3);
    let counts: Vec<_> = games(text).iter().map(|game| game.tags.tags().count()).collect();
    assert_eq!(counts, [9, 2, 9]);
}

#[test]
fn the_oldest_dumps_give_a_whole_square_for_a_rank() {
    let game = scanned("", "1. Nf3 a6 2. Nd4 a5 3. Nb3 a4 4. d3 h6 5. Nb1d2 *");
    assert_eq!(moves_and_problem(&game), "Nf3 a6 Nd4 a5 Nb3 a4 d3 h6 N1d2");
}

#[test]
fn variants_and_set_up_positions_take_the_fast_path() {
    let game = scanned("[Variant \"Crazyhouse\"]\n", "1. e4 d5 2. exd5 Qxd5 3. P@e4 *");
    assert_eq!(moves_and_problem(&game), "e4 d5 exd5 Qxd5 P@e4");
    let tags = "[FEN \"1k6/8/8/8/8/8/8/RK6 w Q - 0 1\"]\n[SetUp \"1\"]\n[Variant \"Chess960\"]\n";
    assert_eq!(moves_and_problem(&scanned(tags, "1. O-O-O *")), "O-O-O");
}

#[test]
fn bad_data_costs_no_other_game_anything() {
    let moves = "1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 4. Rg1 d6 5. Rh1 a6";
    for (tags, movetext, expected) in [
        (
            "",
            &format!("{moves} 6. O-O")[..],
            "e4 e5 Nf3 Nf6 Bc4 Bc5 Rg1 d6 Rh1 a6 ! illegal move 6. O-O",
        ),
        ("[FEN \"?\"]\n", "1. e4", "! bad FEN \"?\""),
        ("[FEN \"1k6/8/8/8/8/8/8/RK6 w Hh - 0 1\"]\n[Variant \"Chess960\"]\n", "1. Ra2", "Ra2"),
        (
            "[Variant \"Atomic\"]\n",
            "1. Nf3 a6 2. Ne5 b6 3. Nxf7# a5",
            "Nf3 a6 Ne5 b6 Nxf7# ! illegal move 3... a5",
        ),
    ] {
        let sound = format!("{TAGS}\n1. d4 *\n\n");
        reads(format!("{sound}{TAGS}{tags}\n{movetext} *\n\n{sound}"), &["d4", expected, "d4"]);
    }
}

#[test]
fn a_rook_move_from_e1_to_c1_gets_the_same_rank_key_on_every_processor() {
    let text = "[Event \"a\"]\n\n1. b3 a6 2. Bb2 a5 3. Nc3 h6 4. e3 h5 5. Nge2 g6 6. g3 Ra7 7. Bg2 f6 \
        8. O-O e6 9. Re1 d6 10. d4 c6 11. Qd2 b6 12. Nf4 Kf7 13. Nd3 Kg7 14. Rec1 *\n\n";
    let places = crate::rules::cpu::on_every_tier(|| {
        super::games(text)[0].trace.rank_keys.iter().map(|key| key.place).collect::<Vec<_>>()
    });
    assert_eq!(places[26], crate::rules::RankKey::ESCAPE);
}
