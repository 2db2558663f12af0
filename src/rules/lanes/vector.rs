//! Eight 64-bit numbers, and what can be done to all of them at once.

use std::ops::{Add, BitAnd, BitOr, BitXor, Not, Shl, Shr, Sub};

use super::LANES;

/// Sums wrap, and a shift by 64 or more gives 0. As a condition, a lane is true if it is not 0.
pub trait Vector:
    Copy
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Shl<Output = Self>
    + Shr<Output = Self>
    + BitAnd<u64, Output = Self>
    + BitOr<u64, Output = Self>
    + BitXor<u64, Output = Self>
    + Add<u64, Output = Self>
    + Sub<u64, Output = Self>
    + Shl<u64, Output = Self>
    + Shr<u64, Output = Self>
{
    fn splat(number: u64) -> Self;
    fn load(lanes: [u64; LANES]) -> Self;
    fn store(self) -> [u64; LANES];
    fn swap_bytes(self) -> Self;
    fn count_ones(self) -> Self;

    /// `then` in the lanes that are true, and `otherwise` in the rest.
    fn pick(self, then: Self, otherwise: Self) -> Self;

    /// `then` in the lanes that are true, and 0 in the rest.
    #[inline(always)]
    fn then(self, then: Self) -> Self {
        self.pick(then, Self::splat(0))
    }

    /// 0 in the lanes that are true, and `otherwise` in the rest.
    #[inline(always)]
    fn or_else(self, otherwise: Self) -> Self {
        self.pick(Self::splat(0), otherwise)
    }
}
