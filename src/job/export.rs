//! The jobs that write games out, as text, as a table or as a new archive.
//! The work is done in `export`.

use std::path::Path;

use super::Job;
use crate::error::Result;
#[cfg(feature = "parquet")]
use crate::export::ExportOptions;
use crate::export::{
    DecodeOptions, Decoded, ExtractOptions, Format, PositionOptions, PositionTotals,
};
use crate::query::{Found, Selection};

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
