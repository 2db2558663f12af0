//! Numbers a network's inputs, rows and biases by what they stand for.

use crate::rules::lanes::{LANES, Vector};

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

    /// `at`, in each lane.
    #[inline(always)]
    pub fn in_lanes<V: Vector>(self, indices: [V; N]) -> [u64; LANES] {
        let mut place = V::splat(0);
        for (index, size) in indices.into_iter().zip(self.sizes) {
            // The size is a constant, so this becomes a few shifts and sums.
            let mut product = index;
            for bit in 0..9 {
                product = if size >> bit & 1 == 1 { product + (place << bit) } else { product };
            }
            place = product;
        }
        (place + self.start as u64).store()
    }
}

/// How many of the bounds a number has reached.
#[inline(always)]
pub fn bucket<T: Copy + Ord, const N: usize>(number: T, bounds: [T; N]) -> usize {
    bounds.iter().filter(|&&bound| number >= bound).count()
}
