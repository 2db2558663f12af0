//! What the values of well-known tags mean.

/// A plain decimal number of at most nine digits.
#[inline]
pub fn number(text: &[u8]) -> Option<u32> {
    let sound = (1..=9).contains(&text.len()) && text.iter().all(u8::is_ascii_digit);
    sound.then(|| text.iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0')))
}

/// A rating. Some writers put 0 for none.
pub fn rating(value: &[u8]) -> Option<u32> {
    number(value.trim_ascii()).filter(|&rating| rating > 0)
}

/// A date as the number `yyyymmdd`, with 0 for an unknown month or day. The year must be known.
pub fn date(value: &[u8]) -> Option<u32> {
    let mut fields = value.trim_ascii().split(|byte| b".-/".contains(byte));
    let year = number(fields.next().filter(|year| year.len() == 4)?)?;
    let mut field =
        |most: u32| fields.next().and_then(number).filter(|&field| field <= most).unwrap_or(0);
    let month = field(12);
    Some(year * 10_000 + month * 100 + if month == 0 { 0 } else { field(31) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_may_be_known_in_part() {
        assert_eq!(date(b"2024.03.05"), Some(20240305));
        assert_eq!(date(b"2024-3-5"), Some(20240305));
        assert_eq!(date(b"1972.??.11"), Some(19720000));
        assert_eq!(date(b"????.??.??"), None);
        assert_eq!(date(b"05.03.2024"), None);
    }
}
