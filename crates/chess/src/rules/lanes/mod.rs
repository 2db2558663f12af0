//! Plays up to eight games of chess or Chess960 at once, one in each lane of a vector.
//! A lane "settles" a move if it proves it legal and names it. A game with any move that is not
//! settled, such as an under-promotion, is played again on its own.

mod end;
mod position;
mod reach;
mod san;
mod vector;

pub use end::LaneEnd;
pub use fearless_simd::Simd;
pub use position::{LaneStart, Moves, Played, Positions};
pub use reach::{Lines, bit};
pub use vector::Vector;

use super::cpu::{self, Tier};
use crate::word::Bitboard;

/// The most lanes that a vector has. Narrower vectors take a group of this many in parts.
pub const LANES: usize = 8;

/// The bits of two sets of squares, as lanes hold them.
pub const RANK_1: u64 = Bitboard::rank(0).0;
pub const FILE_A: u64 = Bitboard::file(0).0;

/// Work that is written once for every kind of vector.
pub trait Kernel {
    /// It must be `#[inline(always)]`, like all that it calls with a vector.
    fn run<S: Simd>(self, simd: S);
}

/// Runs a kernel on the widest vectors that the processor has, or in plain arithmetic.
#[inline]
pub fn run(kernel: impl Kernel) {
    /// A kernel is compiled once for each tier, and not into each of its callers.
    #[inline(never)]
    fn on(simd: impl Simd, kernel: impl Kernel) {
        simd.vectorize(
            #[inline(always)]
            || kernel.run(simd),
        );
    }
    match cpu::tier() {
        Tier::Plain(simd) => on(simd, kernel),
        #[cfg(target_arch = "x86_64")]
        Tier::Avx2(simd) => on(simd, kernel),
        #[cfg(target_arch = "x86_64")]
        Tier::Avx512(simd, _) => on(simd, kernel),
        #[cfg(target_arch = "aarch64")]
        Tier::Neon(simd) => on(simd, kernel),
    }
}

/// Whether lanes play games faster than `Standard` does.
pub fn are_quicker() -> bool {
    !matches!(cpu::tier(), Tier::Plain(_))
}

/// Orders games by length, longest first, so that few lanes run idle.
pub fn sort_by_length<T>(games: &mut [T], plies: impl Fn(&T) -> usize) {
    games.sort_unstable_by_key(|game| std::cmp::Reverse(plies(game)));
}
