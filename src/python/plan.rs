//! The native halves of two Python classes: `File` is under `p16.Archive`, and `Plan` is under
//! `p16.Selection`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::arrays::{Arrays, TrainingGame};
use super::fork::ForkSafe;
use super::game::{Game, Games};
use super::shard::{Shard, Share};
use super::{Raise, jobs};
use crate::archive::GameNumber;
use crate::query::{Batch, Batches};
use crate::runner::Runner;
use crate::threads::Pool;
use crate::warnings::Warnings;
use crate::{Archive, Selection};
use p16_codec::Need;

/// An open archive.
#[pyclass(frozen, module = "p16._native")]
pub struct File {
    archive: Archive,
    /// The block of the game that was last asked for, so that its neighbours need no decoding.
    cached_block: Mutex<Option<Batch>>,
}

#[pymethods]
impl File {
    #[new]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<File> {
        let archive = py.detach(|| Archive::open(path)).raise()?;
        Ok(File { archive, cached_block: Mutex::new(None) })
    }

    /// Without the secrets of an address.
    fn name(&self) -> &str {
        self.archive.name()
    }

    fn __len__(&self) -> usize {
        self.archive.len() as usize
    }

    fn info<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        jobs::info(py, self.archive.info())
    }

    /// For each block, how many games there are up to its end.
    fn block_ends(&self) -> Vec<u64> {
        self.archive.entries().iter().map(|entry| entry.info.games().end).collect()
    }

    /// `index` counts from 0.
    fn game(&self, py: Python<'_>, index: u64) -> PyResult<Game> {
        // This only checks that the game exists.
        self.archive.select(index + 1..=index + 1).raise()?;
        let number = GameNumber::from_zero_based(index);
        let block = self.archive.block_of(number);
        // The lock is held only with the GIL, so a fork never finds it taken.
        let cached = self.cached_block.lock().ok().and_then(|mut cached| cached.take());
        let cached = cached.filter(|batch| batch.block == block);
        let mut batch =
            cached.unwrap_or_else(|| Batch::new(self.archive.clone(), block, 0, Vec::new()));
        batch.games = vec![batch.info().games_before(number)];
        let game = py
            .detach(|| {
                batch.prefetch(&Need::ALL.into());
                Game::read(&mut batch, 0)
            })
            .raise()?;
        if let Ok(mut cached) = self.cached_block.lock() {
            *cached = Some(batch);
        }
        Ok(game)
    }

    /// The games of a Python slice: counted from 0, and without `stop`.
    fn select(&self, start: u64, stop: u64) -> PyResult<Plan> {
        if start >= stop {
            return Ok(Plan(Selection::default()));
        }
        self.archive.select(start + 1..=stop).map(Plan).raise()
    }
}

/// A warning, if a filter is most likely not what was meant.
#[pyfunction]
pub fn hint(name: &str, value: &str) -> PyResult<Option<String>> {
    Ok(jobs::parse_filter(name, value)?.hint().map(|hint| format!("{name}={value:?}: {hint}")))
}

/// A selection of games. Each method that narrows it returns a new one.
#[pyclass(frozen, module = "p16._native")]
#[derive(Clone)]
pub struct Plan(pub Selection);

impl Plan {
    /// The selected games of each block, and the threads that search for them.
    pub fn batches(&self, threads: usize) -> crate::Result<(Batches, Pool)> {
        let runner = Runner { threads, warnings: Warnings::to(super::warn), ..Runner::default() };
        let pool = runner.pool_for(&self.0)?;
        Ok((self.0.batches(&pool, runner.request(&self.0, &pool)), pool))
    }
}

#[pymethods]
impl Plan {
    /// All games of archives and folders.
    #[new]
    fn open(py: Python<'_>, paths: Vec<PathBuf>) -> PyResult<Plan> {
        py.detach(|| Selection::open_all(&paths)).map(Plan).raise()
    }

    /// As `str`, since `pathlib` would take the `//` out of an address.
    fn paths(&self) -> Vec<OsString> {
        self.0.paths().into_iter().map(OsString::from).collect()
    }

    fn filter(&self, name: &str, value: &str, either_side: bool) -> PyResult<Plan> {
        let filter = jobs::parse_filter(name, value)?;
        Ok(Plan(self.0.clone().filter(if either_side { filter.either_side() } else { filter })))
    }

    fn unique(&self) -> Plan {
        Plan(self.0.clone().unique())
    }

    fn unique_moves(&self) -> Plan {
        Plan(self.0.clone().unique_moves())
    }

    fn sample(&self, size: u64, seed: u64) -> Plan {
        Plan(self.0.clone().sample(size, seed))
    }

    fn limit(&self, count: u64) -> Plan {
        Plan(self.0.clone().limit(count))
    }

    fn count(&self, py: Python<'_>, threads: usize) -> PyResult<u64> {
        Ok(jobs::run(py, threads, |mut job| job.count(&self.0))?.games)
    }

    fn games(&self, threads: usize) -> PyResult<Games> {
        let plan = Plan(self.0.reading(Need::ALL));
        let batches =
            ForkSafe::new(move || Ok(plan.batches(threads)?.0), |it| !it.games.is_empty());
        Ok(Games::new(Box::new(batches.raise()?)))
    }

    fn arrays(&self, py: Python<'_>, threads: usize, share: Share) -> PyResult<Arrays> {
        let decode = Box::new(TrainingGame::read);
        jobs::run(py, threads, |mut job| Shard::new(&mut job, &self.0, share, decode)).map(Arrays)
    }
}
