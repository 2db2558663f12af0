//! Plays eight games of standard chess at once, one in each lane of a vector, with no branch.
//! A lane "settles" a move if it proves it legal and names it. A game with any move that is not
//! settled, such as an under-promotion or one with a pinned rival, goes to `Standard`.

mod plain;
mod position;
mod reach;
mod vector;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use position::{Played, Positions};
pub use reach::{Reach, beside};
pub use vector::Vector;

use crate::word::Bitboard;

pub const LANES: usize = 8;

/// The bits of two sets of squares, as lanes hold them.
pub const RANK_1: u64 = Bitboard::rank(0).0;
pub const FILE_A: u64 = Bitboard::file(0).0;

/// Work that is written once for every kind of vector.
pub trait Kernel {
    /// It must be `#[inline(always)]`, like all that it calls with a vector.
    fn run<V: Vector>(self);
}

/// Runs a kernel on the widest vectors that the processor has, or in plain arithmetic.
#[inline]
pub fn run(kernel: impl Kernel) {
    #[cfg(target_arch = "x86_64")]
    let Some(kernel) = x86::run(kernel) else { return };
    kernel.run::<plain::Plain>();
}

/// Whether lanes play games faster than `Standard` does.
pub fn are_quicker() -> bool {
    super::cpu::tier() > super::cpu::Tier::Plain
}

/// Orders games by length, longest first, so that few lanes run idle.
pub fn sort_by_length<T>(games: &mut [T], plies: impl Fn(&T) -> usize) {
    games.sort_unstable_by_key(|game| std::cmp::Reverse(plies(game)));
}
