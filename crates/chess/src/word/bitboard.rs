//! A set of squares in 64 bits. Bit `n` is the square numbered `n`, so each byte is a file:
//! a shift by 1 moves along the file, and a shift by 8 to the next file.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not, Shl, Shr};

use super::Square;

/// A set of squares. Constant tables and vector code, which cannot use its operators, work on `.0`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Bitboard(pub u64);

impl Bitboard {
    pub const EMPTY: Bitboard = Bitboard(0);
    pub const FULL: Bitboard = Bitboard(!0);
    /// Ranks 1 and 8.
    pub const BACK_RANKS: Bitboard = Bitboard(Bitboard::rank(0).0 | Bitboard::rank(7).0);

    /// The squares of a rank, counted from 0.
    #[inline(always)]
    pub const fn rank(rank: u8) -> Bitboard {
        Bitboard(0x0101_0101_0101_0101 << rank)
    }

    /// The squares of a file, counted from 0.
    #[inline(always)]
    pub const fn file(file: u8) -> Bitboard {
        Bitboard(0xFF << (file * 8))
    }

    #[inline(always)]
    pub const fn any(self) -> bool {
        self.0 != 0
    }

    #[inline(always)]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub const fn contains(self, square: Square) -> bool {
        self.0 & square.bit().0 != 0
    }

    #[inline(always)]
    pub const fn intersects(self, other: Bitboard) -> bool {
        self.0 & other.0 != 0
    }

    #[inline(always)]
    pub const fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// How many of its squares have a lower number than `square`.
    #[inline(always)]
    pub const fn count_before(self, square: Square) -> u32 {
        (self.0 & (square.bit().0 - 1)).count_ones()
    }

    /// The lowest square, or a1 if the set is empty.
    #[inline(always)]
    pub const fn first(self) -> Square {
        Square::new(self.0.trailing_zeros() as u8)
    }

    #[inline(always)]
    pub const fn without_first(self) -> Bitboard {
        Bitboard(self.0 & self.0.wrapping_sub(1))
    }

    /// The set as most chess programs number it: a1 is bit 0, h1 bit 7 and a8 bit 56.
    #[inline]
    pub fn by_rank(self) -> u64 {
        // Mirrors the board in its long diagonal: blocks of 4, 2 and 1 squares change places.
        let swaps =
            [(28, 0x0F0F_0F0F_0000_0000), (14, 0x3333_0000_3333_0000), (7, 0x5500_5500_5500_5500)];
        swaps.into_iter().fold(self.0, |bits, (distance, upper): (u32, u64)| {
            let changed = upper & (bits ^ bits << distance);
            bits ^ changed ^ changed >> distance
        })
    }

    /// The squares, lowest first.
    #[inline]
    pub fn squares(mut self) -> impl Iterator<Item = Square> {
        std::iter::from_fn(move || {
            let square = self.any().then(|| self.first());
            self = self.without_first();
            square
        })
    }
}

macro_rules! set_operator {
    ($name:ident, $method:ident, $assign_name:ident, $assign_method:ident) => {
        impl $name for Bitboard {
            type Output = Bitboard;

            #[inline(always)]
            fn $method(self, other: Bitboard) -> Bitboard {
                Bitboard(self.0.$method(other.0))
            }
        }

        impl $assign_name for Bitboard {
            #[inline(always)]
            fn $assign_method(&mut self, other: Bitboard) {
                self.0.$assign_method(other.0);
            }
        }
    };
}

set_operator!(BitAnd, bitand, BitAndAssign, bitand_assign);
set_operator!(BitOr, bitor, BitOrAssign, bitor_assign);
set_operator!(BitXor, bitxor, BitXorAssign, bitxor_assign);

impl Not for Bitboard {
    type Output = Bitboard;

    #[inline(always)]
    fn not(self) -> Bitboard {
        Bitboard(!self.0)
    }
}

impl Shl<u32> for Bitboard {
    type Output = Bitboard;

    #[inline(always)]
    fn shl(self, bits: u32) -> Bitboard {
        Bitboard(self.0 << bits)
    }
}

impl Shr<u32> for Bitboard {
    type Output = Bitboard;

    #[inline(always)]
    fn shr(self, bits: u32) -> Bitboard {
        Bitboard(self.0 >> bits)
    }
}
