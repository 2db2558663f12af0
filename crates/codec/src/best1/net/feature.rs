//! Numbers a network's inputs, rows and biases by what they stand for.

use fearless_simd::prelude::*;
use fearless_simd::{i16x16, u16x16};

use super::BATCH;

/// Gives a feature its place after the features before it, with one entry for each combination
/// of its indices.
#[derive(Clone, Copy)]
pub struct Feature<const N: usize> {
    start: usize,
    sizes: [usize; N],
}

impl Feature<1> {
    pub const NONE: Feature<1> = Feature { start: 0, sizes: [0] };
}

impl<const N: usize> Feature<N> {
    /// The feature that comes next in the file, given how many values each of its indices has.
    pub const fn then<const M: usize>(self, sizes: [usize; M]) -> Feature<M> {
        Feature { start: self.end(), sizes }
    }

    pub const fn end(self) -> usize {
        let mut len = 1;
        let mut index = 0;
        while index < N {
            len *= self.sizes[index];
            index += 1;
        }
        self.start + len
    }

    /// The number of the entry with these indices.
    #[inline(always)]
    pub fn at(self, indices: [usize; N]) -> usize {
        let mut place = 0;
        for (index, size) in indices.into_iter().zip(self.sizes) {
            debug_assert!(index < size, "{indices:?} is outside {:?}", self.sizes);
            place = place * size + index;
        }
        self.start + place
    }

    /// `at`, in each lane. The entries must have numbers that fit in 16 bits.
    #[inline(always)]
    pub fn in_lanes<S: Simd>(self, indices: [i16x16<S>; N]) -> [u16; BATCH] {
        let mut place = indices[0];
        for (index, size) in indices.into_iter().zip(self.sizes).skip(1) {
            place = place * size as i16 + index;
        }
        (place + self.start as i16).bitcast::<u16x16<S>>().into()
    }
}

/// How many of the bounds a number has reached.
#[inline(always)]
pub fn bucket<T: Copy + Ord, const N: usize>(number: T, bounds: [T; N]) -> usize {
    bounds.iter().filter(|&&bound| number >= bound).count()
}
