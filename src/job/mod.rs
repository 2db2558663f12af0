//! Whole jobs on files: pack, unpack, verify, salvage, merge, encode and compare.
//! This is where threads, order, progress and safe output meet.

mod assemble;
mod bare;
mod behind;
mod compare;
mod examine;
mod merge;
mod output;
mod pack;
mod packer;
mod removal;
mod resume;
mod salvage;
mod sink;
mod take_apart;
#[cfg(test)]
mod tests;
mod unpack;
mod verify;

pub(crate) use assemble::Assembler;
pub(crate) use bare::{BareFile, BareGame};
pub use bare::{EncodeOptions, Encoded};
pub use compare::{CompareOptions, Comparison, Trial};
pub(crate) use output::{Content, Output};
pub use pack::{PackOptions, Packed, Problem};
pub use salvage::Salvaged;
#[cfg(feature = "dev")]
pub(crate) use take_apart::take_apart;

use std::fmt;
use std::ops::ControlFlow;

use crate::error::{Error, ErrorKind, Result};
use crate::threads::Pool;

/// How far a job has come.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The bytes that have been dealt with, or for a [`Selection`](crate::Selection) the blocks,
    /// and for a comparison the rows.
    /// It starts again for each pass over the data.
    pub done: u64,
    /// All there is to do, unless the input is a pipe.
    pub total: Option<u64>,
}

type Callback<'a> = Box<dyn FnMut(Progress) -> ControlFlow<()> + 'a>;

/// Runs jobs, and holds the settings that all of them share.
///
/// A job takes what it reads, then where it writes, then its own options.
/// In every job the path `-` stands for stdin or stdout. An output file appears whole or not at
/// all: it is written under another name, synced, and then renamed.
#[derive(Default)]
#[must_use]
pub struct Job<'a> {
    threads: usize,
    overwrite: bool,
    on_progress: Option<Callback<'a>>,
}

impl<'a> Job<'a> {
    /// A job that uses all cores, overwrites nothing and reports nothing.
    pub fn new() -> Job<'a> {
        Job::default()
    }

    /// Sets the number of threads. 0 is one for each core. No output depends on it.
    pub fn threads(self, threads: usize) -> Job<'a> {
        Job { threads, ..self }
    }

    /// Lets an output replace an existing file.
    pub fn overwrite(self, overwrite: bool) -> Job<'a> {
        Job { overwrite, ..self }
    }

    /// Sets a callback that is called on the calling thread after each block.
    /// If it breaks, the job ends with [`ErrorKind::Cancelled`].
    pub fn on_progress(self, callback: impl FnMut(Progress) -> ControlFlow<()> + 'a) -> Job<'a> {
        Job { on_progress: Some(Box::new(callback)), ..self }
    }

    pub(crate) fn pool(&self) -> Result<Pool> {
        // Once glibc has freed a buffer this large, it keeps smaller ones for use again. Otherwise each
        // block's columns would be mapped afresh, at a page fault for every 4 KiB.
        drop(std::hint::black_box(Vec::<u8>::with_capacity(8 << 20)));
        Pool::new(self.threads)
    }

    pub(crate) fn report(&mut self, done: u64, total: Option<u64>) -> Result<()> {
        match self.on_progress.as_mut().map(|callback| callback(Progress { done, total })) {
            Some(ControlFlow::Break(())) => Err(Error::new(ErrorKind::Cancelled, "interrupted")),
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for Job<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job")
            .field("threads", &self.threads)
            .field("overwrite", &self.overwrite)
            .finish_non_exhaustive()
    }
}
