//! `Vector` in AVX-512 and in AVX2. The types are private, and values of them exist only inside
//! `run`, after the processor's features were checked. That is what makes each block here sound.

#![expect(unsafe_code, reason = "the vector kernels")]

use std::arch::x86_64::*;
use std::mem::transmute;
use std::ops::{Add, BitAnd, BitOr, BitXor, Not, Shl, Shr, Sub};

use super::{Kernel, LANES, Vector};
use crate::rules::cpu::{self, Tier};

/// Gives the kernel back if the processor has neither.
pub fn run<K: Kernel>(kernel: K) -> Option<K> {
    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
    fn avx2(kernel: impl Kernel) {
        kernel.run::<Avx2>();
    }
    #[target_feature(
        enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vpopcntdq,bmi1,bmi2,lzcnt,popcnt"
    )]
    fn avx512(kernel: impl Kernel) {
        kernel.run::<Avx512>();
    }
    match cpu::tier() {
        Tier::Plain => return Some(kernel),
        // SAFETY: the tier says that the processor has these features.
        Tier::Avx2 => unsafe { avx2(kernel) },
        // SAFETY: likewise.
        Tier::Avx512 => unsafe { avx512(kernel) },
    }
    None
}

#[derive(Clone, Copy)]
struct Avx512(__m512i);

#[derive(Clone, Copy)]
#[repr(C)]
struct Avx2(__m256i, __m256i);

/// Defines an operator for both types, with a vector or a number on its right.
macro_rules! operator {
    ($name:ident, $method:ident, $wide:ident, $narrow:ident) => {
        impl $name for Avx512 {
            type Output = Avx512;

            #[inline(always)]
            fn $method(self, other: Avx512) -> Avx512 {
                // SAFETY: see the top of the file.
                unsafe { Avx512($wide(self.0, other.0)) }
            }
        }

        impl $name for Avx2 {
            type Output = Avx2;

            #[inline(always)]
            fn $method(self, other: Avx2) -> Avx2 {
                // SAFETY: see the top of the file.
                unsafe { Avx2($narrow(self.0, other.0), $narrow(self.1, other.1)) }
            }
        }

        operator!($name, $method, Avx512);
        operator!($name, $method, Avx2);
    };
    ($name:ident, $method:ident, $vector:ident) => {
        impl $name<u64> for $vector {
            type Output = $vector;

            #[inline(always)]
            fn $method(self, number: u64) -> $vector {
                self.$method($vector::splat(number))
            }
        }
    };
}

operator!(BitAnd, bitand, _mm512_and_si512, _mm256_and_si256);
operator!(BitOr, bitor, _mm512_or_si512, _mm256_or_si256);
operator!(BitXor, bitxor, _mm512_xor_si512, _mm256_xor_si256);
operator!(Add, add, _mm512_add_epi64, _mm256_add_epi64);
operator!(Sub, sub, _mm512_sub_epi64, _mm256_sub_epi64);
operator!(Shl, shl, _mm512_sllv_epi64, _mm256_sllv_epi64);
operator!(Shr, shr, _mm512_srlv_epi64, _mm256_srlv_epi64);

/// The part of `Vector` that is alike for both types.
macro_rules! conversions {
    () => {
        #[inline(always)]
        fn splat(number: u64) -> Self {
            Self::load([number; LANES])
        }

        #[inline(always)]
        fn load(lanes: [u64; LANES]) -> Self {
            // SAFETY: both are 64 bytes without padding, and any bits are valid in either.
            unsafe { transmute::<[u64; LANES], Self>(lanes) }
        }

        #[inline(always)]
        fn store(self) -> [u64; LANES] {
            // SAFETY: as in `load`.
            unsafe { transmute::<Self, [u64; LANES]>(self) }
        }
    };
}

/// For each 16 bytes, the order that reverses both of its halves.
const REVERSED: [u64; LANES] = {
    let (low, high) = (0x0001_0203_0405_0607, 0x0809_0A0B_0C0D_0E0F);
    [low, high, low, high, low, high, low, high]
};

impl Not for Avx512 {
    type Output = Avx512;

    #[inline(always)]
    fn not(self) -> Avx512 {
        self ^ !0
    }
}

impl Vector for Avx512 {
    conversions!();

    #[inline(always)]
    fn swap_bytes(self) -> Avx512 {
        // SAFETY: see the top of the file.
        unsafe { Avx512(_mm512_shuffle_epi8(self.0, Avx512::load(REVERSED).0)) }
    }

    #[inline(always)]
    fn count_ones(self) -> Avx512 {
        // SAFETY: see the top of the file.
        unsafe { Avx512(_mm512_popcnt_epi64(self.0)) }
    }

    #[inline(always)]
    fn pick(self, then: Avx512, otherwise: Avx512) -> Avx512 {
        // SAFETY: see the top of the file.
        unsafe {
            Avx512(_mm512_mask_blend_epi64(
                _mm512_test_epi64_mask(self.0, self.0),
                otherwise.0,
                then.0,
            ))
        }
    }
}

impl Not for Avx2 {
    type Output = Avx2;

    #[inline(always)]
    fn not(self) -> Avx2 {
        self ^ !0
    }
}

impl Avx2 {
    /// Looks each byte of `places` up among the 16 bytes around it in `self`.
    #[inline(always)]
    fn shuffle(self, places: Avx2) -> Avx2 {
        // SAFETY: see the top of the file.
        unsafe {
            Avx2(_mm256_shuffle_epi8(self.0, places.0), _mm256_shuffle_epi8(self.1, places.1))
        }
    }
}

impl Vector for Avx2 {
    conversions!();

    #[inline(always)]
    fn swap_bytes(self) -> Avx2 {
        self.shuffle(Avx2::load(REVERSED))
    }

    #[inline(always)]
    fn count_ones(self) -> Avx2 {
        const NIBBLES: u64 = 0x0F0F_0F0F_0F0F_0F0F;
        let (low, high) = (0x0302_0201_0201_0100, 0x0403_0302_0302_0201);
        let ones = Avx2::load([low, high, low, high, low, high, low, high]);
        let bytes = ones.shuffle(self & NIBBLES) + ones.shuffle(self >> 4 & NIBBLES);
        let zero = Avx2::splat(0);
        // SAFETY: see the top of the file.
        unsafe { Avx2(_mm256_sad_epu8(bytes.0, zero.0), _mm256_sad_epu8(bytes.1, zero.1)) }
    }

    #[inline(always)]
    fn pick(self, then: Avx2, otherwise: Avx2) -> Avx2 {
        let zero = Avx2::splat(0);
        // SAFETY: see the top of the file.
        unsafe {
            Avx2(
                _mm256_blendv_epi8(then.0, otherwise.0, _mm256_cmpeq_epi64(self.0, zero.0)),
                _mm256_blendv_epi8(then.1, otherwise.1, _mm256_cmpeq_epi64(self.1, zero.1)),
            )
        }
    }
}
