//! Gives a month's new archive its name. What is there already is replaced only if the mirror
//! wrote it and nobody has changed it, or if all its games live on.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use super::record::{Holding, Record, Totals, stamp_of};
use crate::archive::Archive;
use crate::job::Job;
use crate::path::nonempty_file;
use crate::storage::{is_start_of, publish};
use crate::sys::{AccessLimit, FileInfo, rename_unless_taken};
use p16_chess::error::{At, Error, ErrorKind, Result};

/// What is to become of the file at a month's name.
pub enum Fate {
    /// It holds the new dump already.
    Kept(Holding),
    Replaced,
    /// The file is damaged or partial, and may hold games that the dump lacks.
    SetAside,
    /// The file is sound, and replacing it would lose games.
    InTheWay(Error),
}

/// Whether an error speaks against an archive, and not only against this reading of it.
pub fn is_unsound(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Damaged | ErrorKind::NotArchive | ErrorKind::Mismatch)
}

/// The file at a month's name and its record, and the staged archive and its record.
pub struct Succession<'a> {
    pub old: (&'a Path, &'a Record),
    pub new: (&'a Path, &'a Record),
    pub is_forced: bool,
}

impl Succession<'_> {
    pub fn fate(&self, job: &mut Job) -> Result<Fate> {
        let (path, record) = self.old;
        if nonempty_file(path).is_none() {
            return Ok(Fate::Replaced);
        }
        match self.fate_if_sound(job) {
            Err(error) if is_unsound(&error) => {}
            fate => return fate,
        }
        let is_as_written = match Archive::open(path) {
            Ok(old) => record.totals == Some(Totals::of(&old)),
            Err(_) => record.stamp == Some(stamp_of(path)?),
        };
        let holds_no_other_games = record.sha256().is_some()
            && !record.adopted
            && !record.changed
            && (is_as_written
                || File::open(self.new.0)
                    .and_then(|new| is_start_of(path, &new))
                    .at(path.display())?);
        Ok(if holds_no_other_games { Fate::Replaced } else { Fate::SetAside })
    }

    fn fate_if_sound(&self, job: &mut Job) -> Result<Fate> {
        let ((path, record), (staged, new_record)) = (self.old, self.new);
        let old = Archive::open(path)?;
        let is_partial = old.table().is_partial;
        let holding = new_record.holding(&old)?;
        if holding != Holding::Other && !is_partial {
            return job.verify_games(path).map(|_| Fate::Kept(holding));
        }
        if !record.adopted && record.holding(&old)? == Holding::Exactly {
            return Ok(Fate::Replaced);
        }
        job.each_sealed(&old, |_| Ok(()))?;
        if self.is_forced {
            return Ok(Fate::Replaced);
        }
        match job.check_games_live_on(&old, &Archive::open(staged)?.reader) {
            Err(error) if error.kind() == ErrorKind::Io(io::ErrorKind::AlreadyExists) => {
                Ok(if is_partial { Fate::SetAside } else { Fate::InTheWay(error) })
            }
            checked => checked.map(|()| Fate::Replaced),
        }
    }

    /// Renames the staged archive, which gets the permissions of the old one. Returns the new
    /// name of that, if it `sets_aside`.
    pub fn install(&self, sets_aside: bool) -> Result<Option<PathBuf>> {
        let (path, staged) = (self.old.0, self.new.0);
        if let Ok(old) = FileInfo::at(path) {
            let file = File::open(staged).at(staged.display())?;
            AccessLimit::of([&old].into_iter()).copy_permissions(&old, &file);
        }
        let aside = sets_aside.then(|| set_aside(path)).transpose().at(path.display())?;
        publish(staged, path, true, &path.display().to_string()).map(|()| aside)
    }
}

/// The new name does not end in `.p16a`, so queries on the folder pass over the file.
fn set_aside(path: &Path) -> io::Result<PathBuf> {
    let mut aside = path.with_added_extension("damaged");
    for number in 2.. {
        match rename_unless_taken(path, &aside) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                aside = path.with_added_extension(format!("damaged{number}"));
            }
            renamed => return renamed.map(|()| aside),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}
