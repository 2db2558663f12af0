//! Where the pawns of a wanted position can come from. Pawns never go back, so a game that has
//! no pawn left on the way to one of them cannot reach it. This is what ends most replays.

use p16_chess::rules::{Board, attacks};
use p16_chess::word::{Bitboard, Color, Role, Square};

/// Only this many of a side's pawns are checked.
const MOST_PAWNS: usize = 8;

#[derive(Clone, Debug)]
pub struct PawnOrigins {
    /// By side and pawn, the squares from which it may come. Unused entries are empty.
    squares: [[Bitboard; MOST_PAWNS]; 2],
    /// How many entries are in use.
    pawns: usize,
}

impl PawnOrigins {
    /// `from_first_rank` says whether pawns may stand on their first rank, and so enter the second.
    pub fn new(goal: &Board, from_first_rank: bool) -> PawnOrigins {
        let of_side = |side: Color| {
            let pawns = goal.role(Role::Pawn) & goal.color(side);
            // A pawn is traced back by moving it as one of the other colour.
            let back = side.other();
            // A pawn that is wanted on its second rank stays there, so no other comes from it.
            let second_rank = attacks::pawn_rank(side);
            let staying = if from_first_rank { Bitboard::EMPTY } else { pawns & second_rank };
            let step_back = |set, _| set | attacks::forward(back, set) | attacks::pawns(back, set);
            let origins = |pawn: Square| (0..7).fold(pawn.bit(), step_back) & !staying | pawn.bit();
            let mut all = pawns.squares().map(origins);
            std::array::from_fn(|_| all.next().unwrap_or_default())
        };
        let squares = [Color::White, Color::Black].map(of_side);
        PawnOrigins {
            squares,
            pawns: squares.as_flattened().iter().filter(|set| set.any()).count(),
        }
    }

    /// Whether each wanted pawn still has a pawn on one of its origin squares.
    #[inline(always)]
    pub fn can_all_arrive(&self, board: &Board) -> bool {
        if self.pawns == 0 {
            return true;
        }
        // Loading both colours at once would wait for the move's two separate stores.
        let white = board.role(Role::Pawn) & board.color(Color::White);
        let mut occupied = 0;
        for (squares, pawns) in self.squares.iter().zip([white, board.role(Role::Pawn) ^ white]) {
            for set in squares {
                occupied += usize::from(set.intersects(pawns));
            }
        }
        occupied == self.pawns
    }
}
