//! Reads the ranges of filters: `A..B`, both ends included, either left out, or one value alone.

use std::ops::RangeInclusive;

use p16_chess::game::facts;

pub type ValueRange = RangeInclusive<u32>;

pub fn overlaps(range: &ValueRange, least: u32, most: u32) -> bool {
    *range.start() <= most && least <= *range.end()
}

/// A block's summary stores any larger number as the largest that fits in 16 bits.
pub(super) fn uncapped(most: u16) -> u32 {
    if most == u16::MAX { u32::MAX } else { most.into() }
}

/// `end` reads one value, which may itself cover a range, as a year covers its days.
fn parse_range(
    text: &str,
    end: impl Fn(&str) -> Result<ValueRange, String>,
) -> Result<ValueRange, String> {
    let Some((first, last)) = text.split_once("..") else { return end(text) };
    let (first, last) = (first.trim(), last.trim());
    let end = |text: &str| if text.is_empty() { Ok(0..=u32::MAX) } else { end(text) };
    let range = *end(first)?.start()..=*end(last)?.end();
    if range.is_empty() {
        return Err(format!("the range runs backward: {first} comes after {last}"));
    }
    Ok(range)
}

pub fn numbers(text: &str) -> Result<ValueRange, String> {
    parse_range(text, |end| {
        let number = facts::number(end.as_bytes()).map(|number| number..=number);
        number.ok_or_else(|| format!("\"{end}\" is not a number; a range is written A..B"))
    })
}

/// A range whose ends may have a sign.
pub fn signed(text: &str) -> Result<RangeInclusive<i32>, String> {
    // With the sign bit flipped, signed numbers are in the order of unsigned ones.
    let range = parse_range(text, |end| {
        let number = end.parse::<i32>().map(|number| (number ^ i32::MIN) as u32);
        let wrong = |_| format!("\"{end}\" is not a whole number; a range is written A..B");
        number.map(|number| number..=number).map_err(wrong)
    })?;
    Ok(*range.start() as i32 ^ i32::MIN..=*range.end() as i32 ^ i32::MIN)
}

/// Dates as `facts::date` numbers them.
pub(super) fn dates(text: &str) -> Result<ValueRange, String> {
    parse_range(text, |end| {
        let fields: Option<Vec<u32>> =
            end.split(['-', '.', '/']).map(|field| facts::number(field.as_bytes())).collect();
        let date = match fields.as_deref() {
            Some(&[year @ 1000..=9999]) => year * 10_000,
            Some(&[year @ 1000..=9999, month @ 1..=12]) => year * 10_000 + month * 100,
            Some(&[year @ 1000..=9999, month @ 1..=12, day @ 1..=31])
                if day <= facts::days_in_month(year, month) =>
            {
                year * 10_000 + month * 100 + day
            }
            _ => return Err(format!("\"{end}\" is not a date like 2024, 2024-03 or 2024-03-05")),
        };
        Ok(date..=facts::last_day(date))
    })
}

/// An ECO code as a number from 0 to 499. What follows its three characters is ignored.
pub(super) fn eco(code: &[u8]) -> Option<u32> {
    let [letter, digits @ ..] = code.trim_ascii().first_chunk::<3>()?;
    let volume = b"ABCDE".iter().position(|known| known.eq_ignore_ascii_case(letter))?;
    Some(volume as u32 * 100 + facts::number(digits)?)
}

/// `B` and `B2` stand for all the codes that start so.
pub(super) fn ecos(text: &str) -> Result<ValueRange, String> {
    parse_range(text, |end| {
        let code = |padded: String| eco(padded.as_bytes()).filter(|_| padded.len() == 3);
        let range = code(format!("{end:0<3}")).zip(code(format!("{end:9<3}")));
        let range = range.map(|(first, last)| first..=last);
        range.ok_or_else(|| {
            format!("\"{end}\" is not an ECO code, from A00 to E99; a range is written A..B")
        })
    })
}
