//! The hidden layer times each node's row: the network's inner loop, in three forms.

use super::{Aligned, BIT, HIDDEN_STEP, INPUT_UNIT, ROW_UNIT};
use crate::rules::cpu::{self, Tier};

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
        #[expect(unsafe_code, reason = "the vector kernels")]
        // SAFETY: the tier says that the processor has the features.
        Tier::Avx512 => unsafe { x86::avx512(&hidden.0, table, rows, values) },
        #[cfg(target_arch = "x86_64")]
        #[expect(unsafe_code, reason = "the vector kernels")]
        // SAFETY: likewise.
        Tier::Avx2 => unsafe { x86::avx2(&hidden.0, table, rows, values) },
        _ => {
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
#[expect(unsafe_code, reason = "the vector kernels")]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::SHIFT;

    /// Adds the sum of each of four vectors to a value.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn add_sums([a, b, c, d]: [__m256i; 4], values: &mut [i32; 4]) {
        let halves = _mm256_hadd_epi32(_mm256_hadd_epi32(a, b), _mm256_hadd_epi32(c, d));
        let sums =
            _mm_add_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256::<1>(halves));
        // SAFETY: both types are 16 bytes, and any bits are valid in either.
        let sums = unsafe { transmute::<__m128i, [i32; 4]>(_mm_srai_epi32::<SHIFT>(sums)) };
        values.iter_mut().zip(sums).for_each(|(value, sum)| *value += sum);
    }

    #[target_feature(enable = "avx2")]
    pub fn avx2<const H: usize>(
        hidden: &[u8; H],
        table: &[[u8; H]],
        rows: &[u16],
        values: &mut [i32],
    ) {
        // SAFETY: both types are 32 bytes, and any bits are valid in either.
        let load = |bytes: &[u8; 32]| unsafe { transmute::<[u8; 32], __m256i>(*bytes) };
        for (rows, values) in rows.as_chunks::<4>().0.iter().zip(values.as_chunks_mut().0) {
            let mut sums = [_mm256_setzero_si256(); 4];
            for (sum, &row) in sums.iter_mut().zip(rows) {
                for (units, weights) in
                    hidden.as_chunks().0.iter().zip(table[usize::from(row)].as_chunks().0)
                {
                    // No pair of products can saturate, since no unit is above 127.
                    let pairs = _mm256_maddubs_epi16(load(units), load(weights));
                    *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
                }
            }
            add_sums(sums, values);
        }
    }

    #[target_feature(enable = "avx512f,avx512vnni")]
    pub fn avx512<const H: usize>(
        hidden: &[u8; H],
        table: &[[u8; H]],
        rows: &[u16],
        values: &mut [i32],
    ) {
        // SAFETY: both types are 64 bytes, and any bits are valid in either.
        let load = |bytes: &[u8; 64]| unsafe { transmute::<[u8; 64], __m512i>(*bytes) };
        for (rows, values) in rows.as_chunks::<4>().0.iter().zip(values.as_chunks_mut().0) {
            let mut sums = [_mm256_setzero_si256(); 4];
            for (sum, &row) in sums.iter_mut().zip(rows) {
                let mut wide = _mm512_setzero_si512();
                for (units, weights) in
                    hidden.as_chunks().0.iter().zip(table[usize::from(row)].as_chunks().0)
                {
                    wide = _mm512_dpbusd_epi32(wide, load(units), load(weights));
                }
                *sum = _mm256_add_epi32(
                    _mm512_castsi512_si256(wide),
                    _mm512_extracti64x4_epi64::<1>(wide),
                );
            }
            add_sums(sums, values);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::cpu::tests::on_every_tier;
    use crate::rules::random::Random;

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
