//! A move as level `fast` ranks it. The readers work it out while they check the move.

use super::{Board, NO_PIECE, Step};
use crate::word::{Square, Word};

/// A move as the tables of level `fast` see it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RankKey {
    /// From the low bits up: the target as its mover sees it (6), whether it captures (1),
    /// and the mover's role number.
    pub target: u16,
    /// The mover's place in `Board::reachers`, from 0 to 3, or one of the three constants.
    pub place: u16,
}

impl RankKey {
    pub const SHORT_CASTLING: u16 = 253;
    pub const LONG_CASTLING: u16 = 254;
    /// The target and a place do not identify the move, so its word is stored whole.
    pub const ESCAPE: u16 = 255;

    #[inline(always)]
    pub fn key(step: Step, seen_target: Square) -> u16 {
        u16::from(step.mover) << 7
            | u16::from(step.victim != NO_PIECE) << 6
            | seen_target.index() as u16
    }

    /// The key of a move that neither castles nor promotes. `place` is the mover's among the reachers.
    #[inline(always)]
    pub fn plain(step: Step, seen_target: Square, place: u32) -> RankKey {
        let place = if place < 4 { place as u16 } else { RankKey::ESCAPE };
        RankKey { target: RankKey::key(step, seen_target), place }
    }

    /// Plays any move of any variant.
    #[inline(always)]
    pub fn play(board: &mut Board, word: Word) -> RankKey {
        let from = word.from();
        let to = word.to();
        let side = board.turn();
        let reachers = board.reachers(to);
        let place = reachers.count_before(from) as u16;
        let place = if reachers.contains(from) & (word == board.usual_word(from, to)) & (place < 4)
        {
            place
        } else if !board.is_castling(from, to) {
            RankKey::ESCAPE
        } else if word == Word::castling(side, false) {
            RankKey::SHORT_CASTLING
        } else if word == Word::castling(side, true) {
            RankKey::LONG_CASTLING
        } else {
            RankKey::ESCAPE
        };
        RankKey { target: RankKey::key(board.play(word), to.seen_by(side)), place }
    }
}
