//! Hands the tables of games and of positions to DuckDB, Polars and PyArrow, through Arrow's C
//! stream interface. The columns themselves are defined in `export`.

use std::time::Duration;

use arrow_array::ffi::FFI_ArrowSchema;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{RecordBatch, RecordBatchIterator};
use arrow_schema::{ArrowError, SchemaRef};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::fork::{ForkSafe, Items};
use super::plan::Plan;
use super::planes::{self, Planes};
use super::shard::{Shard, Share};
use super::{Raise, jobs};
use crate::export::positions::{PositionTable, RowChunk};
use crate::export::{PositionFormat, PositionOptions, arrow};
use crate::query::{Batch, Batches};
use crate::threads::Pool;
use p16_chess::error::Result;

fn schema_capsule(py: Python<'_>, schema: SchemaRef) -> PyResult<Bound<'_, PyCapsule>> {
    let schema = FFI_ArrowSchema::try_from(&*schema);
    let schema = schema.map_err(|cause| PyValueError::new_err(cause.to_string()))?;
    PyCapsule::new_with_value(py, schema, c"arrow_schema")
}

/// `to_rows` gets the batches that have games. Nothing is read until rows are asked for.
fn stream_capsule<'py>(
    py: Python<'py>,
    schema: SchemaRef,
    plan: Plan,
    threads: usize,
    to_rows: impl Fn(Batches, Pool) -> Items<RecordBatch> + Send + 'static,
) -> PyResult<Bound<'py, PyCapsule>> {
    let start = move || {
        let (batches, pool) = plan.batches(threads)?;
        let has_games =
            |batch: &Result<Batch>| !batch.as_ref().is_ok_and(|batch| batch.games.is_empty());
        Ok(to_rows(Box::new(batches.filter(has_games)), pool))
    };
    let rows = ForkSafe::new(start, |_| true).raise()?;
    let rows = rows.map(|rows| rows.map_err(|error| ArrowError::ExternalError(error.into())));
    let reader = Box::new(RecordBatchIterator::new(rows, schema));
    PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(reader), c"arrow_array_stream")
}

/// A choice of columns of games.
#[pyclass(frozen, module = "p16._native")]
pub struct Table(arrow::Table);

#[pymethods]
impl Table {
    #[new]
    fn new(columns: Vec<String>) -> PyResult<Table> {
        arrow::Table::new(&columns).map(Table).raise()
    }

    fn schema<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        schema_capsule(py, self.0.schema())
    }

    /// A record batch for each block that has games.
    fn stream<'py>(
        &self,
        py: Python<'py>,
        plan: &Plan,
        threads: usize,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        let table = self.0.clone();
        let plan = Plan(plan.0.reading(table.stored_columns()));
        stream_capsule(py, self.0.schema(), plan, threads, move |batches, pool| {
            let table = table.clone();
            Box::new(pool.map(batches, move |batch| table.read(&mut batch?)))
        })
    }
}

/// A choice of rows and columns of the positions of some games.
#[pyclass(frozen, module = "p16._native")]
pub struct Positions {
    plan: Plan,
    options: PositionOptions,
    table: PositionTable,
}

#[pymethods]
impl Positions {
    #[new]
    fn new(
        plan: &Plan,
        ply: Option<&str>,
        min_clock: Option<f64>,
        matching: bool,
        columns: Vec<String>,
    ) -> PyResult<Positions> {
        // Any format that has columns would do.
        let mut options =
            PositionOptions::new().format(PositionFormat::Csv).matching(matching).columns(columns);
        if let Some(range) = ply {
            let refuse = |cause| PyValueError::new_err(format!("ply={range:?}: {cause}"));
            options = options.ply(range).map_err(refuse)?;
        }
        if let Some(seconds) = min_clock {
            options = options.min_clock(Duration::try_from_secs_f64(seconds).map_err(|_| {
                PyValueError::new_err(format!(
                    "min_clock must be a number of seconds, and is {seconds}"
                ))
            })?);
        }
        Ok(Positions { plan: plan.clone(), table: options.table(&plan.0).raise()?, options })
    }

    fn schema<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        schema_capsule(py, self.table.schema())
    }

    /// A record batch for each chunk of rows.
    fn stream<'py>(&self, py: Python<'py>, threads: usize) -> PyResult<Bound<'py, PyCapsule>> {
        let table = self.table.clone();
        let plan = Plan(self.plan.0.reading(table.stored_columns()));
        stream_capsule(py, self.table.schema(), plan, threads, move |batches, pool| {
            let [decoder, writer] = [table.clone(), table.clone()];
            let chunks =
                pool.map(batches, move |batch| decoder.games(&mut batch?)).flat_map(|games| {
                    match games {
                        Ok(games) => RowChunk::split(games).into_iter().map(Ok).collect(),
                        Err(error) => vec![Err(error)],
                    }
                });
            Box::new(pool.map(chunks, move |chunk| Ok(writer.record_batch(&chunk?))))
        })
    }

    fn planes(&self, py: Python<'_>, threads: usize, share: Share, flip: bool) -> PyResult<Planes> {
        let games = &self.plan.0;
        let table = self.options.clone().columns(planes::COLUMNS).table(games).raise()?;
        let decoder = table.clone();
        let decode = Box::new(move |batch: &mut Batch| decoder.games(batch));
        let shard = jobs::run(py, threads, |mut job| Shard::new(&mut job, games, share, decode))?;
        Ok(Planes::new(shard, table, flip))
    }
}
