//! What all long work shares: its threads, and where its progress and its warnings go.

use std::ops::ControlFlow;

use crate::pool::{LazyPool, Pool};
use crate::warnings::Warnings;
use p16_chess::error::{Error, ErrorKind, Result};

/// How far a job has come.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The work that is finished: bytes, or blocks for a `Selection`, or rows
    /// for a comparison. It starts again at each pass over the data.
    pub done: u64,
    /// The whole work, in the same unit. It is unknown if an input is a pipe.
    pub total: Option<u64>,
}

type Callback<'a> = Box<dyn FnMut(Progress) -> ControlFlow<()> + 'a>;

pub struct Runner<'a> {
    pub pool: LazyPool,
    pub on_progress: Option<Callback<'a>>,
    pub warnings: Warnings,
}

impl Runner<'_> {
    pub fn new(pool: LazyPool) -> Self {
        Runner { pool, on_progress: None, warnings: Warnings::default() }
    }

    pub fn pool(&self) -> Result<Pool> {
        (**self.pool).clone()
    }

    /// Reports progress, and fails if the callback asks to stop.
    pub fn report(&mut self, done: u64, total: Option<u64>) -> Result<()> {
        match self.on_progress.as_mut().map(|callback| callback(Progress { done, total })) {
            Some(ControlFlow::Break(())) => Err(Error::new(ErrorKind::Cancelled, "interrupted")),
            _ => Ok(()),
        }
    }

    /// Runs a further pass, whose warnings would only repeat those of another.
    pub fn without_warnings<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let warnings = std::mem::take(&mut self.warnings);
        let result = work(self);
        self.warnings = warnings;
        result
    }
}
