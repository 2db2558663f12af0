//! Rows of positions as Arrow record batches, for Parquet, Python and Spark.

use std::sync::Arc;

use arrow_array::builder::{
    ArrayBuilder, BooleanBuilder, Float64Builder, Int32Builder, Int64Builder, StringBuilder,
    UInt16Builder, UInt64Builder,
};
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::SchemaRef;

use super::PositionTable;
use super::columns::PositionValues;
use super::games::RowChunk;
use super::row::PositionRow;

/// An array that is built a row at a time.
trait RowSink {
    fn push(&mut self, row: &PositionRow<'_>);
    fn finish(&mut self) -> ArrayRef;
}

/// A builder, and the function that appends a row's value to it.
impl<B: ArrayBuilder, F: FnMut(&mut B, &PositionRow<'_>)> RowSink for (B, F) {
    fn push(&mut self, row: &PositionRow<'_>) {
        self.1(&mut self.0, row);
    }

    fn finish(&mut self) -> ArrayRef {
        self.0.finish()
    }
}

fn sink<B: ArrayBuilder>(
    builder: B,
    append: impl FnMut(&mut B, &PositionRow<'_>) + 'static,
) -> Box<dyn RowSink> {
    Box::new((builder, append))
}

fn sink_for(values: PositionValues, rows: usize) -> Box<dyn RowSink> {
    let texts = || StringBuilder::with_capacity(rows, 8 * rows);
    match values {
        PositionValues::Text(write) => {
            let mut text = Vec::new();
            sink(texts(), move |array, row| {
                text.clear();
                array.append_option(write(row, &mut text).and(str::from_utf8(&text).ok()));
            })
        }
        PositionValues::UserText(text) => {
            sink(texts(), move |array, row| array.append_option(text(row)))
        }
        PositionValues::Bool(value) => {
            sink(BooleanBuilder::with_capacity(rows), move |array, row| {
                array.append_option(value(row));
            })
        }
        PositionValues::UInt16(number) => {
            sink(UInt16Builder::with_capacity(rows), move |array, row| {
                array.append_option(number(row));
            })
        }
        PositionValues::Int32(number) => {
            sink(Int32Builder::with_capacity(rows), move |array, row| {
                array.append_option(number(row));
            })
        }
        PositionValues::Int64(number) => {
            sink(Int64Builder::with_capacity(rows), move |array, row| {
                array.append_value(number(row));
            })
        }
        PositionValues::Bitboard(squares) => {
            sink(UInt64Builder::with_capacity(rows), move |array, row| {
                array.append_value(squares(row.board()).by_rank());
            })
        }
        PositionValues::Seconds(millis) => {
            sink(Float64Builder::with_capacity(rows), move |array, row| {
                array.append_option(millis(row).map(|millis| f64::from(millis) / 1000.0));
            })
        }
    }
}

impl PositionTable {
    pub fn schema(&self) -> SchemaRef {
        Arc::clone(self.record_batch(&RowChunk::default()).schema_ref())
    }

    pub fn record_batch(&self, chunk: &RowChunk) -> RecordBatch {
        let mut sinks: Vec<_> =
            self.columns.iter().map(|it| sink_for(it.values, chunk.rows)).collect();
        self.for_each_row(chunk, |row| sinks.iter_mut().for_each(|sink| sink.push(row)));
        let arrays =
            self.columns.iter().zip(&mut sinks).map(|(it, sink)| (it.name, sink.finish(), true));
        RecordBatch::try_from_iter_with_nullable(arrays).expect("each column has every row")
    }
}
