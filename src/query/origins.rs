//! Where the pawns of a wanted position can come from. Pawns never go back, so a game that has
//! no pawn left on the way to one of them cannot reach it. This is what ends most replays.

use crate::rules::{Board, attacks};
use crate::word::{Bitboard, Color, Role, Square};

/// Of a side's pawns, so many are looked at.
const MOST_PAWNS: usize = 8;

#[derive(Debug)]
pub(super) struct Origins {
    /// By side and pawn, the squares from which it may come. Spare places are empty.
    squares: [[Bitboard; MOST_PAWNS]; 2],
    pawns: usize,
}

impl Origins {
    /// `from_first_rank` says whether pawns may stand on their first rank, and so enter the second.
    pub fn new(goal: &Board, from_first_rank: bool) -> Origins {
        let of_side = |side: Color| {
            let (pawns, back) = (goal.role(Role::Pawn) & goal.color(side), side.other());
            // A pawn that is wanted on its second rank has to stay there, and serves for no other.
            let second_rank = attacks::pawn_rank(side);
            let staying = if from_first_rank { Bitboard::EMPTY } else { pawns & second_rank };
            let step_back = |set, _| set | attacks::forward(back, set) | attacks::pawns(back, set);
            let origins = |pawn: Square| (0..7).fold(pawn.bit(), step_back) & !staying | pawn.bit();
            let mut all = pawns.squares().map(origins);
            std::array::from_fn(|_| all.next().unwrap_or_default())
        };
        let squares = [Color::White, Color::Black].map(of_side);
        Origins { squares, pawns: squares.as_flattened().iter().filter(|set| set.any()).count() }
    }

    /// Whether each pawn can still come.
    #[inline(always)]
    pub fn are_manned(&self, board: &Board) -> bool {
        if self.pawns == 0 {
            return true;
        }
        // Loading both colours at once would wait for the move's two separate stores.
        let white = board.role(Role::Pawn) & board.color(Color::White);
        let mut manned = 0;
        for (squares, pawns) in self.squares.iter().zip([white, board.role(Role::Pawn) ^ white]) {
            for set in squares {
                manned += usize::from(set.intersects(pawns));
            }
        }
        manned == self.pawns
    }
}
