//! `Vector` in plain arithmetic, for processors that have nothing better.

use std::array::from_fn;
use std::ops::{Add, BitAnd, BitOr, BitXor, Not, Shl, Shr, Sub};

use super::{LANES, Vector};

#[derive(Clone, Copy)]
pub struct Plain([u64; LANES]);

/// Defines an operator, with a vector or a number on its right.
macro_rules! operator {
    ($name:ident, $method:ident, $lane:expr) => {
        impl $name for Plain {
            type Output = Plain;

            #[inline(always)]
            fn $method(self, other: Plain) -> Plain {
                Plain(from_fn(|lane| $lane(self.0[lane], other.0[lane])))
            }
        }

        impl $name<u64> for Plain {
            type Output = Plain;

            #[inline(always)]
            fn $method(self, number: u64) -> Plain {
                self.$method(Plain::splat(number))
            }
        }
    };
}

operator!(BitAnd, bitand, u64::bitand);
operator!(BitOr, bitor, u64::bitor);
operator!(BitXor, bitxor, u64::bitxor);
operator!(Add, add, u64::wrapping_add);
operator!(Sub, sub, u64::wrapping_sub);
operator!(Shl, shl, |number: u64, by: u64| number.unbounded_shl(by.min(64) as u32));
operator!(Shr, shr, |number: u64, by: u64| number.unbounded_shr(by.min(64) as u32));

impl Not for Plain {
    type Output = Plain;

    #[inline(always)]
    fn not(self) -> Plain {
        self ^ !0
    }
}

impl Vector for Plain {
    #[inline(always)]
    fn splat(number: u64) -> Plain {
        Plain([number; LANES])
    }

    #[inline(always)]
    fn load(lanes: [u64; LANES]) -> Plain {
        Plain(lanes)
    }

    #[inline(always)]
    fn store(self) -> [u64; LANES] {
        self.0
    }

    #[inline(always)]
    fn swap_bytes(self) -> Plain {
        Plain(self.0.map(u64::swap_bytes))
    }

    #[inline(always)]
    fn count_ones(self) -> Plain {
        Plain(self.0.map(|number| number.count_ones().into()))
    }

    #[inline(always)]
    fn pick(self, then: Plain, otherwise: Plain) -> Plain {
        Plain(from_fn(|lane| if self.0[lane] != 0 { then.0[lane] } else { otherwise.0[lane] }))
    }
}
