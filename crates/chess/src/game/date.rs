//! Reads dates in the forms that people and programs write, and decides which tag dates a game.
//! A date is the number `yyyymmdd`, with 0 for an unknown month or day. Its year is always known.

use super::facts::number;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Reads `2024.03.05`, `20240305`, `24.11.2022`, `11/24/2022`, `Tue Aug 15 2023` and the like.
/// Of `05.03.2024` only the year is known, since countries differ in the order of day and month.
pub fn date(value: &[u8]) -> Option<u32> {
    let value = value.trim_ascii();
    let first_word = value.split(|byte| b" T".contains(byte)).next()?;
    if let (8, Some(digits)) = (first_word.len(), number(first_word)) {
        let (year, month, day) = (digits / 10_000, digits / 100 % 100, digits % 100);
        let is_valid = (1000..3000).contains(&year) && month <= 12 && day <= 31;
        return is_valid.then(|| from_fields(year, Some(month), Some(day)));
    }
    // The `T` of `2024-03-05T10:00` ends the day. A time of day, or its zone, is no field.
    let words = value.split(|byte| b" ,T".contains(byte));
    let fields: Vec<&[u8]> = words
        .filter(|word| !word.contains(&b':'))
        .flat_map(|word| word.split(|byte| b".-/".contains(byte)))
        .filter(|field| !field.is_empty())
        .collect();
    let year_at = fields.iter().position(|field| field.len() == 4 && number(field).is_some())?;
    let year = number(fields[year_at]).filter(|year| (1..3000).contains(year))?;
    let field = |at: usize| number(fields.get(at)?);
    let named_month = value.split(|byte| !byte.is_ascii_alphabetic()).find_map(month_named);
    let (month, day) = match (named_month, year_at) {
        (Some(month), _) => (Some(month), fields.iter().find_map(|field| day_among_words(field))),
        // `2011/12` may be a season.
        (None, 0) if fields.len() == 2 && field(1) == Some((year + 1) % 100) => (None, None),
        (None, 0) => (field(1), field(2)),
        (None, 1) => (field(0), None),
        (None, 2) => match (field(0), field(1)) {
            (Some(day @ 13..), month) | (month, Some(day @ 13..)) => (month, Some(day)),
            (first, second) if first == second => (first, second),
            _ => (None, None),
        },
        _ => (None, None),
    };
    Some(from_fields(year, month, day))
}

fn from_fields(year: u32, month: Option<u32>, day: Option<u32>) -> u32 {
    let month = month.filter(|month| (1..=12).contains(month));
    let day = day.filter(|&day| month.is_some_and(|month| day <= days_in_month(year, month)));
    year * 10_000 + month.unwrap_or(0) * 100 + day.unwrap_or(0)
}

/// The number of a month, from its English name or the first three letters or more of that.
fn month_named(word: &[u8]) -> Option<u32> {
    let is_it = |name: &&str| {
        let start = name.as_bytes().get(..word.len());
        word.len() >= 3 && start.is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    MONTHS.iter().position(is_it).map(|month| month as u32 + 1)
}

/// Reads `15` or `15th`.
fn day_among_words(field: &[u8]) -> Option<u32> {
    let digits = field.iter().take_while(|byte| byte.is_ascii_digit()).count();
    number(&field[..digits]).filter(|_| digits <= 2)
}

/// The day on which a game was played, from its UTCDate and its Date. Time zones put the two a day
/// apart at most. Any further apart, and UTCDate is the day on which a study or a broadcast was made.
#[inline]
pub fn game_date(utc: Option<u32>, local: Option<u32>) -> Option<u32> {
    match utc.zip(local) {
        Some((utc, local)) if utc != local && !is_same_occasion(utc, local) => Some(local),
        _ => utc.or(local),
    }
}

fn is_same_occasion(utc: u32, local: u32) -> bool {
    match days_since_1970(utc).zip(days_since_1970(local)) {
        Some((utc, local)) => utc.abs_diff(local) <= 1,
        None => local <= utc && last_day(utc) <= last_day(local),
    }
}

/// The latest day that a date may mean.
pub fn last_day(date: u32) -> u32 {
    match (date % 10_000, date % 100) {
        (0, _) => date + 1231,
        (_, 0) => date + days_in_month(date / 10_000, date / 100 % 100),
        _ => date,
    }
}

/// The days of a month, from 1 to 12.
pub fn days_in_month(year: u32, month: u32) -> u32 {
    let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        2 => 28 + u32::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// `None` unless a date names a day that exists.
pub fn days_since_1970(date: u32) -> Option<i64> {
    let (year, month, day) = (date / 10_000, date / 100 % 100, date % 100);
    let before_year =
        |year: i64| 365 * year + (year + 3) / 4 - (year + 99) / 100 + (year + 399) / 400;
    let in_year = (1..month).map(|month| days_in_month(year, month)).sum::<u32>() + day;
    let exists = (1..=days_in_month(year, month)).contains(&day);
    exists.then(|| before_year(year.into()) - before_year(1970) + i64::from(in_year) - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_are_counted_as_unix_counts_them() {
        let days = [19700101, 19691231, 20000301, 21000301, 20240229].map(days_since_1970);
        assert_eq!(days, [0, -1, 11017, 47541, 19782].map(Some));
        assert_eq!([20230229, 20240300, 20240000].map(days_since_1970), [None; 3]);
    }

    #[test]
    fn a_date_gives_what_is_certain_and_no_more() {
        for (expected, texts) in [
            (20240305, &["2024.03.05", "2024-3-5", "20240305", "2024-03-05T10:00:00Z"][..]),
            (20240305, &["2024.03.05 10:00", "5 March 2024", "Mar. 5th, 2024", "05-MAR-2024"]),
            (20221124, &["24.11.2022", "11/24/2022", "24-11-2022", "24. 11. 2022", "2022 Nov 24"]),
            (20230815, &["Tue Aug 15 2023", "Tue Aug 15 10:02:03 2023", "Tue, 15 Aug 2023 +0200"]),
            (20230815, &["Tue Aug 15 2023 10:02:03 GMT+0200 (Central European Summer Time)"]),
            (20231007, &["7 OCT 2023", "20231007 1000"]),
            (20110000, &["2011/12"]),
            (20240303, &["03.03.2024"]),
            (20240200, &["2024.02.??", "2024.02.30", "02.2024", "February 2024"]),
            (
                20240000,
                &["2024", "2024.??.11", "05.03.2024", "3/5/2024", "??.??.2024", "24.??.2024"],
            ),
        ] {
            for text in texts {
                assert_eq!(date(text.as_bytes()), Some(expected), "{text}");
            }
        }
        for text in [
            "",
            "?",
            "????.??.??",
            "0000.00.00",
            "9999.99.99",
            "24.11.22",
            "May",
            "24112022",
            "????.05.06",
        ] {
            assert_eq!(date(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn date_wins_where_it_is_more_than_a_day_from_utc_date() {
        for (utc, local, expected) in [
            (20240101, 20231231, 20240101),
            (20240301, 20240302, 20240301),
            (20240301, 20240228, 20240228),
            (20231002, 19870000, 19870000),
            (20231002, 20230000, 20231002),
            (20231002, 20230900, 20230900),
            (20230000, 20230915, 20230915),
        ] {
            assert_eq!(game_date(Some(utc), Some(local)), Some(expected));
        }
        assert_eq!([game_date(Some(1), None), game_date(None, Some(1))], [Some(1); 2]);
    }
}
