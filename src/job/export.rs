//! The jobs that write games out, as text, as a table or as a new archive.
//! The work is done in `export`.

use std::path::Path;

use super::Job;
#[cfg(feature = "parquet")]
use crate::export::ExportOptions;
use crate::export::{
    BookOptions, BookTotals, DecodeOptions, Decoded, ExtractOptions, Format, PositionOptions,
    PositionTotals, Split, SplitOptions,
};
use crate::query::{Found, Key, Selection};
use p16_chess::error::Result;

impl Job<'_> {
    /// Checks and prints the games of a bare .p16 file.
    pub fn decode(
        &mut self,
        input: impl AsRef<Path>,
        output: impl AsRef<Path>,
        options: DecodeOptions,
    ) -> Result<Decoded> {
        self.runner.decode(input, output, options)
    }

    /// Writes games to a new archive. As in [`Format::Pgn`](crate::Format::Pgn), they stand apart
    /// in its text, which is never UTF-16.
    pub fn extract(
        &mut self,
        games: &Selection,
        output: impl AsRef<Path>,
        options: ExtractOptions,
    ) -> Result<Found> {
        self.runner.extract(games, output, options)
    }

    /// Writes games as a table: CSV to an output named `.csv`, and Parquet to any other. It needs
    /// the feature `parquet`, which is on by default.
    #[cfg(feature = "parquet")]
    pub fn export(
        &mut self,
        games: &Selection,
        output: impl AsRef<Path>,
        options: ExportOptions,
    ) -> Result<Found> {
        self.runner.export(games, output, options)
    }

    /// Writes a row for each move of each game: the position before it, and what is known of it.
    pub fn positions(
        &mut self,
        games: &Selection,
        output: impl AsRef<Path>,
        options: PositionOptions,
    ) -> Result<PositionTotals> {
        self.runner.positions(games, output.as_ref(), &options)
    }

    /// Writes a Polyglot opening book of the games that are of standard chess. A move's weight is
    /// twice its wins plus its draws, scaled down only in a position where one would not fit.
    /// A move that only lost is left out.
    pub fn book(
        &mut self,
        games: &Selection,
        output: impl AsRef<Path>,
        options: BookOptions,
    ) -> Result<BookTotals> {
        self.runner.book(games, output.as_ref(), &options)
    }

    /// Writes a file for each value of a key, such as `B20.pgn`, into a folder that is created if
    /// it is missing. Every value gets a safe name of its own. The files appear together at the end.
    pub fn split(
        &mut self,
        games: &Selection,
        key: &Key,
        folder: impl AsRef<Path>,
        options: SplitOptions,
    ) -> Result<Split> {
        self.runner.split(games, key, folder.as_ref(), &options)
    }

    /// Writes games to a file.
    pub fn print(
        &mut self,
        games: &Selection,
        output: impl AsRef<Path>,
        format: Format,
    ) -> Result<Found> {
        self.runner.print(games, output, format)
    }
}
