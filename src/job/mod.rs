//! Whole jobs on files: pack, repack, remove, unpack, verify, salvage, merge, encode and compare.
//! Each runs on a pool of threads, reports progress, and writes its output safely.

mod append;
mod block_builder;
mod bundle;
mod compare;
mod delete;
mod edit;
mod encode;
mod examine;
mod existing;
mod export;
mod in_place;
mod index;
mod merge;
#[cfg(feature = "remote")]
pub mod mirror;
mod origin_mark;
mod pack;
mod pack_options;
mod packed;
mod packer;
mod problems;
mod publish;
mod query;
mod remove;
mod repack;
mod replace;
mod resume;
mod rewrite;
mod salvage;
mod snapshot;
#[cfg(test)]
mod tests;
mod text_hash;
mod text_match;
mod unpack;
mod verify;

#[cfg(feature = "dev")]
pub(crate) use block_builder::encode_text;
pub use compare::{CompareOptions, Comparison, Trial};
pub use encode::{EncodeOptions, Encoded};
pub use index::{IndexInfo, Indexed};
pub use pack_options::PackOptions;
pub use packed::Packed;
pub use problems::Problem;
pub use query::{choosing_among_visits, emptying_filter};
pub use remove::{RemoveOptions, Removed};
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

/// Makes a job pass on only the warnings that something is wrong, as a quiet run does.
pub fn on_alarm<'a>(job: Job<'a>, callback: impl Fn(&str) + Send + Sync + 'static) -> Job<'a> {
    Job { runner: Runner { warnings: Warnings::alarms_to(callback), ..job.runner } }
}

/// Makes a job use the threads of others, which must have asked for as many.
pub fn with_pool<'a>(job: Job<'a>, pool: &SharedPool) -> Job<'a> {
    Job { runner: Runner { pool: pool.clone(), ..job.runner } }
}
