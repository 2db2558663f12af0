//! Long jobs, which run without the GIL and stop at Ctrl-C.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::Raise;
use p16::internal::report::info_json;
use p16::{Archive, Filter, Info, Job, Layout, Level, PackOptions, RemoveOptions, RepackOptions};
use p16_chess::error::Result;

/// Each check for signals waits for the GIL, which a busy thread may hold for milliseconds.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Raises what a signal handler raised, if that is what stopped the job.
pub fn run<T: Send>(
    py: Python<'_>,
    threads: usize,
    work: impl FnOnce(Job<'_>) -> Result<T> + Send,
) -> PyResult<T> {
    let mut raised = None;
    let mut checked = Instant::now();
    let result = py.detach(|| {
        work(Job::new().threads(threads).on_warning(super::warn).on_progress(|_| {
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

pub fn parse_level(name: &str) -> PyResult<Level> {
    by_name(&[Level::Store, Level::Fast, Level::Best], Level::name, name)
}

pub fn parse_filter(name: &str, value: &str) -> PyResult<Filter> {
    Filter::new(&name.replace('_', "-"), value).map_err(|cause| match name {
        // A query is long, and the cause points into it.
        "scout" => {
            PyValueError::new_err(format!("scout: {}", super::printable(&cause.to_string())))
        }
        _ => PyValueError::new_err(format!("{name}={value:?}: {cause}")),
    })
}

fn parse_layout(name: &str) -> PyResult<Layout> {
    by_name(&[Layout::Squares, Layout::San], Layout::name, name)
}

/// The path after which an input's outputs are named.
#[pyfunction]
pub fn local_name(input: PathBuf) -> PathBuf {
    p16::internal::local_name(&input)
}

/// The archives at some paths, each once. A folder stands for those in it.
#[pyfunction]
pub fn archives_at(py: Python<'_>, paths: Vec<PathBuf>) -> PyResult<Vec<std::ffi::OsString>> {
    let paths = py.detach(|| p16::internal::paths_at_all(&paths)).raise()?;
    Ok(paths.into_iter().map(Into::into).collect())
}

/// Returns the index's path and length, the games, and whether it was there already.
#[pyfunction]
pub fn index(
    py: Python<'_>,
    archive: PathBuf,
    overwrite: bool,
    threads: usize,
) -> PyResult<(PathBuf, u64, u64, bool)> {
    let indexed = run(py, threads, |job| job.overwrite(overwrite).index(archive))?;
    Ok((indexed.index.path, indexed.index.bytes, indexed.games, indexed.skipped))
}

/// Returns the catalog's path, its archives and their games.
#[pyfunction]
pub fn catalog(py: Python<'_>, folder: PathBuf, overwrite: bool) -> PyResult<(PathBuf, u64, u64)> {
    let written = run(py, 1, |job| job.overwrite(overwrite).catalog(folder))?;
    Ok((written.path, written.archives, written.games))
}

/// Returns the totals, and the games whose main line pgn-reader reads otherwise.
#[pyfunction]
pub fn verify(
    py: Python<'_>,
    archive: PathBuf,
    against: Vec<PathBuf>,
    cross_check: bool,
    threads: usize,
) -> PyResult<(Bound<'_, PyDict>, Vec<u64>)> {
    let (totals, differing) = run(py, threads, |mut job| {
        let checked = match (cross_check, &against[..]) {
            (false, []) => return Ok((job.verify(archive)?, Vec::new())),
            (false, inputs) => return Ok((job.verify_against(archive, inputs)?, Vec::new())),
            (true, []) => job.cross_check(archive)?,
            (true, inputs) => job.cross_check_against(archive, inputs)?,
        };
        Ok((checked.info, checked.differing_games))
    })?;
    Ok((info(py, totals)?, differing))
}

/// The keywords of `p16.pack`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    level: Option<String>,
    layout: String,
    strict: bool,
    partial: bool,
    skip_existing: bool,
    append: bool,
    index: bool,
    sha256: Option<String>,
    overwrite: bool,
    threads: usize,
}

/// Returns the totals of the archive, and the warnings.
#[pyfunction]
pub fn pack(
    py: Python<'_>,
    inputs: Vec<PathBuf>,
    output: PathBuf,
    options: Options,
) -> PyResult<(Bound<'_, PyDict>, Vec<String>)> {
    let mut pack_options = PackOptions::new()
        .layout(parse_layout(&options.layout)?)
        .strict(options.strict)
        .partial(options.partial)
        .skip_existing(options.skip_existing)
        .index(options.index)
        .append(options.append);
    if let Some(level) = &options.level {
        pack_options = pack_options.level(parse_level(level)?);
    }
    if let Some(digits) = &options.sha256 {
        let refusal = |_| PyValueError::new_err("sha256 must be 64 hexadecimal digits");
        pack_options = pack_options.sha256(hex::FromHex::from_hex(digits.trim()).map_err(refusal)?);
    }
    let pack = |job: Job<'_>| job.overwrite(options.overwrite).pack(&inputs, output, pack_options);
    let packed = run(py, options.threads, pack)?;
    let report = info(py, packed.info)?;
    Ok((report, packed.warnings.iter().map(|warning| super::printable(warning)).collect()))
}

/// The keywords of `p16.remove`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Removal {
    /// The start and the end of each range of numbers. The end is not in it.
    games: Vec<(u64, u64)>,
    /// The name and the value of each filter, and whether it holds for either side and in side lines.
    filters: Vec<(String, String, bool, bool)>,
    duplicates: bool,
    dry_run: bool,
    overwrite: bool,
    threads: usize,
}

/// Returns the totals of the archive, with the games that were removed.
#[pyfunction]
pub fn remove(
    py: Python<'_>,
    archive: PathBuf,
    output: PathBuf,
    removal: Removal,
) -> PyResult<Bound<'_, PyDict>> {
    let mut options = RemoveOptions::new().duplicates(removal.duplicates).dry_run(removal.dry_run);
    for (start, end) in removal.games {
        options = options.games(start..end);
    }
    for (name, value, either_side, variations) in &removal.filters {
        let filter = parse_filter(name, value)?;
        options = options.filter(filter.widened(*either_side, *variations));
    }
    let remove = |job: Job<'_>| job.overwrite(removal.overwrite).remove(archive, output, options);
    let removed = run(py, removal.threads, remove)?;
    removed.warnings.iter().for_each(|warning| super::warn(warning));
    let report = info(py, removed.info)?;
    report.set_item("removed", removed.removed).map(|()| report)
}

/// Returns the totals of the new archive.
#[pyfunction]
pub fn repack(
    py: Python<'_>,
    archive: PathBuf,
    output: PathBuf,
    level: Option<String>,
    layout: Option<String>,
    overwrite: bool,
    threads: usize,
) -> PyResult<Bound<'_, PyDict>> {
    let mut options = RepackOptions::new();
    if let Some(level) = level {
        options = options.level(parse_level(&level)?);
    }
    if let Some(layout) = layout {
        options = options.layout(parse_layout(&layout)?);
    }
    let packed = run(py, threads, |job| job.overwrite(overwrite).repack(archive, output, options))?;
    info(py, packed.info)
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

/// The totals of an archive, as the command's JSON has them.
pub fn info(py: Python<'_>, info: Info) -> PyResult<Bound<'_, PyDict>> {
    Ok(py.import("json")?.call_method1("loads", (to_json(&info_json(&info)),))?.cast_into()?)
}

pub fn to_json(report: &impl serde::Serialize) -> String {
    serde_json::to_string(report).expect("all keys are text")
}
