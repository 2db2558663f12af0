//! Whole jobs on files: pack, repack, unpack, verify, salvage, merge, encode and compare.
//! Each runs on a pool of threads, reports progress, and writes its output safely.

mod append;
mod compare;
mod encode;
mod encode_chunk;
mod examine;
mod existing;
mod export;
mod index;
mod merge;
#[cfg(feature = "remote")]
pub mod mirror;
mod pack;
mod pack_options;
mod packer;
mod publish;
mod query;
mod repack;
mod resume;
mod salvage;
mod snapshot;
#[cfg(test)]
mod tests;
mod text_hash;
mod text_match;
mod unpack;
mod verify;

pub use compare::{CompareOptions, Comparison, Trial};
pub use encode::{EncodeOptions, Encoded};
#[cfg(feature = "dev")]
pub(crate) use encode_chunk::encode_chunk;
pub use index::{IndexInfo, Indexed};
pub use pack::{Packed, Problem};
pub use pack_options::PackOptions;
pub use query::{choosing_among_visits, emptying_filter};
pub use repack::RepackOptions;
pub use salvage::Salvaged;
pub use verify::CrossChecked;

use std::fmt;
use std::ops::ControlFlow;

use crate::runner::{Progress, Runner};
use crate::threads::SharedPool;
use crate::warnings::Warnings;

/// Runs jobs, and holds the settings that all of them share.
///
/// A job takes what it reads, then where it writes, then its own options.
/// In every job the path `-` stands for stdin or stdout, and what is only read may be at an
/// `http://`, `https://` or `s3://` address. An output file appears whole or not at all: it is
/// written under another name, synced, and then renamed.
#[derive(Default)]
#[must_use]
pub struct Job<'a> {
    pub(crate) runner: Runner<'a>,
}

impl<'a> Job<'a> {
    /// A job that uses all cores, overwrites nothing and reports nothing.
    pub fn new() -> Job<'a> {
        Job::default()
    }

    /// Sets the number of threads. 0 is one for each core. No output depends on it. They are
    /// started when work first needs them, and end when the job is dropped.
    pub fn threads(self, threads: usize) -> Job<'a> {
        Job { runner: Runner { threads, pool: SharedPool::default(), ..self.runner } }
    }

    /// Lets an output replace an existing file.
    pub fn overwrite(self, overwrite: bool) -> Job<'a> {
        Job { runner: Runner { overwrite, ..self.runner } }
    }

    /// Sets a callback for what a user should hear while a job runs: that an index cannot be
    /// used, that a scan will be long, that a name matches nobody, or that a download is tried again. It may be called on any
    /// thread. The wording may change.
    pub fn on_warning(self, callback: impl Fn(&str) + Send + Sync + 'static) -> Job<'a> {
        Job { runner: Runner { warnings: Warnings::to(callback), ..self.runner } }
    }

    /// Sets a callback that is called on the calling thread after each block.
    /// If it breaks, the job ends with [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled).
    pub fn on_progress(self, callback: impl FnMut(Progress) -> ControlFlow<()> + 'a) -> Job<'a> {
        Job { runner: Runner { on_progress: Some(Box::new(callback)), ..self.runner } }
    }
}

impl fmt::Debug for Job<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job")
            .field("threads", &self.runner.threads)
            .field("overwrite", &self.runner.overwrite)
            .finish_non_exhaustive()
    }
}

/// Makes a job use the threads of others, which must have asked for as many.
pub fn with_pool<'a>(job: Job<'a>, pool: &SharedPool) -> Job<'a> {
    Job { runner: Runner { pool: pool.clone(), ..job.runner } }
}
