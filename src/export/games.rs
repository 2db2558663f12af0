//! Writes the table of games to a file, as Parquet or as CSV.

use std::path::Path;

use crate::archive::Selection;
use crate::job::Job;
use p16_chess::error::Result;
use p16_read::aggregate::Found;
use p16_read::table::games::GameTable;

/// How [`Job::export`] writes its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableFormat {
    /// A line that names the columns, and then the rows.
    Csv,
    /// A typed table.
    Parquet,
}

/// What [`Job::export`] writes.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ExportOptions {
    columns: Vec<String>,
    format: Option<TableFormat>,
}

impl ExportOptions {
    /// All columns.
    pub fn new() -> ExportOptions {
        ExportOptions::default()
    }

    /// Writes this format, whatever the name of the output.
    pub fn format(mut self, format: TableFormat) -> ExportOptions {
        self.format = Some(format);
        self
    }

    /// Writes only these columns, in this order, or all if none are named.
    /// `docs/export.md` lists them.
    pub fn columns(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> ExportOptions {
        self.columns = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
        self
    }
}

impl Job<'_> {
    /// Writes games as a table: by default CSV to an output named `.csv`, and Parquet to any other.
    /// It needs the feature `parquet`, which is on by default.
    pub fn export(
        &mut self,
        games: &Selection,
        output: impl AsRef<Path>,
        options: ExportOptions,
    ) -> Result<Found> {
        let (table, output) = (GameTable::new(&options.columns)?, output.as_ref());
        let is_named_csv = output.extension().is_some_and(|it| it.eq_ignore_ascii_case("csv"));
        let is_csv = options.format.map_or(is_named_csv, |format| format == TableFormat::Csv);
        let write = if is_csv { Job::write_csv } else { Job::write_parquet };
        write(self, games, output, table).map(|(found, _)| found)
    }
}
