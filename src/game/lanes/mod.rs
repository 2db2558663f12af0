//! Plays eight games of standard chess at once, one in each lane of a vector, with no branch.
//! A lane that meets something it cannot settle says so, and that game goes to `Standard`.

mod position;
mod vector;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use position::{Played, Positions};
pub use vector::Vector;

pub const LANES: usize = 8;

/// Work that is written once for every kind of vector.
pub trait Kernel {
    /// It must be `#[inline(always)]`, like all that it calls with a vector.
    fn run<V: Vector>(self);
}

/// Returns false, having done nothing, if the processor has no vectors that would pay.
#[inline]
pub fn run(kernel: impl Kernel) -> bool {
    #[cfg(target_arch = "x86_64")]
    return x86::run(kernel);
    #[cfg(not(target_arch = "x86_64"))]
    {
        drop(kernel);
        false
    }
}

/// Puts games into groups of like length, longest first, so that few lanes run idle.
pub fn sort_by_length<T>(games: &mut [T], plies: impl Fn(&T) -> usize) {
    games.sort_unstable_by_key(|game| std::cmp::Reverse(plies(game)));
}
