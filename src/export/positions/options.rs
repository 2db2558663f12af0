//! Which rows and columns of positions are wanted, and in what format.

use std::time::Duration;

use super::PositionTable;
use super::games::RowFilter;
use crate::query::{Selection, read_number_range};
use p16_chess::error::{Error, Result};

/// How positions are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PositionFormat {
    /// A FEN on each line.
    #[default]
    Fen,
    /// The same without the move counters.
    Epd,
    /// A line that names the columns, and then the rows.
    Csv,
    /// A JSON object for each row, one to a line.
    Jsonl,
    /// A typed table. It needs the feature `parquet`, which is on by default.
    #[cfg(feature = "parquet")]
    Parquet,
}

/// What [`Job::positions`](crate::Job::positions) writes.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct PositionOptions {
    pub(super) format: PositionFormat,
    columns: Vec<String>,
    filter: RowFilter,
}

impl PositionOptions {
    /// The FEN before each move.
    pub fn new() -> PositionOptions {
        PositionOptions::default()
    }

    /// Sets how the rows are written.
    pub fn format(mut self, format: PositionFormat) -> PositionOptions {
        self.format = format;
        self
    }

    /// Writes only these columns, in this order, or all if none are named. FEN and EPD have no
    /// columns. `docs/positions.md` lists them.
    pub fn columns(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> PositionOptions {
        self.columns = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
        self
    }

    /// Keeps the rows in a range of plies, written as for a [`Filter`](crate::Filter), such as
    /// `10..`. Ply 0 is the start.
    pub fn ply(mut self, range: &str) -> Result<PositionOptions> {
        self.filter.plies = Some(read_number_range(range.trim()).map_err(Error::argument)?);
        Ok(self)
    }

    /// Drops the rows in which the side to move is known to have less time than this.
    pub fn min_clock(mut self, least: Duration) -> PositionOptions {
        // Rounding undoes the error of a decimal fraction that came as a float.
        self.filter.min_clock = Some((least.as_nanos() + 500_000) / 1_000_000);
        self
    }

    /// Keeps the rows at the plies of [`Game::matches`](crate::Game::matches). One of them may be
    /// the last position, whose row has no move.
    pub fn matching(mut self, matching: bool) -> PositionOptions {
        self.filter.only_matches = matching;
        self
    }

    /// The rows and columns that the format needs.
    pub(crate) fn table(&self, games: &Selection) -> Result<PositionTable> {
        let filter = self.filter.clone();
        match self.format {
            PositionFormat::Fen | PositionFormat::Epd if self.columns.is_empty() => {
                PositionTable::new(games, filter, &["fen"])
            }
            PositionFormat::Fen | PositionFormat::Epd => {
                Err(Error::argument("FEN and EPD have no columns; CSV, JSON lines and Parquet do"))
            }
            _ => PositionTable::new(games, filter, &self.columns),
        }
    }
}
