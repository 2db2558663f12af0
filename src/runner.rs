//! The settings that all long work shares: its threads, whether outputs may replace files, and
//! where progress goes. The public `Job` is a front for one of these.

use std::ops::ControlFlow;
use std::path::Path;

use crate::storage::{Content, Output};
use crate::threads::{Pool, SharedPool};
use crate::warnings::Warnings;
use p16_chess::error::{Error, ErrorKind, Result};

/// How far a job has come.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The work that is finished: bytes, or blocks for a [`Selection`](crate::Selection), or rows
    /// for a comparison. It starts again at each pass over the data.
    pub done: u64,
    /// The whole work, in the same unit. It is unknown if an input is a pipe.
    pub total: Option<u64>,
}

type Callback<'a> = Box<dyn FnMut(Progress) -> ControlFlow<()> + 'a>;

#[derive(Default)]
pub struct Runner<'a> {
    /// 0 is one for each core.
    pub threads: usize,
    pub pool: SharedPool,
    pub overwrite: bool,
    pub on_progress: Option<Callback<'a>>,
    pub warnings: Warnings,
}

impl Runner<'_> {
    pub fn pool(&self) -> Result<Pool> {
        self.pool.get(self.threads)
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

    /// An empty output for work that reads `inputs`.
    pub fn output(
        &self,
        path: &Path,
        content: Content,
        inputs: &[impl AsRef<Path>],
    ) -> Result<Output> {
        let mut output = Output::open(path, content, inputs, self.overwrite)?;
        output.start_at(0)?;
        Ok(output)
    }
}
