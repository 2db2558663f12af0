//! SWAR (SIMD within a register): eight bytes of text are read as one little-endian number. Short
//! texts are then found, compared and copied without a loop, whose exit would be mispredicted.

use std::ops::Range;

/// Multiplying a byte by this repeats it eight times.
pub const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

/// Up to eight bytes of text. The first is the lowest byte of `letters`.
#[derive(Clone, Copy)]
pub struct ShortText {
    pub letters: u64,
    pub len: usize,
}

impl ShortText {
    pub const EMPTY: ShortText = ShortText::new(b"");

    pub const fn new(text: &[u8]) -> ShortText {
        ShortText { letters: 0, len: 0 }.then(text)
    }

    pub const fn then(mut self, mut text: &[u8]) -> ShortText {
        while let [letter, rest @ ..] = text {
            self.letters |= (*letter as u64) << (self.len * 8);
            self.len = self.len + 1;
            text = rest;
        }
        self
    }

    /// A number below 10,000, with at least `width` digits, from 1 to 4.
    #[inline(always)]
    pub const fn number(number: u32, width: usize) -> ShortText {
        // Two pairs of digits in 16 bits each. For those, `* 103 >> 10` divides by ten.
        let pairs = (number / 100) | ((number % 100) << 16);
        let tens = (pairs * 103) >> 10 & 0x000F_000F;
        let digits = tens | (pairs - 10 * tens) << 8;
        let zeros = (digits | 1 << (8 * (4 - width))).trailing_zeros() as usize / 8;
        ShortText { letters: (digits | 0x3030_3030) as u64 >> (8 * zeros), len: 4 - zeros }
    }

    /// The same from a table, for a number below 1,000.
    #[inline(always)]
    pub fn small_number(number: u64) -> Option<ShortText> {
        /// The letters, and their number in the top byte.
        static TEXTS: [u32; 1000] = {
            let mut texts = [0; 1000];
            let mut number = 0;
            while number < texts.len() {
                let text = ShortText::number(number as u32, 1);
                texts[number] = text.letters as u32 | (text.len as u32) << 24;
                number += 1;
            }
            texts
        };
        let text = *TEXTS.get(usize::try_from(number).ok()?)?;
        Some(ShortText { letters: (text & 0xFF_FFFF).into(), len: (text >> 24 & 3) as usize })
    }

    /// Both texts, which must fit.
    #[inline(always)]
    pub fn join(self, next: ShortText) -> ShortText {
        ShortText {
            letters: self.letters | next.letters << (8 * self.len),
            len: self.len + next.len,
        }
    }

    /// Whether the eight bytes of `text` start with this text, which must not be empty.
    #[inline(always)]
    pub fn starts(self, text: u64) -> bool {
        (text ^ self.letters).wrapping_shl(64 - 8 * self.len as u32) == 0
    }

    /// Whether it is `text[place]`.
    #[inline(always)]
    pub fn is_at(self, text: &[u8], place: Range<usize>) -> bool {
        self.len == place.len() && (self.len == 0 || self.starts(load(text, place.start)))
    }

    #[inline(always)]
    pub fn write(self, out: &mut Vec<u8>) {
        let len = out.len() + self.len;
        out.extend_from_slice(&self.letters.to_le_bytes());
        out.truncate(len);
    }
}

/// The eight bytes at `at`, with zeros for any past the end.
#[inline(always)]
pub fn load(text: &[u8], at: usize) -> u64 {
    #[cold]
    fn near_end(text: &[u8], at: usize) -> u64 {
        first(text.get(at..).unwrap_or_default())
    }
    match text.get(at..at + 8).and_then(|bytes| bytes.try_into().ok()) {
        Some(bytes) => u64::from_le_bytes(bytes),
        None => near_end(text, at),
    }
}

/// `load` at 0, for a text that may well be short.
#[inline(always)]
pub fn first(text: &[u8]) -> u64 {
    let len = text.len();
    if let Some(&bytes) = text.first_chunk() {
        u64::from_le_bytes(bytes)
    } else if let (Some(&low), Some(&high)) = (text.first_chunk(), text.last_chunk()) {
        u64::from(u32::from_le_bytes(low)) | u64::from(u32::from_le_bytes(high)) << (8 * (len - 4))
    } else if len > 0 {
        [0, len / 2, len - 1].into_iter().fold(0, |all, at| all | u64::from(text[at]) << (8 * at))
    } else {
        0
    }
}

/// Sets the top bit of the first byte that is below `bound`. Later bytes' bits mean nothing.
#[inline(always)]
pub fn below(text: u64, bound: u8) -> u64 {
    text.wrapping_sub(EACH_BYTE * u64::from(bound)) & !text & EACH_BYTE << 7
}

/// Likewise for the first byte that is `byte`.
#[inline(always)]
pub fn equal(text: u64, byte: u8) -> u64 {
    below(text ^ (EACH_BYTE * u64::from(byte)), 1)
}

/// The index of the first byte that `below` or `equal` found, or 8.
#[inline(always)]
pub fn first_index(found: u64) -> usize {
    found.trailing_zeros() as usize / 8
}

/// The offset of the first byte from `at` on that `stops` finds. It must stop at a zero byte,
/// which is what `load` gives past the end.
#[inline(always)]
pub fn find(text: &[u8], mut at: usize, stops: impl Fn(u64) -> u64) -> usize {
    loop {
        let found = stops(load(text, at));
        if found != 0 {
            return at + first_index(found);
        }
        at += 8;
    }
}

/// The offset of the last byte of `text[range]` that is one of `bytes`.
#[inline(always)]
pub fn find_last<const N: usize>(
    text: &[u8],
    range: Range<usize>,
    bytes: [u8; N],
) -> Option<usize> {
    let mut end = range.end;
    while end > range.start {
        // With the last byte lowest, the first that is found is the last.
        let letters = match text[..end].last_chunk() {
            Some(&letters) => u64::from_be_bytes(letters),
            None => first(&text[..end]).swap_bytes() >> (8 * (8 - end)),
        };
        let found = bytes.into_iter().fold(0, |found, byte| found | equal(letters, byte));
        if found != 0 {
            return end.checked_sub(first_index(found) + 1).filter(|&at| at >= range.start);
        }
        end = end.saturating_sub(8);
    }
    None
}

/// The digits of a clock are added to this.
pub const ZERO_CLOCK: ShortText = ShortText::new(b" 0:00:00");

/// The seconds of a text like ` 0:03:00`.
#[inline(always)]
pub fn clock_seconds(text: u64) -> Option<u64> {
    // Adding this carries into the top bit of any byte that is above its largest value.
    const SLACK: u64 = u64::from_le_bytes([0x7F, 0x76, 0x7F, 0x7A, 0x76, 0x7F, 0x7A, 0x76]);
    let digits = text ^ ZERO_CLOCK.letters;
    if (digits.wrapping_add(SLACK) | digits) & EACH_BYTE << 7 != 0 {
        return None;
    }
    // Each field's value lands in the byte of its units, and one product then sums the three.
    let fields = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_0000_FF00_00FF;
    Some(fields.wrapping_mul(3600 << 48 | 60 << 24 | 1) >> 48)
}

/// That text, for under ten hours.
#[inline(always)]
pub fn clock_text(seconds: u32) -> ShortText {
    /// For each second of an hour, its minutes and seconds as they are added to `ZERO_CLOCK`.
    static DIGITS: [u64; 3600] = {
        let mut digits = [0; 3600];
        let mut second = 0;
        while second < 3600 {
            let fields = [second / 600, second / 60 % 10, 0, second / 10 % 6, second % 10];
            digits[second as usize] =
                fields[0] << 24 | fields[1] << 32 | fields[3] << 48 | fields[4] << 56;
            second += 1;
        }
        digits
    };
    let digits = u64::from(seconds / 3600) << 8 | DIGITS[(seconds % 3600) as usize];
    ShortText { letters: ZERO_CLOCK.letters + digits, len: 8 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(short: ShortText) -> String {
        let mut out = Vec::new();
        short.write(&mut out);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn every_number_is_written_as_format_writes_it() {
        for number in 0..10_000 {
            for width in 1..=4 {
                assert_eq!(text(ShortText::number(number, width)), format!("{number:0width$}"));
            }
        }
    }

    #[test]
    fn every_clock_is_written_as_format_writes_it_and_comes_back() {
        for all in 0..36_000 {
            let hours = all / 3600;
            let minutes = all / 60 % 60;
            let seconds = all % 60;
            assert_eq!(text(clock_text(all)), format!(" {hours}:{minutes:02}:{seconds:02}"));
            assert_eq!(clock_seconds(clock_text(all).letters), Some(all.into()));
        }
    }

    #[test]
    fn a_text_of_any_length_is_padded_with_zeros() {
        for len in 0..=10 {
            let text = &b"abcdefghij"[..len];
            assert_eq!(first(text), ShortText::new(&text[..len.min(8)]).letters);
        }
    }
}
