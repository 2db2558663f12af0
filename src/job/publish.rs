//! The last step of `pack`, `repack` and `remove`: the one place where their archive gets its name.

use std::io;
use std::path::Path;

use super::Job;
use crate::storage::Output;
use crate::sys::{FileInfo, Stamp};
use p16_chess::error::{Error, ErrorKind, Result};

/// The file at an output's name, or its absence, when a job decided that it may be replaced.
/// The output's lock keeps out other runs of p16, but not `cp` or `mv`.
pub struct ReplacedFile<'a> {
    path: &'a Path,
    pub stamp: Option<Stamp>,
}

impl<'a> ReplacedFile<'a> {
    /// Call this before the file is read.
    pub fn at(path: &'a Path) -> Result<ReplacedFile<'a>> {
        let stamp = match FileInfo::at(path) {
            Ok(file) => file.is_file.then_some(file.stamp),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(Error::io(path.display(), &error)),
        };
        Ok(ReplacedFile { path, stamp })
    }

    pub fn check_unchanged(&self) -> Result<()> {
        if ReplacedFile::at(self.path)?.stamp == self.stamp {
            return Ok(());
        }
        let cause = "another program changed it during the run, so it is left as it is";
        Err(Error::at(ErrorKind::Busy, self.path.display(), cause))
    }
}

impl Job<'_> {
    /// Gives a finished and checked archive its name.
    pub(super) fn publish(
        &mut self,
        output: Output,
        replaced: Option<&ReplacedFile>,
    ) -> Result<()> {
        if let Some(replaced) = replaced.filter(|_| output.is_file()) {
            replaced.check_unchanged()?;
        }
        output.commit()
    }
}
