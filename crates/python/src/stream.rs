//! Hands the tables of games and of positions to DuckDB, Polars and PyArrow, through Arrow's C
//! stream interface. The columns themselves are defined in `p16_read::table`.

use std::time::Duration;

use arrow_array::ffi::FFI_ArrowSchema;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{RecordBatch, RecordBatchIterator};
use arrow_schema::ArrowError;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::fork::ForkSafe;
use super::planes::{self, Planes};
use super::query::Query;
use super::shard::{Shard, Share};
use super::{Raise, jobs};
use p16::PositionOptions;
use p16_read::table::arrow::{self, MoveEncoding};
use p16_read::table::games::GameTable;
use p16_read::table::positions::PositionTable;
use p16_read::table::{SeenRows, Table as AnyTable};
use p16_read::{Batch, Items, Weight};

fn schema_capsule<'py>(py: Python<'py>, table: &impl AnyTable) -> PyResult<Bound<'py, PyCapsule>> {
    let schema = FFI_ArrowSchema::try_from(&*arrow::schema(table));
    let schema = schema.map_err(|cause| PyValueError::new_err(cause.to_string()))?;
    PyCapsule::new_with_value(py, schema, c"arrow_schema")
}

/// A record batch for each chunk of rows. Nothing is read until rows are asked for, and only a few
/// blocks are in memory at a time.
fn stream_capsule<'py, T: AnyTable + Clone>(
    py: Python<'py>,
    table: &T,
    games: &Query,
    threads: usize,
) -> PyResult<Bound<'py, PyCapsule>> {
    let (schema, table, games) = (arrow::schema(table), table.clone(), games.clone());
    let start = move || {
        let (pass, cutter, writer) = (games.pass(threads)?, table.clone(), table.clone());
        let cut = move |mut batch: Batch| {
            if batch.games.is_empty() { Ok(Vec::new()) } else { cutter.chunks(&mut batch) }
        };
        let (table, mut seen) = (table.clone(), SeenRows::default());
        let chunks = pass.batches(&games.0.query, table.stored_columns(), cut);
        let chunks = chunks.flat_map(move |chunks| match chunks {
            Ok(mut chunks) => {
                chunks.iter_mut().for_each(|chunk| table.drop_repeats(chunk, &mut seen));
                chunks.retain(|chunk| chunk.len > 0);
                chunks.into_iter().map(|chunk| (chunk.weight(), Ok(chunk))).collect()
            }
            Err(error) => vec![(Weight::default(), Err(error))],
        });
        let write = move |chunk: p16::Result<_>| {
            arrow::record_batch(&writer, &mut chunk?, MoveEncoding::Text)
        };
        Ok(Box::new(pass.pool.map_weighted(chunks, write)) as Items<RecordBatch>)
    };
    let rows = ForkSafe::new(start, |_| true).raise()?;
    let rows = rows.map(|rows| rows.map_err(|error| ArrowError::ExternalError(error.into())));
    let reader = Box::new(RecordBatchIterator::new(rows, schema));
    PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(reader), c"arrow_array_stream")
}

/// A choice of columns of games.
#[pyclass(frozen, module = "p16._native")]
pub struct Table(GameTable);

#[pymethods]
impl Table {
    #[new]
    fn new(columns: Vec<String>) -> PyResult<Table> {
        GameTable::new(&columns).map(Table).raise()
    }

    fn schema<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        schema_capsule(py, &self.0)
    }

    fn stream<'py>(
        &self,
        py: Python<'py>,
        query: &Query,
        threads: usize,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        stream_capsule(py, &self.0, query, threads)
    }
}

/// The keywords of `Selection.positions` that choose rows.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Rows {
    ply: Option<String>,
    min_clock: Option<f64>,
    matching: bool,
    eval: Option<String>,
    distinct: bool,
}

/// A choice of rows and columns of the positions of some games.
#[pyclass(frozen, module = "p16._native")]
pub struct Positions {
    query: Query,
    options: PositionOptions,
    table: PositionTable,
}

#[pymethods]
impl Positions {
    #[new]
    fn new(query: &Query, rows: Rows, columns: Vec<String>) -> PyResult<Positions> {
        let Rows { ply, min_clock, matching, eval, distinct } = rows;
        let mut options =
            PositionOptions::new().matching(matching).distinct(distinct).columns(columns);
        let refuse =
            |name, range, cause| PyValueError::new_err(format!("{name}={range:?}: {cause}"));
        if let Some(range) = &ply {
            options = options.ply(range).map_err(|cause| refuse("ply", range, cause))?;
        }
        if let Some(range) = &eval {
            options = options.eval(range).map_err(|cause| refuse("eval", range, cause))?;
        }
        if let Some(seconds) = min_clock {
            options = options.min_clock(Duration::try_from_secs_f64(seconds).map_err(|_| {
                PyValueError::new_err(format!(
                    "min_clock must be a number of seconds, and is {seconds}"
                ))
            })?);
        }
        Ok(Positions { query: query.clone(), table: options.table(&query.0).raise()?, options })
    }

    fn schema<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        schema_capsule(py, &self.table)
    }

    fn stream<'py>(&self, py: Python<'py>, threads: usize) -> PyResult<Bound<'py, PyCapsule>> {
        stream_capsule(py, &self.table, &self.query, threads)
    }

    fn planes(&self, py: Python<'_>, threads: usize, share: Share, flip: bool) -> PyResult<Planes> {
        if self.table.is_distinct() {
            return Err(PyValueError::new_err("distinct goes with tables, and not with batches"));
        }
        let games = &self.query.0;
        let table = self.options.clone().columns(planes::COLUMNS).table(games).raise()?;
        let decoder = table.clone();
        let decode = Box::new(move |batch: &mut Batch| decoder.games(batch));
        let shard = jobs::run(py, threads, |mut job| Shard::new(&mut job, games, share, decode))?;
        Ok(Planes::new(shard, table, flip))
    }
}
