//! Check, and the ways in which a position ends a game: mate, stalemate and insufficient material.
//! No stored byte depends on this file.

use shakmaty::Position as _;

use super::{AnyPosition, Standard, attacks};
use crate::word::{Bitboard, Role};

const DARK_SQUARES: Bitboard = Bitboard(0xAA55_AA55_AA55_AA55);

/// A state in which no side can go on to win by moving.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Checkmate,
    Stalemate,
    /// Neither side has the material to win.
    Insufficient,
}

impl Standard {
    fn is_stalemate(&self) -> bool {
        let board = self.board();
        let king = self.king();
        // A king that may castle may also take the first step of it.
        !(attacks::king(king) & !board.us()).squares().any(|to| board.is_safe(king, to))
            && self.checkers().is_empty()
            && (!board.us()).squares().all(|to| self.origins(!king.bit(), to).is_empty())
    }

    /// Besides the kings there is one knight, or there are only bishops of one colour of square.
    fn has_insufficient_material(&self) -> bool {
        let board = self.board();
        let pieces = board.occupied() & !board.role(Role::King);
        let is_lone_knight = pieces == board.role(Role::Knight) && pieces.count() == 1;
        let is_one_color = !pieces.intersects(DARK_SQUARES) || !pieces.intersects(!DARK_SQUARES);
        is_lone_knight || pieces == board.role(Role::Bishop) && is_one_color
    }
}

impl AnyPosition {
    pub fn is_check(&self) -> bool {
        match self {
            AnyPosition::Standard(position) => position.checkers().any(),
            AnyPosition::Variant(rules) => rules.position().is_check(),
        }
    }

    /// A position may be both a stalemate and short of material.
    pub fn has_ending(&self, ending: Ending) -> bool {
        match (self, ending) {
            (AnyPosition::Standard(it), Ending::Checkmate) => it.is_mated(),
            (AnyPosition::Standard(it), Ending::Stalemate) => it.is_stalemate(),
            (AnyPosition::Standard(it), Ending::Insufficient) => it.has_insufficient_material(),
            (AnyPosition::Variant(it), Ending::Checkmate) => it.position().is_checkmate(),
            (AnyPosition::Variant(it), Ending::Stalemate) => it.position().is_stalemate(),
            (AnyPosition::Variant(it), Ending::Insufficient) => {
                it.position().is_insufficient_material()
            }
        }
    }
}
