//! The text of a number in a note, such as `31`, `+0.15` or `00:04:11`. Reading accepts exactly what
//! writing gives.

use p16_chess::pgn::swar::{EACH_BYTE, ShortText, first_index, load};
use p16_chess::pgn::write_number;

/// With more digits, a time in thousandths might not fit in 63 bits.
const MOST_DIGITS: usize = 12;

// The values of the field for the plus sign.
const PLUS_ABOVE_ZERO: u8 = 1;
const PLUS_FROM_ZERO: u8 = 2;
/// The fields that one number cannot always show: the plus sign and the width.
const HABITS: u8 = 0b1100_1100;

/// How a number is written. From the low bits up, two bits each: its decimals; when it has a plus
/// sign; how many fields of sixty follow its first field; and the least width of that field, less 1.
/// A number is counted in units of its last digit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NumberForm(pub u8);

pub fn digits_at(text: &[u8], at: usize) -> usize {
    text.iter().skip(at).take_while(|byte| byte.is_ascii_digit()).count()
}

/// The eight digits of a number below 100,000,000, as the values of bytes, the first in the lowest.
#[inline(always)]
fn eight_digits(number: u64) -> u64 {
    // Each step halves all groups of digits at once, and divides by multiplying.
    let fours = (number / 10_000) | ((number % 10_000) << 32);
    let high = (fours * 10_486) >> 20 & 0x7F_0000_007F;
    let pairs = high | (fours - 100 * high) << 16;
    let tens = (pairs * 103) >> 10 & 0x000F_000F_000F_000F;
    tens | (pairs - 10 * tens) << 8
}

/// Appends a number with at least `width` digits. No branch depends on a length below nine, since
/// that of a time or a count changes at random.
#[inline(always)]
fn write_whole(mut number: u64, mut width: usize, out: &mut Vec<u8>) {
    const NINE_DIGITS: u64 = 100_000_000;
    if number >= NINE_DIGITS {
        write_number((number / NINE_DIGITS) as u32, 1, out);
        (number, width) = (number % NINE_DIGITS, 8);
    }
    let digits = eight_digits(number);
    let zeros = (digits | 1 << (8 * (8 - width))).trailing_zeros() as usize / 8;
    ShortText { letters: (digits | (EACH_BYTE * 0x30)) >> (8 * zeros), len: 8 - zeros }.write(out);
}

/// The value and the length of the digits that start eight bytes of text.
#[inline(always)]
fn read_digits(letters: u64) -> (i64, usize) {
    let values = letters ^ (EACH_BYTE * 0x30);
    // Adding this carries into the top bit of the first byte that is above 9.
    let len = first_index((values.wrapping_add(EACH_BYTE * 0x76) | values) & EACH_BYTE << 7);
    let digits = values.unbounded_shl(64 - 8 * len as u32);
    let pairs = (digits.wrapping_mul(10) + (digits >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100) + (pairs >> 16)) & 0xFFFF_0000_FFFF;
    (((fours.wrapping_mul(10_000) + (fours >> 32)) & 0xFFFF_FFFF) as i64, len)
}

impl NumberForm {
    fn decimals(self) -> usize {
        usize::from(self.0 & 3)
    }

    fn plus(self) -> u8 {
        self.0 >> 2 & 3
    }

    pub fn sixties(self) -> u8 {
        (self.0 >> 4 & 3).min(2)
    }

    fn width(self) -> usize {
        usize::from(self.0 >> 6) + 1
    }

    /// A number in thousandths, in which the numbers of different forms can be compared.
    #[inline(always)]
    pub fn to_thousandths(self, units: i64) -> i64 {
        units.wrapping_mul([1000, 100, 10, 1][self.decimals()])
    }

    #[inline(always)]
    pub fn to_units(self, thousandths: i64) -> i64 {
        match self.decimals() {
            0 => thousandths / 1000,
            1 => thousandths / 100,
            2 => thousandths / 10,
            _ => thousandths,
        }
    }

    #[inline(always)]
    fn sign(self, number: i64) -> Option<u8> {
        let has_plus = self.plus() + u8::from(number > 0) >= PLUS_FROM_ZERO;
        if number < 0 { Some(b'-') } else { has_plus.then_some(b'+') }
    }

    /// The plainest form of the number at `at`, and the end of that number.
    pub fn of(text: &[u8], at: usize) -> Option<(NumberForm, usize)> {
        let start = at + usize::from(matches!(text[at], b'+' | b'-'));
        let mut end = start + digits_at(text, start);
        let width = if text.get(start) == Some(&b'0') { (end - start).min(4) as u8 } else { 1 };
        let mut form = (width - 1) << 6;
        for _ in 0..2 {
            if matches!(text[end..], [b':', b'0'..=b'5', ..]) && digits_at(text, end + 1) == 2 {
                (form, end) = (form + (1 << 4), end + 3);
            }
        }
        if text.get(end) == Some(&b'.') {
            form += Some(digits_at(text, end + 1)).filter(|&it| it <= 3).unwrap_or(0) as u8;
        }
        let forms = [0, PLUS_ABOVE_ZERO, PLUS_FROM_ZERO].map(|plus| NumberForm(form | plus << 2));
        forms.into_iter().find_map(|form| Some((form, form.read(text, at)?.1)))
    }

    /// This form with the plus sign and the width of another.
    pub fn with_habits_of(self, other: NumberForm) -> NumberForm {
        NumberForm(self.0 & !HABITS | other.0 & HABITS)
    }

    /// The number at `at` and its end, if it is written in this form.
    #[inline(always)]
    pub fn read(self, text: &[u8], mut at: usize) -> Option<(i64, usize)> {
        let digit = |at: usize| {
            text.get(at).map(|byte| i64::from(byte.wrapping_sub(b'0'))).filter(|&digit| digit < 10)
        };
        let sign = text.get(at).copied().filter(|byte| matches!(byte, b'+' | b'-'));
        at += usize::from(sign.is_some());
        let (start, (mut size, len)) = (at, read_digits(load(text, at)));
        at += len;
        if len == 8 {
            let (more, len) = read_digits(load(text, at));
            size = size * 10i64.pow(len as u32) + more;
            at += len;
        }
        let (len, width) = (at - start, self.width());
        if len < width || len > MOST_DIGITS || (len > width) & (text[start] == b'0') {
            return None;
        }
        for _ in 0..self.sixties() {
            let tens = digit(at + 1).filter(|&tens| tens < 6 && text[at] == b':')?;
            size = size * 60 + tens * 10 + digit(at + 2)?;
            at += 3;
        }
        if self.decimals() > 0 {
            text.get(at).filter(|&&point| point == b'.')?;
            for place in 1..=self.decimals() {
                size = size * 10 + digit(at + place)?;
            }
            at += 1 + self.decimals();
        }
        let number = if sign == Some(b'-') { -size } else { size };
        (self.sign(number) == sign).then_some((number, at))
    }

    #[inline(always)]
    pub fn write(self, number: i64, out: &mut Vec<u8>) {
        let sign = self.sign(number);
        ShortText { letters: sign.unwrap_or(0).into(), len: sign.is_some().into() }.write(out);
        let size = number.unsigned_abs();
        if self.0 & !HABITS == 0 {
            return write_whole(size, self.width(), out);
        }
        let (whole, fraction) = match self.decimals() {
            0 => (size, 0),
            1 => (size / 10, size % 10),
            2 => (size / 100, size % 100),
            _ => (size / 1000, size % 1000),
        };
        let first = match self.sixties() {
            0 => whole,
            1 => whole / 60,
            _ => whole / 3600,
        };
        write_whole(first, self.width(), out);
        for field in (0..self.sixties()).rev() {
            out.push(b':');
            write_number((if field == 0 { whole } else { whole / 60 } % 60) as u32, 2, out);
        }
        if self.decimals() > 0 {
            out.push(b'.');
            write_number(fraction as u32, self.decimals(), out);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use p16_chess::rules::random::Random;

    #[test]
    fn whatever_a_form_reads_it_writes_back() {
        let mut random = Random::new(40);
        let mut read = 0;
        for _ in 0..200_000 {
            let text: Vec<u8> =
                (0..1 + random.below(16)).map(|_| *random.pick(b"0001159:.+-").unwrap()).collect();
            let found = NumberForm::of(&text, 0).map(|it| it.0);
            for form in found.into_iter().chain([NumberForm(random.next() as u8)]) {
                let Some((number, end)) = form.read(&text, 0) else { continue };
                let mut out = Vec::new();
                form.write(number, &mut out);
                assert_eq!(out, text[..end], "{form:?}");
                read += 1;
            }
        }
        assert!(read > 50_000);
    }
}
