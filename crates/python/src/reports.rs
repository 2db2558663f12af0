//! What a selection can be summed up as or written to. A report reaches Python as the JSON that
//! the command prints.

use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::query::Query;
use super::{jobs, named};
use p16::internal::report::{explored_json, stats_json};
use p16::{BookOptions, ExtractOptions, Format, Key, Layout, Position, SplitOptions, Strip};
use p16_read::aggregate::{emptying_filter, position_after};

/// The keywords of `Selection.write` and `Selection.split`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Writing {
    format: String,
    strip: Option<String>,
    max_plies: Option<usize>,
    level: String,
    overwrite: bool,
    threads: usize,
}

impl Writing {
    /// `None` for an archive.
    fn format(&self) -> PyResult<Option<Format>> {
        let mut strip =
            self.strip.as_ref().map(|it| named("strip", it, Strip::new(it))).transpose()?;
        if let Some(plies) = self.max_plies {
            strip = Some(strip.unwrap_or_default().max_plies(plies));
        }
        Ok(Some(match (&*self.format, strip) {
            ("pgn" | "standard", Some(strip)) => Format::Standard(strip),
            (_, Some(_)) => {
                let name = if self.strip.is_some() { "strip" } else { "max_plies" };
                return Err(PyValueError::new_err(format!("{name} goes with PGN alone")));
            }
            ("pgn", _) => Format::Pgn,
            ("standard", _) => Format::Standard(Strip::default()),
            ("uci", _) => Format::Uci,
            ("san", _) => Format::San,
            ("jsonl", _) => Format::JsonlWithMatches,
            ("p16", _) => Format::P16(Layout::Squares),
            ("p16a", _) => return Ok(None),
            (other, _) => {
                let known = "pgn, standard, uci, san, jsonl, p16 or p16a";
                return Err(PyValueError::new_err(format!("format={other:?}: expected {known}")));
            }
        }))
    }

    fn packing(&self) -> PyResult<ExtractOptions> {
        Ok(ExtractOptions::new().level(jobs::parse_level(&self.level)?))
    }
}

/// `position` is a FEN, or else moves.
#[pyfunction]
pub fn explore(
    py: Python<'_>,
    query: &Query,
    threads: usize,
    is_fen: bool,
    position: String,
    depth: usize,
    min_games: u64,
) -> PyResult<String> {
    let position = match is_fen {
        true => named("fen", &position, Position::from_fen(&position))?,
        false => named("moves", &position, position_after(&query.0.query, &position))?,
    };
    jobs::run(py, threads, |mut job| {
        let explored = job.explore_lines(&query.0, &position, depth, min_games)?;
        if explored.total.games == 0
            && let Some(filter) = emptying_filter(&mut job.runner, &query.0.query, &position)?
        {
            super::warn(&format!("games reach this position, but none is left by {filter}"));
        }
        Ok(jobs::to_json(&explored_json(&position, &explored, depth > 1)))
    })
}

#[pyfunction]
pub fn stats(
    py: Python<'_>,
    query: &Query,
    threads: usize,
    by: Option<&str>,
    top: Option<usize>,
) -> PyResult<String> {
    let key = by.map(|by| named("by", by, Key::new(by))).transpose()?;
    jobs::run(py, threads, |mut job| {
        let stats = job.stats(&query.0, key.as_slice())?;
        let mut rows = stats.tables.into_iter().next().unwrap_or_default();
        rows.truncate(top.unwrap_or(usize::MAX));
        Ok(jobs::to_json(&stats_json(&stats.total, key.as_ref(), &rows)))
    })
}

/// Returns the number of games.
#[pyfunction]
pub fn write(py: Python<'_>, query: &Query, output: PathBuf, options: Writing) -> PyResult<u64> {
    let (format, packing) = (options.format()?, options.packing()?);
    let found = jobs::run(py, options.threads, |job| match format {
        Some(format) => job.overwrite(options.overwrite).print(&query.0, output, format),
        None => job.overwrite(options.overwrite).extract(&query.0, output, packing),
    });
    Ok(found?.games)
}

/// Returns each value and its file.
#[pyfunction]
pub fn split(
    py: Python<'_>,
    query: &Query,
    by: &str,
    folder: PathBuf,
    options: Writing,
) -> PyResult<Vec<(Option<String>, PathBuf)>> {
    let key = named("by", by, Key::new(by))?;
    let files = match options.format()? {
        Some(format) => SplitOptions::new().format(format),
        None => SplitOptions::new().archives(options.packing()?),
    };
    let split = jobs::run(py, options.threads, |job| {
        job.overwrite(options.overwrite).split(&query.0, &key, folder, files)
    })?;
    Ok(split.files.into_iter().map(|file| (file.key, file.path)).collect())
}

/// Returns the games, the positions and the entries.
#[pyfunction]
pub fn book(
    py: Python<'_>,
    query: &Query,
    threads: usize,
    output: PathBuf,
    depth: usize,
    min_games: u64,
    overwrite: bool,
) -> PyResult<[u64; 3]> {
    let options = BookOptions::new().depth(depth).min_games(min_games);
    let totals =
        jobs::run(py, threads, |job| job.overwrite(overwrite).book(&query.0, output, options))?;
    if totals.other_variants > 0 {
        let games = totals.other_variants;
        super::warn(&format!("{games} games are left out: a book holds standard chess alone"));
    }
    Ok([totals.games, totals.positions, totals.entries])
}
