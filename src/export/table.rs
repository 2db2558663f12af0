//! Writes the table of games to a file, as Parquet or as CSV.

use std::path::Path;
use std::sync::Arc;

use super::arrow::{self, Table};
use super::csv::CsvLines;
use super::parquet::ParquetFile;
use crate::query::{Batch, Found, Selection};
use crate::runner::Runner;
use crate::storage::Content;
use p16_chess::error::Result;

/// A row group ends with this much of the source's text, which is some 20,000 games of today.
const GROUP_TEXT: usize = 48 << 20;

/// What [`Job::export`](crate::Job::export) writes.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ExportOptions {
    columns: Vec<String>,
}

impl ExportOptions {
    /// All columns.
    pub fn new() -> ExportOptions {
        ExportOptions::default()
    }

    /// Writes only these columns, in this order, or all if none are named.
    /// `docs/export.md` lists them.
    pub fn columns(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> ExportOptions {
        self.columns = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
        self
    }
}

impl Runner<'_> {
    /// Writes games as a table: CSV to an output named `.csv`, and Parquet to any other.
    pub fn export(
        &mut self,
        games: &Selection,
        output: impl AsRef<Path>,
        options: ExportOptions,
    ) -> Result<Found> {
        let table = Table::new(&options.columns)?;
        let games = &games.reading(table.stored_columns());
        let output = output.as_ref();
        match output.extension().is_some_and(|it| it.eq_ignore_ascii_case("csv")) {
            true => self.export_csv(games, output, table),
            false => self.export_parquet(games, output, table),
        }
    }

    fn export_csv(&mut self, games: &Selection, output: &Path, table: Table) -> Result<Found> {
        let mut output = self.output(output, Content::Text, &games.paths())?;
        output.put(&CsvLines::header(table.schema().fields().iter().map(|it| &it.name()[..])))?;
        let to_text = move |batch: &mut Batch| Ok(arrow::csv::lines(&table.read(batch)?));
        let found = self.run(games, &self.pool_for(games)?, to_text, |text| output.put(&text))?;
        output.commit().map(|()| found)
    }

    fn export_parquet(&mut self, games: &Selection, output: &Path, table: Table) -> Result<Found> {
        let mut output = self.output(output, Content::Binary, &games.paths())?;
        let pool = self.pool_for(games)?;
        let mut file = ParquetFile::new(&mut output, table.schema(), &pool)?;
        let table = Arc::new(table.with_move_keys());
        let mut start = |group: RowGroup| {
            let table = Arc::clone(&table);
            file.add_row_group(group.batches.into_iter().map(move |mut it| table.read(&mut it)))
        };
        let mut group = RowGroup::default();
        let found = self.run(
            games,
            &pool,
            |batch| Ok(batch.without_columns()),
            |batch| {
                if !group.has_room_for(&batch) {
                    start(std::mem::take(&mut group))?;
                }
                group.push(batch);
                Ok(())
            },
        )?;
        if !group.batches.is_empty() {
            start(group)?;
        }
        file.finish(|| self.report(games.blocks(), Some(games.blocks())))?;
        output.commit().map(|()| found)
    }
}

/// The games of one row group, none of them read yet.
#[derive(Default)]
struct RowGroup {
    batches: Vec<Batch>,
    /// An estimate of the length of their source text.
    text: usize,
}

impl RowGroup {
    /// A group keeps to one archive, so that few are open at a time.
    fn has_room_for(&self, batch: &Batch) -> bool {
        self.batches
            .last()
            .is_none_or(|last| self.text < GROUP_TEXT && last.is_from(&batch.archive))
    }

    fn push(&mut self, batch: Batch) {
        let extent = batch.info().extent;
        self.text += extent.source_bytes * batch.games.len() / extent.games;
        self.batches.push(batch);
    }
}
