//! The orders that games can be sorted in, and the key that each gives to a game.

use crate::archive::{ColumnSet, facts};
use crate::batch::Batch;
use p16_chess::error::{Error, Result};

/// What `Selection::sort` puts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SortKey {
    /// The highest sum of both ratings.
    Elo,
    /// The latest date, and within a day the latest start time.
    Date,
    /// The longest main line.
    Plies,
}

impl SortKey {
    /// Reads `elo`, `date` or `plies`.
    pub fn new(name: &str) -> Result<SortKey> {
        match &*name.trim().to_ascii_lowercase() {
            "elo" => Ok(SortKey::Elo),
            "date" => Ok(SortKey::Date),
            "plies" => Ok(SortKey::Plies),
            _ => Err(Error::argument("expected elo, date or plies")),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Order {
    pub key: SortKey,
    pub is_reversed: bool,
}

impl Order {
    /// The columns that `keys` reads.
    pub fn columns(self) -> ColumnSet {
        match self.key {
            SortKey::Elo => ColumnSet::default().with_ratings(),
            SortKey::Date => ColumnSet::tags(&["UTCDate", "Date", "UTCTime"]),
            SortKey::Plies => ColumnSet::default(),
        }
    }

    /// A number for each game. The lowest comes first.
    pub fn keys(self, batch: &mut Batch) -> Result<Vec<u64>> {
        const DAY_SECONDS: u64 = 24 * 60 * 60;
        if batch.games.is_empty() {
            return Ok(Vec::new());
        }
        Ok(match self.key {
            SortKey::Elo => {
                let sum = |[white, black]: [Option<u32>; 2]| white?.checked_add(black?);
                batch.ratings()?.into_iter().map(|ratings| self.rank(sum(ratings))).collect()
            }
            SortKey::Date => {
                let times =
                    batch.read(|block, games| facts::start_times(block, games, |_| DAY_SECONDS))?;
                let key = |(date, time): (Option<u32>, Option<u64>)| {
                    let time = date.and(time).filter(|&seconds| seconds < DAY_SECONDS);
                    self.rank(date) << 32 | self.rank(time.map(|seconds| seconds as u32))
                };
                batch.dates()?.into_iter().zip(times).map(key).collect()
            }
            SortKey::Plies => {
                batch.map(|block, game| Ok(self.rank(Some(block.plies(game) as u32))))?
            }
        })
    }

    /// The place of a value, in 32 bits. An unknown value comes last in both directions.
    fn rank(self, value: Option<u32>) -> u64 {
        const LAST_KNOWN: u32 = u32::MAX - 1;
        u64::from(match value.map(|value| value.min(LAST_KNOWN)) {
            None => u32::MAX,
            Some(value) if self.is_reversed => value,
            Some(value) => LAST_KNOWN - value,
        })
    }
}
