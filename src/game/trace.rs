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
    /// The mover's place in `Board::movers`. 255 if that and the target do not tell the move.
    pub place: u16,
}

impl Print {
    #[inline(always)]
    pub fn new(mover: u8, captures: bool, seen_target: Square, place: u32) -> Print {
        let key = u16::from(mover) << 7 | u16::from(captures) << 6 | seen_target.index() as u16;
        Print { key, place: place as u16 }
    }

    #[inline(always)]
    pub fn of(step: Step, seen_target: Square, place: u32) -> Print {
        Print::new(step.mover, step.victim != NO_PIECE, seen_target, place)
    }

    #[inline(always)]
    pub fn captures(self) -> bool {
        self.key & 64 != 0
    }

    /// The place of a move that is yet to be played.
    #[inline(always)]
    pub fn place(board: &Board, word: Word) -> u32 {
        let (from, to) = (word.from(), word.to());
        let movers = board.movers(board.turn(), to, board.reachers(to));
        let place = (movers & (from.bit() - 1)).count_ones();
        let is_told = (movers & from.bit() != 0) & (word == board.usual_word(from, to));
        if is_told { place } else { 255 }
    }

    /// Plays any move of any variant.
    #[inline(always)]
    pub fn play(board: &mut Board, word: Word) -> Print {
        let (place, seen_target) = (Print::place(board, word), word.to().seen_by(board.turn()));
        Print::of(board.play(word), seen_target, place)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// Only ever for standard chess from the usual position. So too `sans`.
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
