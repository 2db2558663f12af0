//! Whether a move leaves its own king in check, by the rules of standard chess.

use super::{Board, attacks};
use crate::word::{Bitboard, Color, Role, Square};

impl Board {
    /// Whether a move that a piece can reach leaves its own king out of check.
    #[inline]
    pub fn is_safe(&self, from: Square, to: Square) -> bool {
        let captured_pawn = Bitboard(
            u64::from(self.is_en_passant(from, to)) << Square::at(to.file(), from.rank()).index(),
        );
        let occupied = self.occupied() & !from.bit() & !captured_pawn | to.bit();
        let king = self.king(self.turn());
        let king = if from == king { to } else { king };
        let captured = to.bit() | captured_pawn;
        !self.attackers(king, self.turn().other(), occupied).intersects(!captured)
    }

    /// False for most moves, which then need no `is_safe` unless their king is in check already.
    #[inline(always)]
    pub fn may_expose_king(&self, from: Square, to: Square) -> bool {
        self.role(Role::King).contains(from)
            | (self.passed() == to.bit())
            | self.may_uncover(self.turn(), from)
    }

    /// Whether a piece that leaves `from` may open a line to the king of `side`. It seldom does.
    #[inline(always)]
    pub fn may_uncover(&self, side: Color, from: Square) -> bool {
        let king = self.king(side);
        let sliders = self.sliders_aimed_at(side, king) & self.color(side.other());
        sliders.intersects(attacks::behind(king, from))
    }
}
