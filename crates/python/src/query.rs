//! The native halves of two Python classes: `File` is under `p16.Archive`, and `Query` is under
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
use super::{Raise, jobs, named};
use p16::{Archive, Job, Selection, SortKey};
use p16_codec::Need;
use p16_read::Batch;
use p16_read::archive::GameNumber;
use p16_read::filter::FILTERS;
use p16_read::plan::Pass;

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
        let mut batch = cached.unwrap_or_else(|| Batch::of_game(&self.archive, number));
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
    fn select(&self, start: u64, stop: u64) -> PyResult<Query> {
        if start >= stop {
            return Ok(Query(Selection::default()));
        }
        self.archive.select(start + 1..=stop).map(Query).raise()
    }
}

/// The keyword of each filter, and the kind of its value: `Names`, `Range`, `List`, `Text` or `Switch`.
#[pyfunction]
pub fn filters() -> Vec<(String, String)> {
    FILTERS.iter().map(|kind| (kind.name.replace('-', "_"), format!("{:?}", kind.value))).collect()
}

/// A warning, if a filter is most likely not what was meant.
#[pyfunction]
pub fn hint(name: &str, value: &str) -> PyResult<Option<String>> {
    Ok(jobs::parse_filter(name, value)?.hint().map(|hint| format!("{name}={value:?}: {hint}")))
}

/// A selection of games. Each method that narrows it returns a new one.
#[pyclass(frozen, module = "p16._native")]
#[derive(Clone)]
pub struct Query(pub Selection);

impl Query {
    /// Starts the threads for a pass over its games.
    pub fn pass(&self, threads: usize) -> p16::Result<Pass> {
        Pass::on(&Job::new().threads(threads).on_warning(super::warn).runner, &self.0.query)
    }
}

#[pymethods]
impl Query {
    /// All games of archives and folders.
    #[new]
    fn open(py: Python<'_>, paths: Vec<PathBuf>) -> PyResult<Query> {
        py.detach(|| Selection::open_all(&paths)).map(Query).raise()
    }

    /// As `str`, since `pathlib` would take the `//` out of an address.
    fn paths(&self) -> Vec<OsString> {
        self.0.paths.iter().map(OsString::from).collect()
    }

    /// Whether its filters leave no game, as is known without opening an archive.
    fn is_ruled_out(&self) -> bool {
        let filters = self.0.query.filters();
        self.0.query.archives().iter().all(|archive| archive.outline.is_ruled_out_by(&filters))
    }

    fn filter(
        &self,
        name: &str,
        value: &str,
        either_side: bool,
        variations: bool,
    ) -> PyResult<Query> {
        let filter = jobs::parse_filter(name, value)?;
        Ok(Query(self.0.clone().filter(filter.widened(either_side, variations))))
    }

    fn unique(&self) -> Query {
        Query(self.0.clone().unique())
    }

    fn unique_moves(&self) -> Query {
        Query(self.0.clone().unique_moves())
    }

    fn sample(&self, size: u64, seed: u64) -> Query {
        Query(self.0.clone().sample(size, seed))
    }

    fn sort(&self, key: &str, reverse: bool) -> PyResult<Query> {
        Ok(Query(self.0.clone().sort(named("sort", key, SortKey::new(key))?, reverse)))
    }

    fn limit(&self, count: u64) -> Query {
        Query(self.0.clone().limit(count))
    }

    fn count(&self, py: Python<'_>, threads: usize) -> PyResult<u64> {
        Ok(jobs::run(py, threads, |mut job| job.count(&self.0))?.games)
    }

    fn games(&self, threads: usize) -> PyResult<Games> {
        let query = self.clone();
        let start = move || Ok(query.pass(threads)?.batches(&query.0.query, Need::ALL.into(), Ok));
        let batches = ForkSafe::new(start, |batch| !batch.games.is_empty());
        Ok(Games::new(Box::new(batches.raise()?)))
    }

    fn arrays(&self, py: Python<'_>, threads: usize, share: Share) -> PyResult<Arrays> {
        let decode = Box::new(TrainingGame::read);
        jobs::run(py, threads, |mut job| Shard::new(&mut job, &self.0, share, decode)).map(Arrays)
    }
}
