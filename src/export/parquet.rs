//! Writes the table as Parquet. Each task decodes and compresses one whole row group,
//! so that all of the work is parallel and only compressed bytes wait for their turn.

use std::io;
use std::path::Path;
use std::sync::Arc;

use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowColumnWriter, compute_leaves};
use parquet::basic::{Compression, Encoding, ZstdLevel};
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::schema::types::ColumnPath;

use super::arrow::Table;
use crate::error::{Error, ErrorKind, Result};
use crate::query::{Batch, Found, Selection};
use crate::runner::Runner;
use crate::storage::Content;

/// A row group ends with this much of the source's text, which is some 20,000 games of today.
const GROUP_TEXT: usize = 48 << 20;
/// It bounds the memory, on any number of threads.
const MOST_GROUPS_AT_ONCE: usize = 16;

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
    /// Writes games as a Parquet table. It needs the feature `parquet`, which is on by default.
    pub fn export(
        &mut self,
        games: &Selection,
        output: impl AsRef<Path>,
        options: ExportOptions,
    ) -> Result<Found> {
        let table = Arc::new(Table::new(&options.columns)?);
        let mut output = self.output(output.as_ref(), Content::Binary, &games.paths())?;
        let name: Arc<str> = output.name().into();
        let failed = |error| explain(&name, error);
        let (mut file, factory) =
            ArrowWriter::try_new(&mut output, table.schema(), Some(properties()))
                .and_then(ArrowWriter::into_serialized_writer)
                .map_err(failed)?;
        let mut write = |chunks: Result<Vec<ArrowColumnChunk>>| {
            let mut group = file.next_row_group().map_err(failed)?;
            chunks?
                .into_iter()
                .try_for_each(|chunk| chunk.append_to_row_group(&mut group))
                .map_err(failed)?;
            group.close().map(drop).map_err(failed)
        };
        let pool = self.pool_for(games)?;
        let mut queue = pool.queue_of((2 * pool.threads() - 1).min(MOST_GROUPS_AT_ONCE));
        let mut numbers = 0..;
        let mut start = |group: RowGroup| {
            let writers =
                factory.create_column_writers(numbers.next().unwrap_or(0)).map_err(failed)?;
            let table = Arc::clone(&table);
            let name = Arc::clone(&name);
            queue.push(move || group.encode(&table, writers, &name));
            queue.make_room().map_or(Ok(()), &mut write)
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
        while let Some(chunks) = queue.pop() {
            write(chunks)?;
            self.report(games.blocks(), Some(games.blocks()))?;
        }
        file.close().map_err(failed)?;
        output.commit().map(|()| found)
    }
}

fn properties() -> WriterProperties {
    let path = |path: &str| ColumnPath::new(path.split('.').map(str::to_owned).collect());
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::default()))
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_column_encoding(path("game"), Encoding::DELTA_BINARY_PACKED);
    for unique in ["game", "id"] {
        properties = properties.set_column_dictionary_enabled(path(unique), false);
    }
    // No query is narrowed by the least and greatest of these, and there is one for every ply.
    for items in ["moves.list.item", "words.list.item", "clocks.list.item"] {
        properties = properties.set_column_statistics_enabled(path(items), EnabledStatistics::None);
    }
    properties.build()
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

    fn encode(
        self,
        table: &Table,
        mut writers: Vec<ArrowColumnWriter>,
        name: &str,
    ) -> Result<Vec<ArrowColumnChunk>> {
        let failed = |error| explain(name, error);
        for mut batch in self.batches {
            let rows = table.read(&mut batch)?;
            let mut writers = writers.iter_mut();
            for (field, array) in rows.schema().fields().iter().zip(rows.columns()) {
                for (leaf, writer) in
                    compute_leaves(field, array).map_err(failed)?.iter().zip(&mut writers)
                {
                    writer.write(leaf).map_err(failed)?;
                }
            }
        }
        writers.into_iter().map(|writer| writer.close().map_err(failed)).collect()
    }
}

fn explain(name: &str, error: ParquetError) -> Error {
    if let ParquetError::External(cause) = &error
        && let Some(cause) = cause.downcast_ref::<io::Error>()
    {
        return Error::io(name, cause);
    }
    Error::at(ErrorKind::Io(io::ErrorKind::Other), name, error)
}
