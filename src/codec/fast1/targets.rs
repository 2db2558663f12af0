//! The table behind level `fast`: given the previous move, the 64 squares in order of how
//! often the reply goes there. Squares are as the side to move sees them.

use std::sync::LazyLock;

use crate::rules::NO_PIECE;
use crate::rules::lanes::Vector;
use crate::word::Square;

const PHASE_STARTS: [usize; 2] = [14, 50];
const PHASES: usize = PHASE_STARTS.len() + 1;
/// By phase, the previous mover (or none), whether it captured, and its target.
pub const CONTEXTS: usize = PHASES * 7 * 2 * 64;

static SQUARES: &[u8; CONTEXTS * 64] = include_bytes!("../../../data/fast-1/targets.bin");

/// What is known when a move is to be ranked.
#[derive(Clone, Copy, Debug)]
pub struct Context(usize);

impl Context {
    /// The key of a move that stands before a game's first: no piece, to a8, which the flip in
    /// `after` makes square 0.
    pub const FIRST_KEY: u16 = (NO_PIECE as u16) << 7 | 7;
    pub const FIRST: Context = Context::after(Context::FIRST_KEY, 0);

    /// The context of ply number `ply`, from 0, given the key of the last move's `RankKey`.
    #[inline(always)]
    pub const fn after(key: u16, ply: usize) -> Context {
        let phase = (ply >= PHASE_STARTS[0]) as usize + (ply >= PHASE_STARTS[1]) as usize;
        // A phase has 7 movers, times 2, times 64 targets. `^ 7` flips the board for the
        // other side.
        Context(phase * 14 * 64 + (key ^ 7) as usize)
    }

    /// Where the entry for the low six bits of `number` is, in the table or in `Ranks`.
    #[inline(always)]
    pub fn offset(self, number: u8) -> usize {
        self.0 * 64 + usize::from(number & 63)
    }

    #[inline(always)]
    pub fn square(self, rank: u8) -> Square {
        Square::new(SQUARES[self.offset(rank)])
    }

    /// `after` and `square`, in each lane. Lanes that have ended may hold anything.
    #[inline(always)]
    pub fn squares<V: Vector>(keys: V, ply: usize, ranks: V) -> V {
        let places = ((keys ^ 7) << 6 | ranks) + Context::after(7, ply).offset(0) as u64;
        let mut squares = places.store();
        for square in &mut squares {
            *square = SQUARES[(*square as usize).min(SQUARES.len() - 1)].into();
        }
        V::load(squares)
    }
}

/// The inverse table, for packing: by context and square, the rank.
pub struct Ranks(Vec<u8>);

pub static RANKS: LazyLock<Ranks> = LazyLock::new(|| {
    let mut ranks = vec![0; SQUARES.len()];
    for (at, &square) in SQUARES.iter().enumerate() {
        ranks[Context(at / 64).offset(square)] = (at % 64) as u8;
    }
    Ranks(ranks)
});

impl Ranks {
    pub fn table(&self) -> &[u8] {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_square_has_its_own_rank_in_every_context() {
        for context in (0..CONTEXTS).map(Context) {
            for square in crate::word::Bitboard::FULL.squares() {
                assert_eq!(
                    context.square(RANKS.table()[context.offset(square.index() as u8)]),
                    square
                );
            }
        }
    }
}
