//! What playing through a game showed, kept so that the next stage need not play it again.
//! Either list may be empty, and whoever needs it then works it out from the words.

use super::{Board, NO_PIECE, San, Step};
use crate::word::Word;

/// How a move stood among the others to its square.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Print {
    /// Twice the mover's role number, plus one for a capture.
    pub kind: u8,
    /// The mover's place in `Board::movers`. 64 if that and the target do not tell the move.
    pub place: u8,
}

impl Print {
    #[inline(always)]
    pub fn new(step: Step, place: u32) -> Print {
        Print { kind: step.mover * 2 + u8::from(step.victim != NO_PIECE), place: place as u8 }
    }

    /// Plays any move of any variant.
    #[inline]
    pub fn play(board: &mut Board, word: Word) -> Print {
        let (from, to) = (word.from(), word.to());
        let movers = board.movers(to, board.reachers(to));
        let is_told = (movers & from.bit() != 0) & (word == board.usual_word(from, to));
        let place = if is_told { (movers & (from.bit() - 1)).count_ones() } else { 64 };
        Print::new(board.play(word), place)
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
