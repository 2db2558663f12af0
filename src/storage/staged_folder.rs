//! Many outputs that grow at once. They are written in a hidden folder, with no file kept open,
//! and get their names together at the end.

use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use super::access::AccessLimit;
use super::staging::{already_exists, is_same_file, rename_unless_taken, sync_folder_of};
use crate::error::{At, Error, ErrorKind, Result};
use crate::path::{display_name, is_address, is_standard, system_path};

const HIDDEN_NAME: &str = ".p16-partial";

pub struct StagedFolder {
    folder: PathBuf,
    hidden: PathBuf,
    /// The hidden folder, locked.
    lock: File,
    inputs: Vec<Metadata>,
    access: AccessLimit,
    overwrite: bool,
}

impl StagedFolder {
    /// Creates the folder if it is missing, and clears away what a killed run has left in it.
    pub fn open(folder: &Path, inputs: &[&Path], overwrite: bool) -> Result<StagedFolder> {
        if is_address(folder) || is_standard(folder) {
            let cause = "is not a folder that can be written";
            return Err(Error::at(ErrorKind::InvalidArgument, display_name(folder), cause));
        }
        fs::create_dir_all(folder).at(folder.display())?;
        let hidden = folder.join(HIDDEN_NAME);
        match fs::DirBuilder::new().mode(0o700).create(&hidden) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            created => created.at(folder.display())?,
        }
        let flags = libc::O_NOFOLLOW | libc::O_DIRECTORY;
        let lock =
            File::options().read(true).custom_flags(flags).open(&hidden).at(hidden.display())?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                return Err(Error::at(
                    ErrorKind::Busy,
                    folder.display(),
                    "another run is writing in it",
                ));
            }
            Err(TryLockError::Error(error)) => return Err(Error::io(hidden.display(), &error)),
        }
        for leftover in hidden.read_dir().at(hidden.display())? {
            leftover.and_then(|it| fs::remove_file(it.path())).at(hidden.display())?;
        }
        let inputs: Vec<_> =
            inputs.iter().filter_map(|it| system_path(it).metadata().ok()).collect();
        let access = AccessLimit::of(inputs.iter());
        Ok(StagedFolder { folder: folder.to_owned(), hidden, lock, inputs, access, overwrite })
    }

    /// Where a file is until `commit`.
    pub fn path(&self, number: usize) -> PathBuf {
        self.hidden.join(number.to_string())
    }

    pub fn append(&self, number: usize, bytes: &[u8]) -> Result<()> {
        let mut options = File::options();
        options.append(true).create(true).mode(self.access.creation_mode());
        let mut file = options.open(self.path(number)).at(self.folder.display())?;
        self.access.share_with_group(&file);
        file.write_all(bytes).at(self.folder.display())
    }

    /// Gives each file its name, by its number. If any name cannot be had, none is given.
    pub fn commit(self, names: &[String]) -> Result<Vec<PathBuf>> {
        let targets: Vec<PathBuf> = names.iter().map(|name| self.folder.join(name)).collect();
        for target in &targets {
            let Ok(existing) = target.symlink_metadata() else { continue };
            if existing.is_dir() || self.inputs.iter().any(|input| is_same_file(input, &existing)) {
                let cause = "is in the way: it is an input, or a folder";
                return Err(Error::at(ErrorKind::BadInput, target.display(), cause));
            }
            if !self.overwrite {
                return Err(already_exists(&target.display().to_string()));
            }
        }
        self.sync(targets.len()).at(self.folder.display())?;
        for (number, target) in targets.iter().enumerate() {
            let staged = self.path(number);
            match self.overwrite {
                true => fs::rename(&staged, target),
                false => rename_unless_taken(&staged, target),
            }
            .at(target.display())?;
        }
        sync_folder_of(&self.hidden).at(self.folder.display()).map(|()| targets)
    }

    /// Syncing thousands of files one by one would take longer than writing them.
    fn sync(&self, files: usize) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        if files > 1 {
            return Ok(rustix::fs::syncfs(&self.lock)?);
        }
        (0..files).try_for_each(|number| File::open(self.path(number))?.sync_all())
    }
}

impl Drop for StagedFolder {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.hidden);
        _ = self.lock.unlock();
    }
}
