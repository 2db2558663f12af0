//! Writes the table of positions: which rows and columns are wanted, and in what format.

use std::path::Path;
use std::time::Duration;

use crate::archive::Selection;
use crate::job::Job;
use crate::storage::Content;
use p16_chess::error::{Error, Result};
use p16_chess::rules::FullPosition;
use p16_read::filter::range;
use p16_read::table::positions::{PositionTable, RowFilter};
use p16_read::table::{Chunk, Table, text};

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

/// What [`Job::positions`] writes.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct PositionOptions {
    format: PositionFormat,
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
        self.filter.plies = Some(range::numbers(range.trim()).map_err(Error::argument)?);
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

    /// Keeps the rows whose `eval_cp` is in a range of centipawns, such as `-30..30`.
    pub fn eval(mut self, range: &str) -> Result<PositionOptions> {
        let wrong = |cause| Error::argument(format!("{cause}, in centipawns, such as -30..30"));
        self.filter.centipawns = Some(range::signed(range.trim()).map_err(wrong)?);
        Ok(self)
    }

    /// Keeps only the first row of each position, among the rows that the other options keep.
    /// Move counters do not tell positions apart. Memory grows with the rows that are written.
    pub fn distinct(mut self, distinct: bool) -> PositionOptions {
        self.filter.is_distinct = distinct;
        self
    }

    /// The rows that it names.
    #[doc(hidden)]
    pub fn rows(&self) -> RowFilter {
        self.filter.clone()
    }

    /// The rows and columns that it names.
    #[doc(hidden)]
    pub fn table(&self, games: &Selection) -> Result<PositionTable> {
        PositionTable::new(&games.query, self.filter.clone(), &self.columns)
    }
}

/// What [`Job::positions`](crate::Job::positions) wrote.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PositionTotals {
    /// The games that were selected, with any that had no row.
    pub games: u64,
    /// The rows.
    pub positions: u64,
    /// The problem games that were met, which are known only up to their problem.
    pub searched_in_part: u64,
}

impl Job<'_> {
    /// Writes a row for each move of each game: the position before it, and what is known of it.
    pub fn positions(
        &mut self,
        games: &Selection,
        output: impl AsRef<Path>,
        mut options: PositionOptions,
    ) -> Result<PositionTotals> {
        if let PositionFormat::Fen | PositionFormat::Epd = options.format {
            if !options.columns.is_empty() {
                return Err(Error::argument(
                    "FEN and EPD have no columns; CSV, JSON lines and Parquet do",
                ));
            }
            options = options.columns(["fen"]);
        }
        let (table, output) = (options.table(games)?, output.as_ref());
        let mut as_text = |table, to_text: fn(&PositionTable, &mut Chunk<_>) -> _| {
            self.write_text(
                games,
                self.output(output, Content::Text, &games.paths)?,
                table,
                to_text,
            )
        };
        let (found, positions) = match options.format {
            PositionFormat::Fen => {
                as_text(table, |it, rows| lines(it, rows, FullPosition::write_fen))
            }
            PositionFormat::Epd => {
                as_text(table, |it, rows| lines(it, rows, FullPosition::write_epd))
            }
            PositionFormat::Jsonl => as_text(table, text::json_lines),
            PositionFormat::Csv => self.write_csv(games, output, table),
            #[cfg(feature = "parquet")]
            PositionFormat::Parquet => self.write_parquet(games, output, table),
        }?;
        Ok(PositionTotals {
            games: found.games,
            positions,
            searched_in_part: found.searched_in_part,
        })
    }
}

/// A line for each position, as `write` gives it.
fn lines(
    table: &PositionTable,
    chunk: &mut Chunk<PositionTable>,
    write: impl Fn(&FullPosition, &mut Vec<u8>),
) -> Result<Vec<u8>> {
    let mut out = Vec::with_capacity(72 * chunk.len);
    table.for_each_row(chunk, |row| {
        write(row.position, &mut out);
        out.push(b'\n');
    })?;
    Ok(out)
}
