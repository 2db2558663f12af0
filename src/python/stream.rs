//! Hands the table of games to DuckDB, Polars and PyArrow, through Arrow's C stream interface.
//! The columns themselves are defined in `export::arrow`.

use arrow_array::RecordBatchIterator;
use arrow_array::ffi::FFI_ArrowSchema;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_schema::ArrowError;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::Raise;
use super::plan::Plan;
use crate::error::Result;
use crate::export::arrow;
use crate::query::Batch;

/// A choice of columns.
#[pyclass(frozen, module = "p16._native")]
pub struct Table(arrow::Table);

#[pymethods]
impl Table {
    #[new]
    fn new(columns: Vec<String>) -> PyResult<Table> {
        arrow::Table::new(&columns).map(Table).raise()
    }

    fn schema<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        let schema = FFI_ArrowSchema::try_from(&*self.0.schema());
        let schema = schema.map_err(|cause| PyValueError::new_err(cause.to_string()))?;
        PyCapsule::new_with_value(py, schema, c"arrow_schema")
    }

    /// A record batch for each block that has games. Nothing is read until one is asked for.
    fn stream<'py>(
        &self,
        py: Python<'py>,
        plan: &Plan,
        threads: usize,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        let table = self.0.clone();
        let (batches, pool) = plan.batches(threads)?;
        let has_games =
            |batch: &Result<Batch>| !batch.as_ref().is_ok_and(|batch| batch.games.is_empty());
        let rows = pool.map(batches.filter(has_games), move |batch| table.read(&mut batch?));
        let rows = rows.map(|rows| rows.map_err(|error| ArrowError::ExternalError(error.into())));
        let reader = Box::new(RecordBatchIterator::new(rows, self.0.schema()));
        PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(reader), c"arrow_array_stream")
    }
}
