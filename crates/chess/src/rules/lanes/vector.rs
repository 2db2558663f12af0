//! As many 64-bit numbers as a register holds, and what can be done to all of them at once.

use std::ops::{Add, BitAnd, BitOr, BitXor, Not, Shl, Shr, Sub};

use fearless_simd::prelude::*;

/// Sums wrap. A lane that is shifted by 64 or more may hold anything. As a condition, a lane is
/// true if it is not 0.
#[derive(Clone, Copy)]
pub struct Vector<S: Simd>(S::u64s);

/// A vector, or a number that stands for itself in every lane.
pub trait Operand<S: Simd> {
    fn in_lanes(self, simd: S) -> Vector<S>;
}

impl<S: Simd> Operand<S> for Vector<S> {
    #[inline(always)]
    fn in_lanes(self, _: S) -> Vector<S> {
        self
    }
}

impl<S: Simd> Operand<S> for u64 {
    #[inline(always)]
    fn in_lanes(self, simd: S) -> Vector<S> {
        Vector::splat(simd, self)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl<S: Simd, O: Operand<S>> $name<O> for Vector<S> {
            type Output = Vector<S>;

            #[inline(always)]
            fn $method(self, other: O) -> Vector<S> {
                Vector(self.0.$method(other.in_lanes(self.simd()).0))
            }
        }
    )*};
}

operators!(BitAnd bitand, BitOr bitor, BitXor bitxor, Add add, Sub sub, Shl shl, Shr shr);

impl<S: Simd> Not for Vector<S> {
    type Output = Vector<S>;

    #[inline(always)]
    fn not(self) -> Vector<S> {
        Vector(!self.0)
    }
}

impl<S: Simd> Vector<S> {
    /// The number of lanes: 8 in AVX-512, 4 in AVX2 and 2 in NEON.
    pub const WIDTH: usize = S::u64s::LEN;

    #[inline(always)]
    pub fn splat(simd: S, number: u64) -> Vector<S> {
        Vector(S::u64s::splat(simd, number))
    }

    /// The first `WIDTH` of some numbers.
    #[inline(always)]
    pub fn load(simd: S, numbers: &[u64]) -> Vector<S> {
        Vector(S::u64s::from_slice(simd, &numbers[..Self::WIDTH]))
    }

    #[inline(always)]
    pub fn store(self, numbers: &mut [u64]) {
        self.0.store_slice(&mut numbers[..Self::WIDTH]);
    }

    #[inline(always)]
    pub fn from_fn(simd: S, lane: impl FnMut(usize) -> u64) -> Vector<S> {
        Vector(S::u64s::from_fn(simd, lane))
    }

    #[inline(always)]
    pub fn lane(self, lane: usize) -> u64 {
        self.0[lane % Self::WIDTH]
    }

    /// The instructions that it is worked on with.
    #[inline(always)]
    pub fn simd(self) -> S {
        self.0.token()
    }

    /// `number` shifted left by each lane.
    #[inline(always)]
    pub fn shifts_left(self, number: u64) -> Vector<S> {
        Vector::splat(self.simd(), number) << self
    }

    /// The byte of `table` that each lane, from 0 to 7, numbers.
    #[inline(always)]
    pub fn look_up(self, table: [u8; 8]) -> Vector<S> {
        Vector::splat(self.simd(), u64::from_le_bytes(table)) >> (self << 3) & 255
    }

    /// The difference of two numbers below 256, or 0 if `other` is the larger.
    #[inline(always)]
    pub fn saturating_sub(self, other: Vector<S>) -> Vector<S> {
        Vector(self.0.bitcast::<S::u8s>().saturating_sub(other.0.bitcast::<S::u8s>()).bitcast())
    }

    #[inline(always)]
    pub fn swap_bytes(self) -> Vector<S> {
        Vector(self.0.swap_bytes())
    }

    #[inline(always)]
    pub fn count_ones(self) -> Vector<S> {
        Vector(self.0.count_ones())
    }

    /// Whether any lane is true.
    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.simd_eq(0).any_false()
    }

    /// `then` in the lanes that are true, and `otherwise` in the rest.
    #[inline(always)]
    pub fn pick(self, then: impl Operand<S>, otherwise: impl Operand<S>) -> Vector<S> {
        let simd = self.simd();
        Vector(self.0.simd_eq(0).select(otherwise.in_lanes(simd).0, then.in_lanes(simd).0))
    }

    /// `then` in the lanes that are true, and 0 in the rest.
    #[inline(always)]
    pub fn then(self, then: impl Operand<S>) -> Vector<S> {
        self.pick(then, 0)
    }

    /// 0 in the lanes that are true, and `otherwise` in the rest.
    #[inline(always)]
    pub fn or_else(self, otherwise: impl Operand<S>) -> Vector<S> {
        self.pick(0, otherwise)
    }
}
