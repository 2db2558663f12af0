//! The partial file in which an output is written, beside its final name. The lock on it keeps
//! other runs out, and a run renames or removes it only while it is the file that it locked.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::sys::{self, AccessLimit, FileInfo};
use p16_chess::error::{At, Error, ErrorKind, Result};

pub const PARTIAL_EXTENSION: &str = "p16-partial";
pub const RESUME_EXTENSION: &str = "p16-resume";
/// A second partial file, which is made from the first under its lock and gets the final name.
pub const SUCCESSOR_EXTENSION: &str = "p16-joined";

/// `target` with a further extension.
pub fn side_path(target: &Path, extension: &str) -> PathBuf {
    let mut name = target.as_os_str().to_owned();
    name.push(".");
    name.push(extension);
    name.into()
}

/// A locked partial file. Dropping it removes the file and its checkpoints.
pub struct Staging {
    /// The output's name in messages.
    name: String,
    /// The final name, with any link resolved.
    pub target: PathBuf,
    partial: PathBuf,
    /// The only descriptor of the file: on SMB, the lock shuts out every other.
    pub file: Arc<File>,
    pub access: AccessLimit,
    overwrite: bool,
    /// Whether the files stay when this is dropped.
    pub keep: bool,
}

impl Staging {
    /// Opens the partial file as an earlier run left it, or creates it.
    pub fn open(
        name: &str,
        target: PathBuf,
        overwrite: bool,
        access: AccessLimit,
    ) -> Result<Staging> {
        if !overwrite && target.symlink_metadata().is_ok() {
            return Err(already_exists(name));
        }
        let staging = Staging::lock(name, target, PARTIAL_EXTENSION, overwrite, access)?;
        sys::mend_replacement(&staging.target).at(name)?;
        // Nothing can go on from what a killed run has left there.
        _ = fs::remove_file(side_path(&staging.target, SUCCESSOR_EXTENSION));
        Ok(staging)
    }

    /// A second partial file for the same final name.
    pub fn successor(&self) -> Result<Staging> {
        let (target, access) = (self.target.clone(), self.access.clone());
        Staging::lock(&self.name, target, SUCCESSOR_EXTENSION, self.overwrite, access)
    }

    fn lock(
        name: &str,
        target: PathBuf,
        extension: &str,
        overwrite: bool,
        access: AccessLimit,
    ) -> Result<Staging> {
        let partial = side_path(&target, extension);
        let file = Arc::new(lock(name, &partial, &access)?);
        access.share_with_group(&file);
        Ok(Staging { name: name.to_owned(), target, partial, file, access, overwrite, keep: false })
    }

    /// Whether the partial name still leads to the locked file. If someone has deleted that file,
    /// another run may have created a new one.
    fn owns_partial_name(&self) -> bool {
        let named = FileInfo::of_link(&self.partial);
        named.is_ok_and(|named| FileInfo::of(&self.file).is_ok_and(|own| own.is_same_file(&named)))
    }

    /// Renames the file, which must have been synced, and syncs its folder.
    pub fn commit(mut self) -> Result<()> {
        let partial = self.partial.clone();
        if !self.owns_partial_name() {
            let cause = format!("{} was removed or replaced during the run", partial.display());
            return Err(Error::at(ErrorKind::Io(io::ErrorKind::NotFound), &self.name, cause));
        }
        _ = fs::remove_file(side_path(&self.target, RESUME_EXTENSION));
        publish(&partial, &self.target, self.overwrite, &self.name)?;
        self.keep = true;
        sys::sync_folder_of(&self.target).at(&self.name)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        if !self.keep && self.owns_partial_name() {
            if self.partial.extension().is_some_and(|extension| extension == PARTIAL_EXTENSION) {
                _ = fs::remove_file(side_path(&self.target, RESUME_EXTENSION));
            }
            _ = fs::remove_file(&self.partial);
        }
    }
}

/// Gives a whole and synced file its final name. Every output of p16 appears by this step. The caller
/// then syncs the folder. Messages call the output by `name`.
pub fn publish(staged: &Path, target: &Path, overwrite: bool, name: &str) -> Result<()> {
    match if overwrite {
        sys::replace(staged, target)
    } else {
        sys::rename_unless_taken(staged, target)
    } {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Err(already_exists(name)),
        renamed => renamed.at(name),
    }
}

/// Why a file or a folder cannot be locked. `busy` is the cause if another run holds it.
pub fn lock_error(error: TryLockError, name: &str, busy: &str) -> Error {
    match error {
        TryLockError::WouldBlock => Error::at(ErrorKind::Busy, name, busy),
        TryLockError::Error(error) => Error::io(format_args!("{name}: cannot lock it"), &error),
    }
}

pub fn already_exists(name: &str) -> Error {
    Error::at(ErrorKind::Io(io::ErrorKind::AlreadyExists), name, "already exists")
}

/// Opens and locks the partial file. The system releases the lock when the process ends.
fn lock(name: &str, partial: &Path, access: &AccessLimit) -> Result<File> {
    let mut may_discard = true;
    loop {
        let file = access.open(partial).at(name)?;
        sys::try_lock(&file).map_err(|it| lock_error(it, name, "another run is writing it"))?;
        let locked = FileInfo::of(&file).at(name)?;
        if !locked.is_file {
            return Err(Error::argument(format_args!("{}: is in the way", partial.display())));
        }
        // The last holder may have renamed or removed the file before it released the lock.
        if !FileInfo::at(partial).is_ok_and(|named| named.is_same_file(&locked)) {
            continue;
        }
        // A leftover is not reused if it has a second name, or if too many could have opened it.
        // That is tried once, since some file systems give every new file the same mode.
        if may_discard && (locked.has_other_names || !access.allows(&locked)) {
            may_discard = false;
            fs::remove_file(partial).at(partial.display())?;
            continue;
        }
        return Ok(file);
    }
}
