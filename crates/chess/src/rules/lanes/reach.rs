//! What a piece attacks from a square, by arithmetic alone: lanes cannot look things up.
//! Squares are `file * 8 + rank`, so a shift by 1 changes the rank and a shift by 8 the file.

use super::{FILE_A, RANK_1, Simd, Vector};
use crate::word::Color;

/// The set of just that square.
#[inline(always)]
pub fn bit<S: Simd>(square: Vector<S>) -> Vector<S> {
    square.shifts_left(1)
}

/// The number of the one square in a set.
#[inline(always)]
pub fn square_of<S: Simd>(set: Vector<S>) -> Vector<S> {
    (set - 1).count_ones()
}

/// A set moved one rank back, as `side` sees it.
#[inline(always)]
pub fn backward<S: Simd>(side: Color, set: Vector<S>) -> Vector<S> {
    match side {
        Color::White => set >> 1 & !(RANK_1 << 7),
        Color::Black => set << 1 & !RANK_1,
    }
}

/// A set moved one file to the left and to the right.
#[inline(always)]
pub fn beside<S: Simd>(set: Vector<S>) -> Vector<S> {
    set << 8 | set >> 8
}

/// A square, and the other squares of each line through it.
#[derive(Clone, Copy)]
pub struct Lines<S: Simd> {
    pub origin: Vector<S>,
    rising: Vector<S>,
    falling: Vector<S>,
    rank: Vector<S>,
    file: Vector<S>,
}

impl<S: Simd> Lines<S> {
    #[inline(always)]
    pub fn of(square: Vector<S>) -> Lines<S> {
        const RISING: u64 = 0x8040_2010_0804_0201;
        const FALLING: u64 = RISING.swap_bytes();
        let origin = bit(square);
        // `file` and `rank` are eight times their numbers.
        let file = square & 56;
        let rank = (square & 7) << 3;
        // Each diagonal is a long one shifted by whole files. One of its two shifts is by 0.
        let rising = file.saturating_sub(rank).shifts_left(RISING) >> rank.saturating_sub(file);
        let flipped = rank ^ 56;
        let falling =
            file.saturating_sub(flipped).shifts_left(FALLING) >> flipped.saturating_sub(file);
        Lines {
            origin,
            rising: rising ^ origin,
            falling: falling ^ origin,
            rank: (square & 7).shifts_left(RANK_1) ^ origin,
            file: file.shifts_left(FILE_A) ^ origin,
        }
    }

    /// `other` in the lanes where `condition` is not 0.
    #[inline(always)]
    pub fn replaced(self, condition: Vector<S>, other: Lines<S>) -> Lines<S> {
        Lines {
            origin: condition.pick(other.origin, self.origin),
            rising: condition.pick(other.rising, self.rising),
            falling: condition.pick(other.falling, self.falling),
            rank: condition.pick(other.rank, self.rank),
            file: condition.pick(other.file, self.file),
        }
    }

    /// What a slider attacks along a line with one square in each file. A subtraction runs to the
    /// first blocker, and with the files reversed it runs the other way.
    #[inline(always)]
    fn along(&self, line: Vector<S>, occupied: Vector<S>) -> Vector<S> {
        let blockers = occupied & line;
        let backward = (blockers.swap_bytes() - self.origin.swap_bytes()).swap_bytes();
        ((blockers - self.origin) ^ backward) & line
    }

    /// The same along its file. A subtraction gives the attacks upward. Downward, each blocker is
    /// smeared over the squares that it hides.
    #[inline(always)]
    fn along_file(&self, occupied: Vector<S>) -> Vector<S> {
        let below = self.origin - 1;
        let blockers = occupied & self.file;
        let hidden = (blockers & below) >> 1;
        let hidden = hidden | hidden >> 1;
        let hidden = hidden | hidden >> 2;
        let hidden = hidden | hidden >> 4;
        ((blockers - self.origin) ^ blockers | below & !hidden) & self.file
    }

    #[inline(always)]
    pub fn bishop(&self, occupied: Vector<S>) -> Vector<S> {
        self.along(self.rising, occupied) | self.along(self.falling, occupied)
    }

    #[inline(always)]
    pub fn rook(&self, occupied: Vector<S>) -> Vector<S> {
        self.along(self.rank, occupied) | self.along_file(occupied)
    }

    /// The squares on its lines that a queen does not see.
    #[inline(always)]
    pub fn hidden(&self, occupied: Vector<S>) -> Vector<S> {
        (self.rising | self.falling | self.rank | self.file)
            ^ (self.bishop(occupied) | self.rook(occupied))
    }

    #[inline(always)]
    pub fn knight(&self) -> Vector<S> {
        let two_off = (self.origin << 2 | self.origin >> 2) & self.file;
        self.one_off() << 16 | self.one_off() >> 16 | beside(two_off)
    }

    #[inline(always)]
    pub fn king(&self) -> Vector<S> {
        self.one_off() | beside(self.one_off() | self.origin)
    }

    /// The next squares up and down the file.
    #[inline(always)]
    fn one_off(&self) -> Vector<S> {
        (self.origin << 1 | self.origin >> 1) & self.file
    }
}
