//! Hands the tables of games and of positions to DuckDB, Polars and PyArrow, through Arrow's C
//! stream interface. The columns themselves are defined in `p16_read::table`.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use arrow_array::ffi::FFI_ArrowSchema;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{RecordBatch, RecordBatchIterator};
use arrow_schema::{ArrowError, SchemaRef};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::fork::ForkSafe;
use super::planes::{self, Planes};
use super::query::Query;
use super::shard::{Shard, Share};
use super::{Raise, jobs, named};
use p16::PositionOptions;
use p16_read::Batch;
use p16_read::table::pushdown::Predicate;
use p16_read::table::scan::Scan;

fn stream_capsule(
    py: Python<'_>,
    rows: impl Iterator<Item = p16::Result<RecordBatch>> + Send + 'static,
    schema: SchemaRef,
) -> PyResult<Bound<'_, PyCapsule>> {
    let rows = rows.map(|rows| rows.map_err(|error| ArrowError::ExternalError(error.into())));
    let reader = Box::new(RecordBatchIterator::new(rows, schema));
    PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(reader), c"arrow_array_stream")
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

impl Rows {
    fn options(self) -> PyResult<PositionOptions> {
        let mut options = PositionOptions::new().matching(self.matching).distinct(self.distinct);
        if let Some(range) = &self.ply {
            options = named("ply", range, options.ply(range))?;
        }
        if let Some(range) = &self.eval {
            options = named("eval", range, options.eval(range))?;
        }
        if let Some(seconds) = self.min_clock {
            options = options.min_clock(Duration::try_from_secs_f64(seconds).map_err(|_| {
                PyValueError::new_err(format!(
                    "min_clock must be a number of seconds, and is {seconds}"
                ))
            })?);
        }
        Ok(options)
    }
}

/// Some columns of some games, or of their positions.
#[pyclass(frozen, module = "p16._native")]
pub struct Table {
    games: Query,
    positions: Option<PositionOptions>,
    scan: Scan,
    threads: usize,
}

impl Table {
    /// Nothing is read until rows are asked for, and only a few blocks are in memory at a time.
    fn rows(&self, scan: Scan) -> PyResult<ForkSafe<RecordBatch>> {
        let (games, threads) = (self.games.clone(), self.threads);
        ForkSafe::new(move || Ok(scan.rows(&games.pass(threads)?)), |_| true).raise()
    }
}

#[pymethods]
impl Table {
    /// With no `rows` it is the table of games.
    #[new]
    fn new(
        games: &Query,
        rows: Option<Rows>,
        columns: Vec<String>,
        threads: usize,
    ) -> PyResult<Table> {
        let positions = rows.map(Rows::options).transpose()?;
        let rows = positions.as_ref().map(PositionOptions::rows);
        let scan = Scan::new(games.0.query.clone(), rows, &columns).raise()?;
        Ok(Table { games: games.clone(), positions, scan, threads })
    }

    fn names(&self) -> Vec<String> {
        self.scan.schema().fields().iter().map(|field| field.name().clone()).collect()
    }

    fn schema<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        let schema = FFI_ArrowSchema::try_from(&*self.scan.schema());
        let schema = schema.map_err(|cause| PyValueError::new_err(cause.to_string()))?;
        PyCapsule::new_with_value(py, schema, c"arrow_schema")
    }

    fn stream<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        stream_capsule(py, self.rows(self.scan.clone())?, self.scan.schema())
    }

    /// The columns, and no rows.
    fn empty(&self) -> Part {
        Part { rows: Vec::new(), schema: self.scan.schema() }
    }

    /// Some columns of at least the rows that a `Predicate` in JSON keeps.
    fn parts(&self, columns: Vec<String>, predicate: &str) -> PyResult<Parts> {
        // A predicate that is nested too deeply for the parser narrows nothing.
        let predicate = serde_json::from_str(predicate).unwrap_or(Predicate::UNKNOWN);
        let scan = self.scan.narrowed(&columns, &predicate).raise()?;
        Ok(Parts { schema: scan.schema(), rows: Mutex::new(self.rows(scan)?) })
    }

    fn planes(&self, py: Python<'_>, share: Share, flip: bool) -> PyResult<Planes> {
        if self.scan.is_in_order() {
            return Err(PyValueError::new_err("distinct goes with tables, and not with batches"));
        }
        let (games, options) = (&self.games.0, self.positions.clone().unwrap_or_default());
        let table = options.columns(planes::COLUMNS).table(games).raise()?;
        let decoder = table.clone();
        let decode = Box::new(move |batch: &mut Batch| decoder.games(batch));
        let shard =
            jobs::run(py, self.threads, |mut job| Shard::new(&mut job, games, share, decode))?;
        Ok(Planes::new(shard, table, flip))
    }
}

/// The rows of a table, in parts that are large enough for the cost of a step in Python not to count.
#[pyclass(frozen, module = "p16._native")]
pub struct Parts {
    rows: Mutex<ForkSafe<RecordBatch>>,
    schema: SchemaRef,
}

#[pymethods]
impl Parts {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    /// A part also ends after a moment, so that a query with a limit reads little.
    fn __next__(&self, py: Python<'_>) -> PyResult<Option<Part>> {
        const MOST_BYTES: usize = 4 << 20;
        const MOST_TIME: Duration = Duration::from_millis(20);
        let gather = || {
            let (mut rows, mut bytes, start) = (Vec::new(), 0, Instant::now());
            let mut source = self.rows.lock().unwrap_or_else(PoisonError::into_inner);
            for more in source.by_ref() {
                let more = more?;
                bytes += more.get_array_memory_size();
                rows.push(more);
                if bytes >= MOST_BYTES || start.elapsed() >= MOST_TIME {
                    break;
                }
            }
            Ok(rows)
        };
        let rows = py.detach(gather).raise()?;
        Ok((!rows.is_empty()).then(|| Part { rows, schema: self.schema.clone() }))
    }
}

/// Some rows in memory, as an Arrow stream.
#[pyclass(frozen, module = "p16._native")]
pub struct Part {
    rows: Vec<RecordBatch>,
    schema: SchemaRef,
}

#[pymethods]
impl Part {
    #[pyo3(signature = (requested_schema=None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        drop(requested_schema);
        stream_capsule(py, self.rows.clone().into_iter().map(Ok), self.schema.clone())
    }
}
