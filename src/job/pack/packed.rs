//! The report of a job that has packed an archive.

use std::path::Path;

use super::append::Coverage;
use crate::job::{Indexed, Job, Problem};
use p16_chess::error::{ErrorKind, Result};
use p16_read::archive::Info;

/// What [`Job::pack`](crate::Job::pack) or [`Job::repack`](crate::Job::repack) did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Packed {
    /// The totals of the archive.
    pub info: Info,
    /// The first few problem games. `info` counts all of them.
    pub problems: Vec<Problem>,
    /// What was not packed, such as the rest of a broken input, and whatever else may not be as
    /// intended, such as an empty pipe or an input that was not deleted.
    pub warnings: Vec<String>,
    /// Whether the archive was left as it was: by `skip_existing`, or by an append that found
    /// nothing new.
    pub skipped: bool,
    /// The inputs that were packed whole.
    pub inputs_added: u64,
    /// The inputs that were not packed, because the archive held their text already.
    pub inputs_skipped: u64,
    /// The inputs of an append of which the archive held a part, so that only the rest was added.
    pub inputs_grown: u64,
    /// The bytes of text that an earlier, interrupted run had packed already.
    pub resumed_bytes: u64,
    /// The index, if one was asked for or kept current.
    pub index: Option<Indexed>,
    /// The SHA-256 of the download, if it was hashed.
    pub(in crate::job) sha256: Option<[u8; 32]>,
    /// The first part of an input that is not in the archive, if there is one.
    pub(in crate::job) omission: Option<String>,
}

impl Packed {
    pub(in crate::job) fn of(info: Info) -> Packed {
        Packed {
            info,
            problems: Vec::new(),
            warnings: Vec::new(),
            skipped: false,
            inputs_added: 0,
            inputs_skipped: 0,
            inputs_grown: 0,
            resumed_bytes: 0,
            index: None,
            sha256: None,
            omission: None,
        }
    }

    /// `coverage` is empty unless the run is an append.
    pub(super) fn count_inputs(&mut self, inputs: usize, coverage: &[Coverage]) {
        let count = |is: fn(&&Coverage) -> bool| coverage.iter().filter(is).count() as u64;
        self.inputs_grown = count(|input| input.has_held_text && input.has_new_text);
        self.inputs_skipped = count(|input| !input.has_new_text);
        self.inputs_added = inputs as u64 - self.inputs_grown - self.inputs_skipped;
    }
}

impl Job<'_> {
    /// Builds the index of an archive that has just changed. The change itself succeeded and must
    /// not be run again, so a failure here is a warning.
    pub(in crate::job) fn renew_index(
        &mut self,
        archive: &Path,
        packed: &mut Packed,
    ) -> Result<()> {
        match self.index(archive) {
            Ok(indexed) => packed.index = Some(indexed),
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            Err(error) => packed.warnings.push(format!("the index is not up to date: {error}")),
        }
        Ok(())
    }
}
