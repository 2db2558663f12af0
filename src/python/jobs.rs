//! Long jobs, which run without the GIL and stop at Ctrl-C.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use super::Raise;
use crate::error::Result;
use crate::{Archive, Info, Job, Layout, Level, PackOptions};

/// Each look at the signals waits for the GIL, which a busy thread may hold for milliseconds.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Raises what a signal handler raised, if that is what stopped the job.
pub fn run<T: Send>(
    py: Python<'_>,
    threads: usize,
    work: impl FnOnce(Job<'_>) -> Result<T> + Send,
) -> PyResult<T> {
    let (mut raised, mut checked) = (None, Instant::now());
    let result = py.detach(|| {
        work(Job::new().threads(threads).on_progress(|_| {
            if raised.is_none() && checked.elapsed() >= SIGNAL_INTERVAL {
                raised = Python::attach(|py| py.check_signals()).err();
                checked = Instant::now();
            }
            if raised.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        }))
    });
    raised.map_or_else(|| result.raise(), Err)
}

fn by_name<T: Copy>(all: &[T], name_of: fn(T) -> &'static str, name: &str) -> PyResult<T> {
    all.iter().copied().find(|&it| name_of(it) == name).ok_or_else(|| {
        let names: Vec<_> = all.iter().copied().map(name_of).collect();
        PyValueError::new_err(format!("\"{name}\" is not one of {}", names.join(", ")))
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    level: String,
    layout: String,
    strict: bool,
    partial: bool,
    skip_existing: bool,
    overwrite: bool,
    threads: usize,
}

/// The totals of the archive, and a warning for each thing that was not packed.
#[pyfunction]
pub fn pack(
    py: Python<'_>,
    inputs: Vec<PathBuf>,
    output: PathBuf,
    options: Options,
) -> PyResult<(Bound<'_, PyDict>, Vec<String>)> {
    let Options { level, layout, strict, partial, skip_existing, overwrite, threads } = options;
    let level = by_name(&[Level::Store, Level::Fast, Level::Best], Level::name, &level)?;
    let layout = by_name(&[Layout::Squares, Layout::San], Layout::name, &layout)?;
    let options = PackOptions::new()
        .level(level)
        .layout(layout)
        .strict(strict)
        .partial(partial)
        .skip_existing(skip_existing);
    let packed = run(py, threads, |job| job.overwrite(overwrite).pack(&inputs, output, options))?;
    Ok((info(py, packed.info)?, packed.warnings))
}

#[pyfunction]
pub fn unpack(
    py: Python<'_>,
    archive: PathBuf,
    output: PathBuf,
    overwrite: bool,
    threads: usize,
) -> PyResult<()> {
    run(py, threads, |job| job.overwrite(overwrite).unpack(&Archive::open(archive)?, output))
}

pub fn info(py: Python<'_>, info: Info) -> PyResult<Bound<'_, PyDict>> {
    let fields = PyDict::new(py);
    fields.set_item("games", info.games)?;
    fields.set_item("plies", info.plies)?;
    fields.set_item("problem_games", info.problem_games)?;
    fields.set_item("source_bytes", info.source_bytes)?;
    fields.set_item("archive_bytes", info.archive_bytes)?;
    fields.set_item("level", info.level.map_or("mixed", Level::name))?;
    fields.set_item("layout", info.layout.map(Layout::name))?;
    fields.set_item("format_version", info.format_version)?;
    fields.set_item("partial", info.partial)?;
    fields.set_item("columns", info.columns.into_py_dict(py)?)?;
    Ok(fields)
}
