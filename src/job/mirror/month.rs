//! Months and variants, and the names that they have on the site and in the folder.

use std::fmt;
use std::ops::RangeInclusive;

/// The variants that Lichess publishes, as it spells them.
pub const VARIANTS: [&str; 10] = [
    "standard",
    "antichess",
    "atomic",
    "chess960",
    "crazyhouse",
    "horde",
    "kingOfTheHill",
    "racingKings",
    "threeCheck",
    "broadcast",
];

const DUMP_EXTENSION: &str = ".pgn.zst";

/// A month. No other text of the site's gets into the name of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Month {
    year: u16,
    month: u16,
}

impl fmt::Display for Month {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}-{:02}", self.year, self.month)
    }
}

impl Month {
    /// The dumps have clocks from this month on, which doubles their size.
    pub(super) const FIRST_WITH_CLOCKS: Month = Month { year: 2017, month: 4 };

    /// `YYYY-MM`.
    fn parse(text: &str) -> Option<Month> {
        let (year, month) = text.split_once('-')?;
        let month = Month { year: year.parse().ok()?, month: month.parse().ok()? };
        (month.year <= 9999 && (1..=12).contains(&month.month) && month.to_string() == text)
            .then_some(month)
    }

    /// A month, a year, or two of those with `..` between them, of which either may be left out.
    pub fn parse_range(text: &str) -> Result<RangeInclusive<Month>, &'static str> {
        let bound = |part: &str, open_year: &str, month: &str| match part.len() {
            0 => Month::parse(&format!("{open_year}-{month}")).filter(|_| !text.is_empty()),
            4 => Month::parse(&format!("{part}-{month}")),
            _ => Month::parse(part),
        };
        let (first, last) = text.split_once("..").unwrap_or((text, text));
        match bound(first, "0000", "01").zip(bound(last, "9999", "12")) {
            None => Err("expected something like 2024, 2024-03 or 2023-11..2024"),
            Some((first, last)) if first > last => Err("it ends before it starts"),
            Some((first, last)) => Ok(first..=last),
        }
    }

    /// The name of its files, without an extension.
    pub(super) fn stem(self, variant: &str) -> String {
        let rated = if variant == "broadcast" { "" } else { "_rated" };
        format!("lichess_db_{variant}{rated}_{self}")
    }

    /// The name of its dump.
    pub fn dump(self, variant: &str) -> String {
        self.stem(variant) + DUMP_EXTENSION
    }

    /// The month whose dump has this name.
    pub(super) fn of_dump(name: &str, variant: &str) -> Option<Month> {
        let month = Month::parse(name.strip_suffix(DUMP_EXTENSION)?.rsplit_once('_')?.1)?;
        (month.dump(variant) == name).then_some(month)
    }
}
