//! The range coder. Both of its ends are one trait, so that a model is written once and cannot
//! differ between packing and unpacking. It is our own because streams here are a few hundred
//! bytes long, where the crates' word-sized endings would cost more than some columns.

/// One end of a stream. An encoder writes the value that it is given. A decoder ignores that
/// value. Both return the value that is in the stream.
pub trait Coder {
    const DECODES: bool;

    /// Codes one symbol. The range is cut into `total` equal parts, at most 2 to the 32. `find`
    /// gets the part that the stream points to, or `None` when encoding. It returns the symbol, the
    /// number of parts before it, and the number of its own.
    fn narrow<T>(&mut self, total: u64, find: impl FnOnce(Option<u64>) -> (T, u64, u64)) -> T;

    /// `chance` is that of `true`, from 1 to 65,535 in 65,536.
    #[inline(always)]
    fn bit(&mut self, chance: u16, bit: bool) -> bool {
        let chance = u64::from(chance);
        self.narrow(
            1 << 16,
            #[inline(always)]
            |point| match point.map_or(bit, |point| point < chance) {
                true => (true, 0, chance),
                false => (false, chance, (1 << 16) - chance),
            },
        )
    }

    /// One of `count` equally likely numbers.
    #[inline]
    fn uniform(&mut self, count: u64, number: u64) -> u64 {
        self.narrow(count, |point| (point.unwrap_or(number), point.unwrap_or(number), 1))
    }

    /// The low `count` bits of a number, as they are.
    fn raw(&mut self, count: u32, number: u64) -> u64 {
        let high = if count > 32 {
            self.uniform(1 << (count - 32), number >> 32 & ((1 << (count - 32)) - 1))
        } else {
            0
        };
        high << 32 | self.uniform(1 << count.min(32), number & ((1 << count.min(32)) - 1))
    }

    /// A place in a list of weights, none of them 0, whose sum is `total`.
    #[inline(always)]
    fn choice(&mut self, weights: &[u32], total: u32, place: usize) -> usize {
        self.narrow(
            total.into(),
            #[inline(always)]
            |point| {
                let mut place = if point.is_some() { 0 } else { place };
                let mut before = 0;
                match point {
                    None => before = weights[..place].iter().sum(),
                    Some(point) => {
                        while u64::from(before + weights[place]) <= point {
                            before += weights[place];
                            place += 1;
                        }
                    }
                }
                (place, before.into(), weights[place].into())
            },
        )
    }
}

/// The range is kept at or above this, and below 256 times this.
const MIN_RANGE: u64 = 1 << 48;
const FULL_RANGE: u64 = 1 << 56;

pub struct RangeEncoder {
    bytes: Vec<u8>,
    low: u64,
    range: u64,
}

impl Default for RangeEncoder {
    fn default() -> RangeEncoder {
        RangeEncoder { bytes: Vec::new(), low: 0, range: FULL_RANGE }
    }
}

impl RangeEncoder {
    #[inline(always)]
    fn shift(&mut self) {
        // A carry runs back through the bytes that are written already.
        if self.low >= FULL_RANGE {
            for byte in self.bytes.iter_mut().rev() {
                *byte = byte.wrapping_add(1);
                if *byte != 0 {
                    break;
                }
            }
        }
        self.bytes.push((self.low >> 48) as u8);
        self.low = (self.low % MIN_RANGE) << 8;
    }

    /// The shortest stream that decodes alike, given that a decoder reads zeros past its end.
    pub fn finish(mut self) -> Vec<u8> {
        self.low = self.low.next_multiple_of(MIN_RANGE);
        self.shift();
        while self.bytes.pop_if(|byte| *byte == 0).is_some() {}
        self.bytes
    }
}

impl Coder for RangeEncoder {
    const DECODES: bool = false;

    #[inline(always)]
    fn narrow<T>(&mut self, total: u64, find: impl FnOnce(Option<u64>) -> (T, u64, u64)) -> T {
        let (symbol, before, parts) = find(None);
        let unit = self.range / total;
        self.low += unit * before;
        self.range = unit * parts;
        while self.range < MIN_RANGE {
            self.shift();
            self.range <<= 8;
        }
        symbol
    }
}

/// Any bytes decode to some symbols. Checksums tell whether they are the right ones.
pub struct RangeDecoder<'a> {
    rest: &'a [u8],
    /// How far the stream's number is above the low end of the range.
    offset: u64,
    range: u64,
}

impl<'a> RangeDecoder<'a> {
    pub fn new(bytes: &'a [u8]) -> RangeDecoder<'a> {
        let mut decoder = RangeDecoder { rest: bytes, offset: 0, range: 1 };
        while decoder.range < FULL_RANGE {
            decoder.shift();
        }
        decoder
    }

    #[inline(always)]
    fn shift(&mut self) {
        self.offset =
            self.offset << 8 | u64::from(self.rest.split_off_first().copied().unwrap_or(0));
        self.range <<= 8;
    }
}

impl Coder for RangeDecoder<'_> {
    const DECODES: bool = true;

    #[inline(always)]
    fn narrow<T>(&mut self, total: u64, find: impl FnOnce(Option<u64>) -> (T, u64, u64)) -> T {
        let unit = self.range / total;
        let (symbol, before, parts) = find(Some((self.offset / unit).min(total - 1)));
        self.offset -= unit * before;
        self.range = unit * parts;
        while self.range < MIN_RANGE {
            self.shift();
        }
        symbol
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use p16_chess::rules::random::Random;

    fn run(coder: &mut impl Coder, seed: u64, mask: u64) -> Vec<u64> {
        let mut random = Random::new(seed);
        let step = |_| match random.below(3) {
            0 => coder
                .bit([1, 9, 30_000, 65_535][random.below(4)], random.next() & mask & 1 == 1)
                .into(),
            1 => coder.raw(random.below(65) as u32, random.next() & mask),
            _ => coder.choice(&[1, 1 << 24, 7], (1 << 24) + 8, random.below(3) & mask as usize)
                as u64,
        };
        (0..seed % 200).map(step).collect()
    }

    #[test]
    fn any_symbols_come_back() {
        for seed in 0..2000 {
            let mut encoder = RangeEncoder::default();
            let written = run(&mut encoder, seed, !0);
            assert_eq!(run(&mut RangeDecoder::new(&encoder.finish()), seed, 0), written);
        }
    }
}
