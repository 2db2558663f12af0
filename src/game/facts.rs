//! What the values of well-known tags mean: ratings, dates, times, Lichess ids and speeds.
//! `archive::facts` applies these to the games of a block.

use std::borrow::Cow;

pub use super::time_control::TimeControl;
use super::{TagSection, decode_text};

/// The tags that may hold a game's id, in the order in which they count.
pub const ID_TAGS: [&[u8]; 3] = [b"Site", b"LichessId", b"GameId"];

impl TagSection {
    /// The Lichess id in Site, else LichessId, else GameId.
    pub fn game_id(&self) -> Option<Cow<'_, str>> {
        let [site, others @ ..] = ID_TAGS;
        let find = |name| self.find_in_any_case(name);
        if let Some(id) = find(site).and_then(lichess_id) {
            return Some(decode_text(&id).into_owned().into());
        }
        others
            .into_iter()
            .filter_map(find)
            .find(|value| !is_unknown(value))
            .map(TagSection::unescape)
    }
}

/// Whether a tag's value says that it is not known.
pub fn is_unknown(value: &[u8]) -> bool {
    matches!(value, b"" | b"?")
}

/// A plain decimal number of at most nine digits.
#[inline]
pub fn number(text: &[u8]) -> Option<u32> {
    let is_valid = (1..=9).contains(&text.len()) && text.iter().all(u8::is_ascii_digit);
    is_valid.then(|| text.iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0')))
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

/// The eight letters that name a game in a Lichess address, such as `lichess.org/abcd1234/black`.
pub fn lichess_id(address: &[u8]) -> Option<[u8; 8]> {
    let prefixes = [&b"https://"[..], b"http://", b"www."];
    let host = prefixes.iter().fold(address, |rest, it| rest.strip_prefix(*it).unwrap_or(rest));
    bare_id(host.strip_prefix(b"lichess.org/")?.split(|byte| b"/#?".contains(byte)).next()?)
}

/// An id that stands alone. The four more letters of a player's own link are dropped.
pub fn bare_id(id: &[u8]) -> Option<[u8; 8]> {
    let is_id = matches!(id.len(), 8 | 12) && id[..8].iter().all(u8::is_ascii_alphanumeric);
    id.first_chunk().copied().filter(|_| is_id)
}

/// The latest day that a `yyyymmdd` with 0 for its month or day may mean.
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

/// `None` unless a `date` names a day that exists.
#[cfg(any(test, feature = "parquet", feature = "python"))]
pub fn days_since_1970(date: u32) -> Option<i64> {
    let (year, month, day) = (date / 10_000, date / 100 % 100, date % 100);
    let before_year =
        |year: i64| 365 * year + (year + 3) / 4 - (year + 99) / 100 + (year + 399) / 400;
    let in_year = (1..month).map(|month| days_in_month(year, month)).sum::<u32>() + day;
    let exists = (1..=days_in_month(year, month)).contains(&day);
    exists.then(|| before_year(year.into()) - before_year(1970) + i64::from(in_year) - 1)
}

/// A time of day like `23:01:03`, in seconds.
#[cfg(any(test, feature = "parquet", feature = "python"))]
pub fn time(value: &[u8]) -> Option<u32> {
    let &[h, hh, b':', m, mm, b':', s, ss] = value else { return None };
    let field = |digits: [u8; 2], limit| number(&digits).filter(|&field| field < limit);
    Some(field([h, hh], 24)? * 3600 + field([m, mm], 60)? * 60 + field([s, ss], 60)?)
}

/// Lichess's classes of time controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Speed {
    UltraBullet,
    Bullet,
    Blitz,
    Rapid,
    Classical,
    Correspondence,
}

impl Speed {
    /// From the fastest to the slowest.
    pub const ALL: [Speed; 6] = [
        Speed::UltraBullet,
        Speed::Bullet,
        Speed::Blitz,
        Speed::Rapid,
        Speed::Classical,
        Speed::Correspondence,
    ];

    /// The name in filters and exports.
    pub fn name(self) -> &'static str {
        match self {
            Speed::UltraBullet => "ultrabullet",
            Speed::Bullet => "bullet",
            Speed::Blitz => "blitz",
            Speed::Rapid => "rapid",
            Speed::Classical => "classical",
            Speed::Correspondence => "correspondence",
        }
    }

    /// Reads a name in any letter case.
    pub fn from_name(name: &str) -> Option<Speed> {
        Speed::ALL.into_iter().find(|speed| speed.name().eq_ignore_ascii_case(name))
    }

    /// The class of a game in which each player can expect to have so many seconds.
    pub(super) fn of_expected_seconds(seconds: f64) -> Speed {
        match seconds {
            ..30.0 => Speed::UltraBullet,
            ..180.0 => Speed::Bullet,
            ..480.0 => Speed::Blitz,
            ..1500.0 => Speed::Rapid,
            ..21600.0 => Speed::Classical,
            _ => Speed::Correspondence,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_and_times_are_counted_as_unix_counts_them() {
        let days = [19700101, 19691231, 20000301, 21000301, 20240229].map(days_since_1970);
        assert_eq!(days, [0, -1, 11017, 47541, 19782].map(Some));
        assert_eq!([20230229, 20240300, 20240000].map(days_since_1970), [None; 3]);
        assert_eq!(
            [time(b"23:01:03"), time(b"24:00:00"), time(b"1:00")],
            [Some(82863), None, None]
        );
    }

    #[test]
    fn an_id_is_found_in_any_form_of_address() {
        for address in [
            "https://lichess.org/abcD1234",
            "lichess.org/abcD1234/black#7",
            "http://lichess.org/abcD1234wxyz",
        ] {
            assert_eq!(lichess_id(address.as_bytes()), Some(*b"abcD1234"));
        }
        assert_eq!(lichess_id(b"https://lichess.org/broadcast/abcd1234"), None);
        assert_eq!(lichess_id(b"Budapest"), None);
    }

    #[test]
    fn dates_may_be_known_in_part() {
        assert_eq!(date(b"2024.03.05"), Some(20240305));
        assert_eq!(date(b"2024-3-5"), Some(20240305));
        assert_eq!(date(b"1972.??.11"), Some(19720000));
        assert_eq!(date(b"????.??.??"), None);
        assert_eq!(date(b"05.03.2024"), None);
    }
}
