//! Writes the values of `[%clk ...]` and `[%eval ...]`. A *form* is a byte that says how a value is
//! written, such as with two digits of hours. Form 0 is that of the Lichess dumps.

use crate::game::{Clock, PackedEval, Score};
use crate::pgn::swar::{ShortText, clock_text};

/// Bits 0 and 1: digits of fraction, or 0 for as many as needed. Bit 2: two digits of hours.
pub const CLOCK_FORMS: u8 = 8;
/// Bit 0: a plus sign. Bits 1 and 2: 0 for one or two decimals, 1 for two, 2 for centipawns.
pub const EVAL_FORMS: u8 = 6;

const CLOCK_FRACTION_DIGITS: u8 = 0b011;
const CLOCK_TWO_DIGIT_HOURS: u8 = 0b100;
const EVAL_PLUS_SIGN: u8 = 0b001;
/// The bits of an evaluation's form that give its unit, and two of their values.
const EVAL_UNIT: u8 = 0b110;
const EVAL_SHORT_PAWNS: u8 = 0b000;
const EVAL_CENTIPAWNS: u8 = 0b100;

const TEN_HOURS: u32 = 36_000;

/// Appends a number with at least `width` digits, from 1 to 4.
#[inline(always)]
pub fn write_number(number: u32, width: usize, out: &mut Vec<u8>) {
    #[cold]
    fn write_long(number: u32, out: &mut Vec<u8>) {
        write_number(number / 10_000, 1, out);
        ShortText::number(number % 10_000, 4).write(out);
    }
    if number < 10_000 {
        ShortText::number(number, width).write(out)
    } else {
        write_long(number, out)
    }
}

#[inline(always)]
pub fn write_clock(clock: Clock, form: u8, out: &mut Vec<u8>) {
    let Some(millis) = clock.millis() else { return };
    let seconds = millis / 1000;
    let fraction = millis % 1000;
    if seconds >= TEN_HOURS || form & CLOCK_TWO_DIGIT_HOURS != 0 {
        write_number(seconds / TEN_HOURS, 1, out);
    }
    // The shift drops the leading space.
    ShortText { letters: clock_text(seconds % TEN_HOURS).letters >> 8, len: 7 }.write(out);
    // Tenths of a second are there or not at random, so they are written without a branch.
    if form & CLOCK_FRACTION_DIGITS == 0 && fraction % 100 == 0 {
        let letters = u16::from_le_bytes([b'.', b'0' + (fraction / 100) as u8]).into();
        return ShortText { letters, len: 2 * usize::from(fraction > 0) }.write(out);
    }
    let digits = match form & CLOCK_FRACTION_DIGITS {
        0 => [1000, 100, 10].iter().filter(|&&unit| fraction % unit != 0).count(),
        fixed => usize::from(fixed),
    };
    out.push(b'.');
    write_number(fraction / [100, 10, 1][digits - 1], digits, out);
}

#[inline(always)]
pub fn write_eval(eval: PackedEval, form: u8, out: &mut Vec<u8>) {
    let (number, is_whole) = match eval.get() {
        None => return,
        Some(Score::Centipawns(number)) => (number, form & EVAL_UNIT == EVAL_CENTIPAWNS),
        Some(Score::Mate(number)) => {
            out.push(b'#');
            (number, true)
        }
    };
    let sign = if number < 0 { b'-' } else { b'+' };
    let is_signed = (number < 0) | (number > 0) & (form & EVAL_PLUS_SIGN != 0);
    ShortText { letters: sign.into(), len: is_signed.into() }.write(out);
    let size = number.unsigned_abs();
    if is_whole {
        return write_number(size, 1, out);
    }
    write_number(size / 100, 1, out);
    let letters = ShortText::number(size % 100, 2).letters << 8 | u64::from(b'.');
    ShortText {
        letters,
        len: 3 - usize::from((size % 10 == 0) & (form & EVAL_UNIT == EVAL_SHORT_PAWNS)),
    }
    .write(out);
}
