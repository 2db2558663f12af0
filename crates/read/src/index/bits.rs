//! Numbers and sorted sets as bit streams, lowest bit first. `docs/internals/index-format.md` specifies the codes.

use std::ops::Range;

/// The widest field. It and a partly filled byte fit in 64 bits.
const MAX_WIDTH: u32 = 56;

#[derive(Default)]
pub struct BitWriter {
    bytes: Vec<u8>,
    /// The bits that are not yet in `bytes`, and how many they are: fewer than 8.
    pending: u64,
    pending_len: u32,
}

impl BitWriter {
    /// Writes a number that fits in `width` bits.
    #[inline]
    pub fn fixed(&mut self, number: u64, width: u32) {
        debug_assert!(width <= MAX_WIDTH && number >> width == 0);
        self.pending |= number << self.pending_len;
        self.pending_len += width;
        let whole_bytes = self.pending_len / 8;
        self.bytes.extend_from_slice(&self.pending.to_le_bytes());
        self.bytes.truncate(self.bytes.len() - 8 + whole_bytes as usize);
        self.pending >>= 8 * whole_bytes;
        self.pending_len %= 8;
    }

    /// Writes a number below `bound` in truncated binary: the low numbers take one bit less.
    #[inline]
    pub fn below(&mut self, number: u64, bound: u64) {
        let (width, short_codes) = truncated_binary(bound);
        if number < 1 << width {
            self.fixed(number, width + u32::from(number >= short_codes));
        } else {
            self.fixed((number - (1 << width) + short_codes) | 1 << width, width + 1);
        }
    }

    /// Writes any number in an Exp-Golomb code, which suits numbers of about `order` bits.
    pub fn golomb(&mut self, number: u64, order: u32) {
        let high = (number >> order) + 1;
        let width = high.ilog2();
        self.fixed(1 << width, width + 1);
        self.fixed(high - (1 << width), width);
        self.fixed(number % (1 << order), order);
    }

    /// Writes distinct, rising numbers below `bound`.
    pub fn set(&mut self, numbers: &[u64], bound: u64) {
        self.golomb(numbers.len() as u64, 0);
        self.interpolate(numbers, 0..bound);
    }

    /// Binary interpolative coding: the middle number, and then each half within what is left.
    fn interpolate(&mut self, numbers: &[u64], range: Range<u64>) {
        let half = numbers.len() / 2;
        let Some(&middle) = numbers.get(half) else { return };
        let choices = range.end - range.start - (numbers.len() as u64 - 1);
        let offset = middle - range.start - half as u64;
        let rotated = offset + choices - first_short_code(choices);
        self.below(if rotated >= choices { rotated - choices } else { rotated }, choices);
        self.interpolate(&numbers[..half], range.start..middle);
        self.interpolate(&numbers[half + 1..], middle + 1..range.end);
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.extend((self.pending_len > 0).then_some(self.pending as u8));
        self.bytes
    }
}

/// For `bound` numbers: the width of a short code, and how many numbers have one.
#[inline]
fn truncated_binary(bound: u64) -> (u32, u64) {
    let width = bound.ilog2();
    (width, (2 << width) - bound)
}

/// The middle of a set is likeliest to be in the middle of its range, so the short codes go there.
#[inline]
fn first_short_code(choices: u64) -> u64 {
    choices - (1 << choices.ilog2())
}

/// Each method gives `None` if the bits run out or cannot have been written.
pub struct BitReader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> BitReader<'a> {
        BitReader { bytes, position: 0 }
    }

    #[inline]
    pub fn fixed(&mut self, width: u32) -> Option<u64> {
        if width > MAX_WIDTH || self.position + width as usize > 8 * self.bytes.len() {
            return None;
        }
        let rest = &self.bytes[self.position / 8..];
        let window = rest
            .first_chunk()
            .copied()
            .unwrap_or_else(|| std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0)));
        let bits = u64::from_le_bytes(window) >> (self.position % 8);
        self.position += width as usize;
        Some(bits % (1 << width))
    }

    #[inline]
    pub fn below(&mut self, bound: u64) -> Option<u64> {
        let (width, short_codes) = truncated_binary(Some(bound).filter(|&bound| bound > 0)?);
        let low = self.fixed(width)?;
        let is_high = low >= short_codes && self.fixed(1)? == 1;
        Some(if is_high { low - short_codes + (1 << width) } else { low })
    }

    pub fn golomb(&mut self, order: u32) -> Option<u64> {
        let mut width = 0;
        while self.fixed(1)? == 0 {
            width += 1;
        }
        if width + order > 62 {
            return None;
        }
        let high = self.fixed(width)? + (1 << width) - 1;
        Some(high << order | self.fixed(order)?)
    }

    /// A set of at most `most` numbers below `bound`.
    pub fn set(&mut self, bound: u64, most: u64) -> Option<Vec<u64>> {
        let len = self.golomb(0).filter(|&len| len <= bound.min(most))?;
        let mut numbers = vec![0; len as usize];
        self.interpolate(&mut numbers, 0..bound)?;
        Some(numbers)
    }

    fn interpolate(&mut self, numbers: &mut [u64], range: Range<u64>) -> Option<()> {
        let Some(others) = numbers.len().checked_sub(1) else { return Some(()) };
        let half = numbers.len() / 2;
        let choices = range.end - range.start - others as u64;
        let rotated = self.below(choices)? + first_short_code(choices);
        let offset = if rotated >= choices { rotated - choices } else { rotated };
        let middle = range.start + half as u64 + offset;
        numbers[half] = middle;
        self.interpolate(&mut numbers[..half], range.start..middle)?;
        self.interpolate(&mut numbers[half + 1..], middle + 1..range.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use p16_chess::rules::random::Random;

    #[test]
    fn numbers_and_sets_come_back() {
        let mut random = Random::new(30);
        for _ in 0..2000 {
            let bound = 1 + (random.next() >> (12 + random.below(52)));
            let number = random.next() % bound;
            let order = random.below(20) as u32;
            let mut set: Vec<u64> = (0..random.below(40)).map(|_| random.next() % bound).collect();
            set.sort_unstable();
            set.dedup();
            let mut writer = BitWriter::default();
            writer.below(number, bound);
            writer.golomb(number, order);
            writer.set(&set, bound);
            let bytes = writer.finish();
            let mut reader = BitReader::new(&bytes);
            assert_eq!((reader.below(bound), reader.golomb(order)), (Some(number), Some(number)));
            assert_eq!(reader.set(bound, 40), Some(set));
            assert_eq!(reader.fixed(8), None);
        }
    }

    #[test]
    fn any_bits_give_a_sorted_set_in_range_or_nothing() {
        let mut random = Random::new(31);
        for _ in 0..5000 {
            let bytes: Vec<u8> = (0..random.below(30)).map(|_| random.next() as u8).collect();
            let set = BitReader::new(&bytes).set(1000, 100).unwrap_or_default();
            assert!(set.is_sorted_by(|a, b| a < b) && set.iter().all(|&number| number < 1000));
        }
    }
}
