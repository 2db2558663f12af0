//! A scale that is exact for small numbers and coarser for large ones. It turns times and
//! evaluations into a network's inputs and symbols.

/// A number on a scale with `steps` steps to each doubling, a power of two, up to `last`.
#[inline]
pub fn scale(number: i64, steps: u32, last: usize) -> usize {
    let number = number.clamp(0, 1 << 30) as u32;
    let shift = (number | steps).ilog2() - steps.ilog2();
    ((shift * steps + (number >> shift)) as usize).min(last)
}

/// The numbers at one step of that scale: the first, and how many.
#[inline]
pub fn span(step: usize, steps: u32) -> (i64, u64) {
    let shift = (step as u32 / steps).saturating_sub(1);
    (i64::from(step as u32 - shift * steps) << shift, 1 << shift)
}

/// The same scale on both sides of 0, which is at `last`.
#[inline]
pub fn signed_scale(number: i64, steps: u32, last: usize) -> usize {
    let step = scale(number.abs(), steps, last);
    if number < 0 { last - step } else { last + step }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_number_lies_in_the_span_of_its_step() {
        for (number, steps) in
            (0..5000).flat_map(|number| [1, 2, 4, 8].map(|steps| (number, steps)))
        {
            let (first, count) = span(scale(number, steps, usize::MAX), steps);
            assert!((first..first + count as i64).contains(&number), "{number} by {steps}");
        }
    }
}
