//! The table behind level `fast`: given the previous move, the 64 squares in order of how
//! often the reply goes there. Squares are as the side to move sees them.

use std::sync::LazyLock;

use p16_chess::rules::lanes::{Simd, Vector};
use p16_chess::rules::{NO_PIECE, RankKey};
use p16_chess::word::Square;

const PHASE_STARTS: [usize; 2] = [14, 50];
const PHASES: usize = PHASE_STARTS.len() + 1;
/// By phase, the previous mover (or none), whether it captured, and its target.
pub const CONTEXTS: usize = PHASES * 7 * 2 * 64;

static SQUARES: &[u8; CONTEXTS * 64] = include_bytes!("../../data/fast-1/targets.bin");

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

    /// Where the entry for the low six bits of `number` is in the table.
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
    pub fn squares<S: Simd>(keys: Vector<S>, ply: usize, ranks: Vector<S>) -> Vector<S> {
        let places = ((keys ^ 7) << 6 | ranks) + Context::after(7, ply).offset(0) as u64;
        Vector::from_fn(
            keys.simd(),
            #[inline(always)]
            |lane| SQUARES[(places.lane(lane) as usize).min(SQUARES.len() - 1)].into(),
        )
    }
}

/// The entries of one phase.
const PHASE_LEN: usize = CONTEXTS * 64 / PHASES;

/// The inverse table, for packing: by phase, and by context and square, the rank. Each phase is
/// padded, so that any 16 bits are a place in it.
pub struct Ranks(Vec<[u8; 1 << 16]>);

pub static RANKS: LazyLock<Ranks> = LazyLock::new(|| {
    let mut phases = vec![[0; 1 << 16]; PHASES];
    for (ranks, squares) in phases.iter_mut().zip(SQUARES.chunks(PHASE_LEN)) {
        for (ranks, squares) in ranks.as_chunks_mut::<64>().0.iter_mut().zip(squares.chunks(64)) {
            (0..).zip(squares).for_each(|(rank, square)| ranks[usize::from(square & 63)] = rank);
        }
    }
    Ranks(phases)
});

impl Ranks {
    /// The rank of one move's target.
    #[inline(always)]
    pub fn of_move(&self, context: Context, key: RankKey) -> u8 {
        let offset = context.offset(key.target as u8);
        self.0[offset / PHASE_LEN][offset % PHASE_LEN]
    }

    /// Gives the rank of the target of each of a game's moves.
    #[inline]
    pub fn of_game(&self, keys: &[RankKey], ranks: &mut [u8]) {
        let mut last = Context::FIRST_KEY;
        let mut start = 0;
        for (table, end) in self.0.iter().zip([PHASE_STARTS[0], PHASE_STARTS[1], usize::MAX]) {
            let end = end.min(keys.len());
            for (rank, key) in ranks[start..end].iter_mut().zip(&keys[start..end]) {
                *rank = table[usize::from((last ^ 7) << 6 | key.target & 63)];
                last = key.target;
            }
            start = end;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_square_has_its_own_rank_in_every_context() {
        for (ply, last) in
            [1, 14, 50].into_iter().flat_map(|ply| (0..7 << 7).map(move |it| (ply, it)))
        {
            for square in p16_chess::word::Bitboard::FULL.squares() {
                let mut keys = vec![RankKey { target: last, place: 0 }; ply + 1];
                keys[ply].target = square.index() as u16;
                let mut ranks = vec![0; ply + 1];
                RANKS.of_game(&keys, &mut ranks);
                assert_eq!(Context::after(last, ply).square(ranks[ply]), square);
            }
        }
    }
}
