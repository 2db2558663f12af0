//! Either table of a query as Arrow record batches, for a host such as DuckDB, Polars or PyArrow.
//! The host names the columns that it uses, and may hand over its conditions.

use std::sync::{Arc, Mutex, PoisonError};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;

use super::arrow::{self, MoveEncoding};
use super::column::{Chunk, SeenRows, Table};
use super::games::GameTable;
use super::positions::{PositionTable, RowFilter};
use super::pushdown::Predicate;
use crate::archive::ColumnSet;
use crate::batch::Batch;
use crate::plan::{Pass, Query};
use crate::pool::{Items, Weight};
use p16_chess::error::Result;

/// A table of some games: the rows and the columns that it has.
#[derive(Clone)]
pub struct Scan {
    pub query: Query,
    /// Which positions get a row. `None` for the table of games.
    rows: Option<RowFilter>,
    table: Arc<dyn AnyTable>,
}

impl Scan {
    /// No names stand for the table's usual columns.
    pub fn new(query: Query, rows: Option<RowFilter>, columns: &[impl AsRef<str>]) -> Result<Scan> {
        let table: Arc<dyn AnyTable> = match &rows {
            Some(rows) => Arc::new(PositionTable::new(&query, rows.clone(), columns)?),
            None => Arc::new(GameTable::new(columns)?),
        };
        Ok(Scan { query, rows, table })
    }

    /// A scan of these columns. It has every row that the predicate keeps, and may have others.
    pub fn narrowed(&self, columns: &[impl AsRef<str>], predicate: &Predicate) -> Result<Scan> {
        let mut rows = self.rows.clone();
        // A row that the predicate drops may still hide a later one with the same position.
        let filters =
            if self.is_in_order() { Vec::new() } else { predicate.filters(rows.as_mut()) };
        Scan::new(filters.into_iter().fold(self.query.clone(), Query::filter), rows, columns)
    }

    /// Whether a row depends on all the rows before it, so that batches must be read in their order.
    pub fn is_in_order(&self) -> bool {
        self.rows.as_ref().is_some_and(|rows| rows.is_distinct)
    }

    pub fn schema(&self) -> SchemaRef {
        self.table.schema()
    }

    /// The columns of the archive that it reads.
    pub fn stored_columns(&self) -> ColumnSet {
        self.table.stored_columns()
    }

    /// The rows of one batch, made on the caller's thread. All batches of a pass share `seen`.
    pub fn rows_of(&self, batch: Batch, seen: &Mutex<SeenRows>) -> Result<Items<RecordBatch>> {
        Arc::clone(&self.table).rows_of(batch, seen)
    }

    /// All rows in order, made on the pool of a pass. Only a few blocks are in memory at a time.
    pub fn rows(&self, pass: &Pass) -> Items<RecordBatch> {
        Arc::clone(&self.table).rows(pass, &self.query)
    }
}

/// A `Table` whose type need not be known.
trait AnyTable: Send + Sync {
    fn schema(&self) -> SchemaRef;
    fn stored_columns(&self) -> ColumnSet;
    fn rows_of(self: Arc<Self>, batch: Batch, seen: &Mutex<SeenRows>)
    -> Result<Items<RecordBatch>>;
    fn rows(self: Arc<Self>, pass: &Pass, query: &Query) -> Items<RecordBatch>;
}

fn chunks_of<T: Table>(table: &T, mut batch: Batch) -> Result<Vec<Chunk<T>>> {
    if batch.games.is_empty() { Ok(Vec::new()) } else { table.chunks(&mut batch) }
}

fn drop_repeats<T: Table>(table: &T, chunks: &mut Vec<Chunk<T>>, seen: &mut SeenRows) {
    chunks.iter_mut().for_each(|chunk| table.drop_repeats(chunk, seen));
    chunks.retain(|chunk| chunk.len > 0);
}

impl<T: Table> AnyTable for T {
    fn schema(&self) -> SchemaRef {
        arrow::schema(self)
    }

    fn stored_columns(&self) -> ColumnSet {
        Table::stored_columns(self)
    }

    fn rows_of(self: Arc<T>, batch: Batch, seen: &Mutex<SeenRows>) -> Result<Items<RecordBatch>> {
        let mut chunks = chunks_of(&*self, batch)?;
        drop_repeats(&*self, &mut chunks, &mut seen.lock().unwrap_or_else(PoisonError::into_inner));
        let write = move |mut chunk| arrow::record_batch(&*self, &mut chunk, MoveEncoding::Text);
        Ok(Box::new(chunks.into_iter().map(write)))
    }

    fn rows(self: Arc<T>, pass: &Pass, query: &Query) -> Items<RecordBatch> {
        let (cutter, writer, mut seen) =
            (Arc::clone(&self), Arc::clone(&self), SeenRows::default());
        let cut = move |batch| chunks_of(&*cutter, batch);
        let chunks = pass.batches(query, Table::stored_columns(&*self), cut);
        let chunks = chunks.flat_map(move |chunks| match chunks {
            Ok(mut chunks) => {
                drop_repeats(&*self, &mut chunks, &mut seen);
                chunks.into_iter().map(|chunk| (chunk.weight(), Ok(chunk))).collect()
            }
            Err(error) => vec![(Weight::default(), Err(error))],
        });
        let write =
            move |chunk: Result<_>| arrow::record_batch(&*writer, &mut chunk?, MoveEncoding::Text);
        Box::new(pass.pool.map_weighted(chunks, write))
    }
}
