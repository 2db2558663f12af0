//! Whole jobs on files: pack, repack, remove, unpack, verify, salvage, merge, index and the rest.
//! Each runs on a pool of threads, reports progress, and writes its output safely.

mod block_builder;
mod catalog;
mod compare;
mod edit;
mod encode;
mod examine;
mod in_place;
mod index;
mod merge;
#[cfg(feature = "remote")]
pub mod mirror;
mod pack;
mod problems;
mod publish;
mod query;
mod remove;
mod repack;
mod rewrite;
mod salvage;
#[cfg(test)]
mod tests;
mod text_match;
mod unpack;
mod verify;

pub use block_builder::encode_text;
pub use catalog::Cataloged;
pub use compare::{CompareOptions, Comparison, Trial};
pub use encode::{EncodeOptions, Encoded};
pub use index::Indexed;
pub use pack::{PackOptions, Packed};
pub use problems::Problem;
pub use remove::{RemoveOptions, Removed};
pub use repack::RepackOptions;
pub use salvage::Salvaged;
pub use verify::CrossChecked;

use std::fmt;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use crate::index_builder::KnownLines;
use crate::storage::{Content, Output};
use crate::threads::lazy_pool;
use p16_chess::error::Result;
use p16_read::{Progress, Runner, Warnings};

/// Runs jobs, and holds the settings that all of them share.
///
/// A job takes what it reads, then where it writes, then its own options.
/// In every job the path `-` stands for stdin or stdout, and what is only read may be at an
/// `http://`, `https://` or `s3://` address. An output file appears whole or not at all: it is
/// written under another name, synced, and then renamed.
///
/// ```
/// use p16::{Job, Selection};
///
/// let mut job = Job::new().threads(2).on_warning(|warning| eprintln!("{warning}"));
/// assert!(job.count(&Selection::open("tests/golden/1-fast-1.p16a")?)?.games > 0);
/// # Ok::<(), p16::Error>(())
/// ```
#[must_use]
pub struct Job<'a> {
    #[doc(hidden)]
    pub runner: Runner<'a>,
    pub(crate) overwrite: bool,
    /// Set between the start of an archive and the build of its index.
    known_lines: Option<Arc<KnownLines>>,
}

impl Default for Job<'_> {
    fn default() -> Self {
        Job { runner: Runner::new(lazy_pool(0)), overwrite: false, known_lines: None }
    }
}

impl<'a> Job<'a> {
    /// A job that uses all cores, overwrites nothing and reports nothing.
    pub fn new() -> Job<'a> {
        Job::default()
    }

    /// Sets the number of threads. 0 is one for each core. No output depends on it. They are
    /// started when work first needs them, and end when the job is dropped.
    pub fn threads(self, threads: usize) -> Job<'a> {
        Job { runner: Runner { pool: lazy_pool(threads), ..self.runner }, ..self }
    }

    /// Lets an output replace an existing file.
    pub fn overwrite(self, overwrite: bool) -> Job<'a> {
        Job { overwrite, ..self }
    }

    /// Sets a callback for what a user should hear while a job runs: that an index cannot be
    /// used, that a scan will be long, that a name matches nobody, or that a download is tried again. It may be called on any
    /// thread. The wording may change.
    pub fn on_warning(self, callback: impl Fn(&str) + Send + Sync + 'static) -> Job<'a> {
        Job { runner: Runner { warnings: Warnings::to(callback), ..self.runner }, ..self }
    }

    /// Sets a callback that is called on the calling thread after each block.
    /// If it breaks, the job ends with [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled).
    pub fn on_progress(self, callback: impl FnMut(Progress) -> ControlFlow<()> + 'a) -> Job<'a> {
        Job { runner: Runner { on_progress: Some(Box::new(callback)), ..self.runner }, ..self }
    }

    /// An empty output for work that reads `inputs`.
    pub(crate) fn output(
        &self,
        path: &Path,
        content: Content,
        inputs: &[impl AsRef<Path>],
    ) -> Result<Output> {
        Output::create(path, content, inputs, self.overwrite)
    }
}

impl fmt::Debug for Job<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").field("overwrite", &self.overwrite).finish_non_exhaustive()
    }
}
