//! Writes a table as Parquet. Each task makes and compresses one whole row group,
//! so that all of the work is parallel and only compressed bytes wait for their turn.

use std::io;
use std::path::Path;
use std::sync::Arc;

use arrow_array::RecordBatch;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowColumnWriter, compute_leaves};
use parquet::basic::{Compression, Encoding, ZstdLevel};
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::schema::types::ColumnPath;

use super::table::Written;
use crate::archive::Selection;
use crate::job::Job;
use crate::storage::Content;
use p16_chess::error::{Error, ErrorKind, Result};
use p16_read::Batch;
use p16_read::table::arrow::{self, MoveEncoding};
use p16_read::table::{Chunk, Table};

/// It bounds the memory, on any number of threads.
const MOST_GROUPS_AT_ONCE: usize = 16;
/// A row group ends with this much of the source's text, which is some 20,000 games of today.
const GROUP_TEXT: usize = 48 << 20;

impl Job<'_> {
    pub(super) fn write_parquet<T: Table>(
        &mut self,
        games: &Selection,
        output: &Path,
        table: T,
    ) -> Result<Written> {
        let mut output = self.output(output, Content::Binary, &games.paths)?;
        let name: Arc<str> = output.name().into();
        let failed = |error| explain(&name, error);
        let (mut file, factory) =
            ArrowWriter::try_new(&mut output, arrow::schema(&table), Some(properties()))
                .and_then(ArrowWriter::into_serialized_writer)
                .map_err(failed)?;
        let mut write = |columns: Result<Vec<ArrowColumnChunk>>| {
            let mut group = file.next_row_group().map_err(failed)?;
            columns?
                .into_iter()
                .try_for_each(|it| it.append_to_row_group(&mut group))
                .map_err(failed)?;
            group.close().map(drop).map_err(failed)
        };
        let (table, pool) = (Arc::new(table), self.runner.pool()?);
        let mut queue = pool.queue_of((2 * pool.threads() - 1).min(MOST_GROUPS_AT_ONCE));
        let mut groups = 0;
        let mut start = |group: Vec<Chunk<T>>| {
            let writers = factory.create_column_writers(groups).map_err(failed)?;
            groups += 1;
            let (table, name) = (Arc::clone(&table), Arc::clone(&name));
            let rows = group
                .into_iter()
                .map(move |mut it| arrow::record_batch(&*table, &mut it, MoveEncoding::Keys));
            queue.push(move || encode(rows, writers, &name));
            queue.make_room().map_or(Ok(()), &mut write)
        };
        let (mut group, mut text_bytes) = (Vec::<Chunk<T>>::new(), 0);
        let written = self.for_each_chunk(games, &table, |mut chunk| {
            // A group keeps to one archive, so that few are open at a time.
            let batches =
                group.last().and_then(|last| last.batch.as_ref().zip(chunk.batch.as_ref()));
            let is_other =
                |(a, b): (&Batch, &Batch)| b.origins.is_none() && !a.archive.is(&b.archive);
            if text_bytes >= GROUP_TEXT || batches.is_some_and(is_other) {
                start(std::mem::take(&mut group))?;
                text_bytes = 0;
            }
            text_bytes += chunk.text_bytes;
            chunk.batch.iter_mut().for_each(Batch::forget_columns);
            group.push(chunk);
            Ok(())
        })?;
        if !group.is_empty() {
            start(group)?;
        }
        while let Some(columns) = queue.pop() {
            write(columns)?;
            self.runner.report(games.query.blocks(), Some(games.query.blocks()))?;
        }
        file.close().map_err(failed)?;
        output.commit().map(|()| written)
    }
}

fn properties() -> WriterProperties {
    let path = |path: &str| ColumnPath::new(path.split('.').map(str::to_owned).collect());
    let mut properties = WriterProperties::builder()
        // This gives nested fields the names of Parquet's specification in place of Arrow's.
        .set_coerce_types(true)
        .set_compression(Compression::ZSTD(ZstdLevel::default()))
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_write_batch_size(1 << 13)
        .set_column_encoding(path("game"), Encoding::DELTA_BINARY_PACKED);
    // These columns have too many values for a dictionary to pay.
    let varied = "game id fen final_fen pgn pawns knights bishops rooks white_pieces black_pieces";
    for name in varied.split(' ') {
        properties = properties.set_column_dictionary_enabled(path(name), false);
    }
    // No query is narrowed by the least and greatest of these, and there is one for every ply.
    for list in ["moves", "san", "words", "clocks"] {
        let items = path(&format!("{list}.list.element"));
        properties = properties.set_column_statistics_enabled(items, EnabledStatistics::None);
    }
    properties.build()
}

fn encode(
    rows: impl Iterator<Item = Result<RecordBatch>>,
    mut writers: Vec<ArrowColumnWriter>,
    name: &str,
) -> Result<Vec<ArrowColumnChunk>> {
    let failed = |error| explain(name, error);
    for rows in rows {
        let rows = rows?;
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

fn explain(name: &str, error: ParquetError) -> Error {
    if let ParquetError::External(cause) = &error
        && let Some(cause) = cause.downcast_ref::<io::Error>()
    {
        return Error::io(name, cause);
    }
    Error::at(ErrorKind::Io(io::ErrorKind::Other), name, error)
}
