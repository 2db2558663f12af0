//! The hidden layer times each node's row: the network's inner loop, in a form for each tier.

use super::{Aligned, BIT, HIDDEN_STEP, INPUT_UNIT, ROW_UNIT};
use p16_chess::rules::cpu::{self, Tier};

/// A product is shifted right by this to make it a value.
const SHIFT: i32 = (INPUT_UNIT / HIDDEN_STEP * ROW_UNIT / BIT).ilog2() as i32;

/// Adds to each value the product of its row and the hidden layer, none of which is above 127.
/// `H` is a multiple of 64, and there is a multiple of four of `rows` and of `values`.
#[inline(always)]
pub fn add_products<const H: usize>(
    hidden: &Aligned<[u8; H]>,
    table: &[[u8; H]],
    rows: &[u16],
    values: &mut [i32],
) {
    match cpu::tier() {
        #[cfg(target_arch = "x86_64")]
        Tier::Avx512(simd, _) => x86::avx512(simd, &hidden.0, table, rows, values),
        #[cfg(target_arch = "x86_64")]
        Tier::Avx2(simd) => x86::avx2(simd, &hidden.0, table, rows, values),
        #[cfg(target_arch = "aarch64")]
        Tier::Neon(simd) => arm::neon(simd, &hidden.0, table, rows, values),
        Tier::Plain(_) => {
            for (value, &row) in values.iter_mut().zip(rows) {
                let terms = hidden.0.iter().zip(&table[usize::from(row)]);
                *value += terms
                    .map(|(&unit, &weight)| i32::from(unit) * i32::from(weight as i8))
                    .sum::<i32>()
                    >> SHIFT;
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use fearless_simd::prelude::*;
    use fearless_simd::{i32x4, kernel, u8x32, u8x64};

    use super::SHIFT;

    /// The sum of each of four vectors, as a value.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn sum_each([a, b, c, d]: [__m256i; 4]) -> __m128i {
        let halves = _mm256_hadd_epi32(_mm256_hadd_epi32(a, b), _mm256_hadd_epi32(c, d));
        let (low, high) = (_mm256_castsi256_si128(halves), _mm256_extracti128_si256::<1>(halves));
        _mm_srai_epi32::<SHIFT>(_mm_add_epi32(low, high))
    }

    kernel!(
        pub fn avx2<const H: usize>(
            simd: Avx2,
            hidden: &[u8; H],
            table: &[[u8; H]],
            rows: &[u16],
            values: &mut [i32],
        ) {
            let load = |bytes: &[u8; 32]| __m256i::from(u8x32::simd_from(simd, *bytes));
            for (rows, values) in rows.as_chunks::<4>().0.iter().zip(values.as_chunks_mut().0) {
                let mut sums = [_mm256_setzero_si256(); 4];
                for (sum, &row) in sums.iter_mut().zip(rows) {
                    let weights = table[usize::from(row)].as_chunks().0;
                    for (units, weights) in hidden.as_chunks().0.iter().zip(weights) {
                        // No pair of products can saturate, since no unit is above 127.
                        let pairs = _mm256_maddubs_epi16(load(units), load(weights));
                        let fours = _mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
                        *sum = _mm256_add_epi32(*sum, fours);
                    }
                }
                let sums = i32x4::simd_from(simd, sum_each(sums));
                *values = (i32x4::simd_from(simd, *values) + sums).into();
            }
        }
    );

    kernel!(
        pub fn avx512<const H: usize>(
            simd: Avx512,
            hidden: &[u8; H],
            table: &[[u8; H]],
            rows: &[u16],
            values: &mut [i32],
        ) {
            let load = |bytes: &[u8; 64]| __m512i::from(u8x64::simd_from(simd, *bytes));
            for (rows, values) in rows.as_chunks::<4>().0.iter().zip(values.as_chunks_mut().0) {
                let mut sums = [_mm256_setzero_si256(); 4];
                for (sum, &row) in sums.iter_mut().zip(rows) {
                    let weights = table[usize::from(row)].as_chunks().0;
                    let mut wide = _mm512_setzero_si512();
                    for (units, weights) in hidden.as_chunks().0.iter().zip(weights) {
                        wide = _mm512_dpbusd_epi32(wide, load(units), load(weights));
                    }
                    let high = _mm512_extracti64x4_epi64::<1>(wide);
                    *sum = _mm256_add_epi32(_mm512_castsi512_si256(wide), high);
                }
                let sums = i32x4::simd_from(simd, sum_each(sums));
                *values = (i32x4::simd_from(simd, *values) + sums).into();
            }
        }
    );
}

#[cfg(target_arch = "aarch64")]
mod arm {
    use std::arch::aarch64::*;

    use fearless_simd::prelude::*;
    use fearless_simd::{kernel, u8x16};

    use super::SHIFT;

    kernel!(
        pub fn neon<const H: usize>(
            simd: Neon,
            hidden: &[u8; H],
            table: &[[u8; H]],
            rows: &[u16],
            values: &mut [i32],
        ) {
            let load =
                |bytes: &[u8; 16]| vreinterpretq_s8_u8(u8x16::simd_from(simd, *bytes).into());
            for (value, &row) in values.iter_mut().zip(rows) {
                let weights = table[usize::from(row)].as_chunks().0;
                let mut sums = vdupq_n_s32(0);
                for (units, weights) in hidden.as_chunks().0.iter().zip(weights) {
                    let (units, weights) = (load(units), load(weights));
                    // No unit is above 127, so it is a signed byte too, and two products fit in
                    // 16 bits.
                    let low = vmull_s8(vget_low_s8(units), vget_low_s8(weights));
                    sums = vpadalq_s16(sums, vmlal_high_s8(low, units, weights));
                }
                *value += vaddvq_s32(sums) >> SHIFT;
            }
        }
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use p16_chess::rules::cpu::on_every_tier;
    use p16_chess::rules::random::Random;

    #[test]
    fn vector_code_gives_what_plain_code_does_even_at_the_extremes() {
        let mut random = Random::new(10);
        let mut table = vec![[0x80; 128], [0x7F; 128]];
        table.extend((0..6).map(|_| std::array::from_fn(|_| random.next() as u8)));
        let products = |hidden| {
            on_every_tier(|| {
                let mut values = [3; 8];
                add_products(&Aligned(hidden), &table, &[0, 1, 2, 3, 4, 5, 6, 7], &mut values);
                values
            })
        };
        assert_eq!(products([127; 128])[0], 3 - ((128 * 127 * 128) >> SHIFT));
        products(std::array::from_fn(|_| random.below(128) as u8));
    }
}
