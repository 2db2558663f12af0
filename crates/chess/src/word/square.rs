//! A square in the words' numbering, `file * 8 + rank`: a1 is 0, a2 is 1 and b1 is 8.

use std::fmt;

use super::{Bitboard, Color};

/// A square of the board.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square(u8);

impl Square {
    /// The square numbered by the low six bits.
    #[inline]
    pub const fn new(index: u8) -> Square {
        Square(index & 63)
    }

    #[inline]
    pub const fn at(file: u8, rank: u8) -> Square {
        Square((file & 7) << 3 | rank & 7)
    }

    #[inline]
    pub const fn index(self) -> usize {
        // The mask lets the compiler drop bounds checks.
        (self.0 & 63) as usize
    }

    /// The set of just this square.
    #[inline]
    pub const fn bit(self) -> Bitboard {
        Bitboard(1 << self.index())
    }

    #[inline]
    pub const fn file(self) -> u8 {
        self.0 >> 3
    }

    #[inline]
    pub const fn rank(self) -> u8 {
        self.0 & 7
    }

    /// The square as `side` sees it, with its own back rank as rank 1.
    #[inline]
    pub const fn seen_by(self, side: Color) -> Square {
        Square(self.0 ^ (side as u8 * 7))
    }

    #[inline]
    pub const fn name(self) -> [u8; 2] {
        [b'a' + self.file(), b'1' + self.rank()]
    }

    #[inline]
    pub fn from_name(file: u8, rank: u8) -> Option<Square> {
        let (file, rank) = (file.wrapping_sub(b'a'), rank.wrapping_sub(b'1'));
        (file | rank < 8).then(|| Square::at(file, rank))
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [file, rank] = self.name();
        write!(f, "{}{}", char::from(file), char::from(rank))
    }
}

impl fmt::Debug for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
