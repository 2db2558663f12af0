//! The values of `[%clk ...]` and `[%eval ...]` in comments, read and written.
//! A form is a byte that says how a value is written. Form 0 is the Lichess dumps'.

use std::ops::Range;

use crate::game::{Clock, Eval, PackedEval};

/// Bits 0 and 1: digits of fraction, or 0 for as many as needed. Bit 2: two digits of hours.
pub const CLOCK_FORMS: u8 = 8;
/// Bit 0: a plus sign. Bits 1 and 2: 0 for one or two decimals, 1 for two, 2 for centipawns.
pub const EVAL_FORMS: u8 = 6;

/// The value of the first command of that name, and the byte after it.
fn argument(comment: &[u8], name: &[u8]) -> Option<(Range<usize>, u8)> {
    memchr::memchr_iter(b'%', comment).find_map(|percent| {
        let rest = comment[percent + 1..]
            .strip_prefix(name)
            .filter(|_| comment[..percent].ends_with(b"["))?;
        let value = rest.trim_ascii_start();
        let start = comment.len() - value.len();
        let len = value
            .iter()
            .take_while(|byte| byte.is_ascii_digit() || b":.#+-".contains(byte))
            .count();
        let next =
            *value.get(len).filter(|next| next.is_ascii_whitespace() || b"],".contains(next))?;
        (value.len() < rest.len()).then_some((start..start + len, next))
    })
}

fn whole(digits: &[u8]) -> Option<u64> {
    let sound = (1..=9).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit);
    sound.then(|| digits.iter().fold(0, |number, digit| number * 10 + u64::from(digit - b'0')))
}

/// A decimal number times ten to the power of `places`, rounded.
fn scaled(text: &[u8], places: usize) -> Option<u64> {
    let point = text.iter().position(|&byte| byte == b'.').unwrap_or(text.len());
    let fraction = text.get(point + 1..).unwrap_or_default();
    let digit = |place: usize| fraction.get(place).map_or(0, |digit| u64::from(digit - b'0'));
    let units = whole(&text[..point]).filter(|_| fraction.iter().all(u8::is_ascii_digit))?;
    Some(
        (0..places).fold(units, |number, place| number * 10 + digit(place))
            + u64::from(digit(places) >= 5),
    )
}

/// The clock in a comment, and where its value is.
pub fn find_clock(comment: &[u8]) -> Option<(Clock, Range<usize>)> {
    let (place, _) = argument(comment, b"clk")?;
    let mut fields = comment[place.clone()].rsplitn(3, |&byte| byte == b':');
    let millis = scaled(fields.next()?, 3)?;
    let (minutes, hours) = (whole(fields.next()?)?, fields.next().map_or(Some(0), whole)?);
    let clock = Clock::from_millis((hours * 60 + minutes) * 60_000 + millis);
    (clock != Clock::NONE).then_some((clock, place))
}

/// The evaluation in a comment, and where its value is.
pub fn find_eval(comment: &[u8]) -> Option<(PackedEval, Range<usize>)> {
    let (place, next) = argument(comment, b"eval")?;
    let text = &comment[place.clone()];
    let (mate, signed) = text.strip_prefix(b"#").map_or((false, text), |rest| (true, rest));
    let (sign, digits) = match signed {
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] | digits => (1, digits),
    };
    // ChessBase writes centipawns and a depth, as in `25,18`. Others write pawns.
    let is_whole = mate || next == b',' && !digits.contains(&b'.');
    let number =
        sign * i32::try_from(if is_whole { whole(digits)? } else { scaled(digits, 2)? }).ok()?;
    let eval = PackedEval::new(if mate { Eval::Mate(number) } else { Eval::Centipawns(number) });
    (eval != PackedEval::NONE).then_some((eval, place))
}

/// Appends a number with at least `width` digits.
#[inline]
pub fn write_number(number: u32, width: usize, out: &mut Vec<u8>) {
    let digits = (number.checked_ilog10().unwrap_or(0) as usize + 1).max(width);
    let mut text = [0; 10];
    let mut rest = number;
    for digit in text[..digits].iter_mut().rev() {
        (*digit, rest) = (b'0' + (rest % 10) as u8, rest / 10);
    }
    out.extend_from_slice(&text);
    out.truncate(out.len() - text.len() + digits);
}

pub fn write_clock(clock: Clock, form: u8, out: &mut Vec<u8>) {
    let Some(millis) = clock.millis() else { return };
    let (seconds, fraction) = (millis / 1000, millis % 1000);
    write_number(seconds / 3600, 1 + usize::from(form >> 2 & 1), out);
    for field in [seconds / 60 % 60, seconds % 60] {
        out.extend_from_slice(&[b':', b'0' + (field / 10) as u8, b'0' + (field % 10) as u8]);
    }
    let digits = match form & 3 {
        0 => [1000, 100, 10].iter().filter(|&&unit| fraction % unit != 0).count(),
        fixed => usize::from(fixed),
    };
    if digits > 0 {
        out.push(b'.');
        write_number(fraction / [100, 10, 1][digits - 1], digits, out);
    }
}

pub fn write_eval(eval: PackedEval, form: u8, out: &mut Vec<u8>) {
    let (number, is_whole) = match eval.get() {
        None => return,
        Some(Eval::Centipawns(number)) => (number, form >> 1 == 2),
        Some(Eval::Mate(number)) => {
            out.push(b'#');
            (number, true)
        }
    };
    if number < 0 {
        out.push(b'-');
    } else if number > 0 && form & 1 == 1 {
        out.push(b'+');
    }
    let size = number.unsigned_abs();
    if is_whole {
        return write_number(size, 1, out);
    }
    write_number(size / 100, 1, out);
    out.extend_from_slice(&[b'.', b'0' + (size / 10 % 10) as u8, b'0' + (size % 10) as u8]);
    out.truncate(out.len() - usize::from(size % 10 == 0 && form >> 1 == 0));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clocks_of_all_writers_are_read_and_have_a_form() {
        for (text, millis, form) in [
            ("0:03:00", 180_000, 0),
            ("0:24:59.2", 1_499_200, 0),
            ("0:00:09.0", 9_000, 1),
            ("01:30:00", 5_400_000, 4),
            ("100:00:00.125", 360_000_125, 0),
        ] {
            let (clock, _) = find_clock(format!("{{[%clk {text}]}}").as_bytes()).unwrap();
            assert_eq!(clock.millis(), Some(millis));
            let mut out = Vec::new();
            write_clock(clock, form, &mut out);
            assert_eq!(out, text.as_bytes());
        }
        assert_eq!(find_clock(b"{[%clk 0:0x:00] [%clkx 0:00:01] %clk 0:00:02]}"), None);
    }

    #[test]
    fn evaluations_of_all_writers_are_read_and_have_a_form() {
        for (text, depth, expected, form) in [
            ("0.0", "", Eval::Centipawns(0), 0),
            ("-0.4", "", Eval::Centipawns(-40), 0),
            ("12.35", ",20", Eval::Centipawns(1235), 0),
            ("+0.20", "", Eval::Centipawns(20), 3),
            ("-25", ",18", Eval::Centipawns(-25), 4),
            ("#-4", "", Eval::Mate(-4), 0),
        ] {
            let (eval, _) = find_eval(format!("{{[%eval {text}{depth}]}}").as_bytes()).unwrap();
            assert_eq!(eval.get(), Some(expected));
            let mut out = Vec::new();
            write_eval(eval, form, &mut out);
            assert_eq!(out, text.as_bytes());
        }
    }
}
