//! The last position of a game that a lane has played. It is cheap to keep, and becomes a board only
//! for the few games that need one.

use crate::rules::{Board, Standard};
use crate::word::{Bitboard, Color};

#[derive(Clone, Copy, Debug)]
pub struct LaneEnd {
    pub(super) turn: Color,
    pub(super) us: Bitboard,
    pub(super) roles: [Bitboard; 6],
    pub(super) passed: Bitboard,
    pub(super) untouched: Bitboard,
    pub(super) is_in_check: bool,
}

impl LaneEnd {
    /// Its castling rights are right only for a game from the usual start.
    pub fn position(&self) -> Standard {
        Standard::new(Board::of_sets(self.turn, self.us, self.roles, self.passed), self.untouched)
    }

    #[inline(always)]
    pub fn is_mate(&self) -> bool {
        self.is_in_check && self.position().is_mated()
    }
}
