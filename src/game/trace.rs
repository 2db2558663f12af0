//! What playing through a game showed, kept so that the next stage need not play it again.
//! Either list may be empty, and whoever needs it then works it out from the words.

use super::{Board, NO_PIECE, San, Step};
use crate::word::{Square, Word};

/// A move as the tables of level `fast` see it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Print {
    /// From the low bits up: the target as its mover sees it (6), whether it captures (1),
    /// and the mover's role number.
    pub key: u16,
    /// The mover's place in `Board::reachers`, from 0 to 3, or one of the three constants.
    pub place: u16,
}

impl Print {
    pub const SHORT_CASTLING: u16 = 253;
    pub const LONG_CASTLING: u16 = 254;
    /// No place and target tell the move.
    pub const UNTOLD: u16 = 255;

    #[inline(always)]
    pub fn key(step: Step, seen_target: Square) -> u16 {
        u16::from(step.mover) << 7
            | u16::from(step.victim != NO_PIECE) << 6
            | seen_target.index() as u16
    }

    #[inline(always)]
    pub fn captures(self) -> bool {
        self.key & 64 != 0
    }

    /// Plays any move of any variant.
    #[inline(always)]
    pub fn play(board: &mut Board, word: Word) -> Print {
        let (from, to, side) = (word.from(), word.to(), board.turn());
        let reachers = board.reachers(to);
        let place = (reachers & (from.bit() - 1)).count_ones() as u16;
        let place =
            if (reachers & from.bit() != 0) & (word == board.usual_word(from, to)) & (place < 4) {
                place
            } else if !board.is_castling(from, to) {
                Print::UNTOLD
            } else if word == Word::castling(side, false) {
                Print::SHORT_CASTLING
            } else if word == Word::castling(side, true) {
                Print::LONG_CASTLING
            } else {
                Print::UNTOLD
            };
        Print { key: Print::key(board.play(word), to.seen_by(side)), place }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// Only ever for standard chess from the usual position.
    pub prints: Vec<Print>,
    pub sans: Vec<San>,
}

impl Trace {
    pub fn clear(&mut self) {
        self.prints.clear();
        self.sans.clear();
    }
}

/// It follows from the words, so it makes no two games differ.
impl PartialEq for Trace {
    fn eq(&self, _: &Trace) -> bool {
        true
    }
}

impl Eq for Trace {}
