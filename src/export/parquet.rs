//! Writes a table as Parquet. Each task makes and compresses one whole row group,
//! so that all of the work is parallel and only compressed bytes wait for their turn.

use std::io;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{
    ArrowColumnChunk, ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves,
};
use parquet::basic::{Compression, Encoding, ZstdLevel};
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::ColumnPath;

use crate::storage::Output;
use crate::threads::{Pool, Queue};
use p16_chess::error::{Error, ErrorKind, Result};

/// It bounds the memory, on any number of threads.
const MOST_GROUPS_AT_ONCE: usize = 16;

pub struct ParquetFile<'a> {
    name: Arc<str>,
    file: SerializedFileWriter<&'a mut Output>,
    factory: ArrowRowGroupWriterFactory,
    queue: Queue<Result<Vec<ArrowColumnChunk>>>,
    groups: usize,
}

impl<'a> ParquetFile<'a> {
    pub fn new(output: &'a mut Output, schema: SchemaRef, pool: &Pool) -> Result<ParquetFile<'a>> {
        let name: Arc<str> = output.name().into();
        let (file, factory) = ArrowWriter::try_new(output, schema, Some(properties()))
            .and_then(ArrowWriter::into_serialized_writer)
            .map_err(|error| explain(&name, error))?;
        let queue = pool.queue_of((2 * pool.threads() - 1).min(MOST_GROUPS_AT_ONCE));
        Ok(ParquetFile { name, file, factory, queue, groups: 0 })
    }

    /// Starts a task that draws `rows` and encodes them as the next row group.
    pub fn add_row_group(
        &mut self,
        rows: impl Iterator<Item = Result<RecordBatch>> + Send + 'static,
    ) -> Result<()> {
        let name = Arc::clone(&self.name);
        let writers = self.factory.create_column_writers(self.groups);
        let writers = writers.map_err(|error| explain(&name, error))?;
        self.groups += 1;
        self.queue.push(move || encode(rows, writers, &name));
        self.queue.make_room().map_or(Ok(()), |chunks| self.write(chunks?))
    }

    fn write(&mut self, chunks: Vec<ArrowColumnChunk>) -> Result<()> {
        let written = self.file.next_row_group().and_then(|mut group| {
            chunks.into_iter().try_for_each(|chunk| chunk.append_to_row_group(&mut group))?;
            group.close()
        });
        written.map(drop).map_err(|error| explain(&self.name, error))
    }

    /// Writes the row groups that are still being encoded, with a `report` after each, and the footer.
    pub fn finish(mut self, mut report: impl FnMut() -> Result<()>) -> Result<()> {
        while let Some(chunks) = self.queue.pop() {
            self.write(chunks?)?;
            report()?;
        }
        self.file.close().map(drop).map_err(|error| explain(&self.name, error))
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
    // Their values are too many for a dictionary to pay.
    let varied = "game id fen final_fen pawns knights bishops rooks white_pieces black_pieces";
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
