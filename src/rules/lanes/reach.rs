//! What a piece attacks from a square, by arithmetic alone: lanes cannot look things up.
//! Squares are `file * 8 + rank`, so a shift by 1 changes the rank and a shift by 8 the file.

use super::{FILE_A, RANK_1, Vector};
use crate::word::Color;

/// The set of just that square.
#[inline(always)]
pub fn bit<V: Vector>(square: V) -> V {
    V::splat(1) << square
}

/// A set moved one rank back, as `side` sees it.
#[inline(always)]
pub fn backward<V: Vector>(side: Color, set: V) -> V {
    match side {
        Color::White => set >> 1 & !(RANK_1 << 7),
        Color::Black => set << 1 & !RANK_1,
    }
}

/// A set moved one file to the left and to the right.
#[inline(always)]
pub fn beside<V: Vector>(set: V) -> V {
    set << 8 | set >> 8
}

/// What a slider on `origin` attacks along a line with one square in each file. A subtraction
/// runs to the first blocker, and with the files reversed it runs the other way.
#[inline(always)]
fn along<V: Vector>(line: V, origin: V, occupied: V) -> V {
    let line = line ^ origin;
    let blockers = occupied & line;
    ((blockers - origin) ^ (blockers.swap_bytes() - origin.swap_bytes()).swap_bytes()) & line
}

/// The same along its file. A subtraction gives the attacks upward, and a Kogge-Stone fill, in
/// steps of 1, 2 and 4 squares, those downward.
#[inline(always)]
fn along_file<V: Vector>(file: V, origin: V, occupied: V) -> V {
    let blockers = occupied & !origin;
    let free = file & !occupied;
    let free_2 = free & free >> 1;
    let reach = origin | free & origin >> 1;
    let reach = reach | free_2 & reach >> 2;
    let reach = reach | free_2 & free_2 >> 2 & reach >> 4;
    (((blockers - origin) ^ blockers) | reach >> 1) & file & !origin
}

/// What each kind of piece attacks from one square.
#[derive(Clone, Copy)]
pub struct Reach<V> {
    pub diagonals: V,
    pub lines: V,
    pub knight: V,
    pub king: V,
    /// The next square toward rank 8, and toward rank 1.
    pub up: V,
    pub down: V,
}

impl<V: Vector> Reach<V> {
    #[inline(always)]
    pub fn of(square: V, occupied: V) -> Reach<V> {
        const RISING: u64 = 0x8040_2010_0804_0201;
        const FALLING: u64 = RISING.swap_bytes();
        // `file` and `rank` are eight times their numbers.
        let origin = bit(square);
        let file = square & 56;
        let rank = (square & 7) << 3;
        // Each diagonal is a long one shifted by whole files. One of the two shifts wraps, and
        // gives 0.
        let rising = V::splat(RISING) << (file - rank) | V::splat(RISING) >> (rank - file);
        let falling = V::splat(FALLING) << (file + rank - 56)
            | V::splat(FALLING) >> (V::splat(56) - file - rank);
        let diagonals = along(rising, origin, occupied) | along(falling, origin, occupied);
        let lines = along(V::splat(RANK_1) << (square & 7), origin, occupied)
            | along_file(V::splat(FILE_A) << file, origin, occupied);
        let (down, up) = (backward(Color::White, origin), backward(Color::Black, origin));
        let one_off = down | up;
        let two_off = backward(Color::White, down) | backward(Color::Black, up);
        let knight = one_off << 16 | one_off >> 16 | beside(two_off);
        Reach { diagonals, lines, knight, king: one_off | beside(one_off | origin), up, down }
    }
}
