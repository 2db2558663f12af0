//! Many outputs that grow at once. They are written in a hidden folder, with no file kept open,
//! and get their names together at the end.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::compare::is_start_of;
use super::staging::{already_exists, lock_error, publish};
use crate::path::{display_name, input_info, is_address, is_standard};
use crate::sys::{self, AccessLimit, FileInfo, FolderLock};
use p16_chess::error::{At, Error, ErrorKind, Result};

const HIDDEN_NAME: &str = ".p16-partial";
/// This file is in the hidden folder from before the first output gets its name until the last has.
const NAMING_MARK: &str = "naming";

pub struct StagedFolder {
    folder: PathBuf,
    hidden: PathBuf,
    /// On the hidden folder.
    lock: FolderLock,
    inputs: Vec<FileInfo>,
    access: AccessLimit,
    overwrite: bool,
}

/// Removes all files of the hidden folder but the mark.
fn clear(hidden: &Path) -> io::Result<()> {
    for entry in hidden.read_dir()? {
        let entry = entry?;
        if entry.file_name() != NAMING_MARK {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

impl StagedFolder {
    /// Creates the folder if it is missing, and clears away what a killed run has left in it.
    pub fn open(folder: &Path, inputs: &[PathBuf], overwrite: bool) -> Result<StagedFolder> {
        if is_address(folder) || is_standard(folder) {
            let cause = "is not a folder that can be written";
            return Err(Error::at(ErrorKind::InvalidArgument, display_name(folder), cause));
        }
        fs::create_dir_all(folder).at(folder.display())?;
        let hidden = folder.join(HIDDEN_NAME);
        let busy =
            |it| lock_error(it, &folder.display().to_string(), "another run is writing in it");
        let lock = FolderLock::take(&hidden).map_err(busy)?;
        clear(&hidden).at(hidden.display())?;
        let inputs: Vec<_> = inputs.iter().filter_map(|it| input_info(it).ok()).collect();
        let access = AccessLimit::of(inputs.iter());
        Ok(StagedFolder { folder: folder.to_owned(), hidden, lock, inputs, access, overwrite })
    }

    /// Where a file is until `commit`.
    pub fn path(&self, number: usize) -> PathBuf {
        self.hidden.join(number.to_string())
    }

    pub fn append(&self, number: usize, bytes: &[u8]) -> Result<()> {
        let mut file = self.access.open(&self.path(number)).at(self.folder.display())?;
        self.access.share_with_group(&file);
        file.seek(SeekFrom::End(0)).and_then(|_| file.write_all(bytes)).at(self.folder.display())
    }

    /// Gives each file its name, by its number. If any name cannot be had, none is given.
    /// After a run that was killed in this step, a file that is there with the same bytes stays.
    pub fn commit(self, names: &[String]) -> Result<Vec<PathBuf>> {
        let targets: Vec<PathBuf> = names.iter().map(|name| self.folder.join(name)).collect();
        let mark = self.hidden.join(NAMING_MARK);
        let follows_kill = mark.exists();
        let mut is_named = vec![false; targets.len()];
        for (number, target) in targets.iter().enumerate() {
            let Ok(existing) = FileInfo::of_link(target) else { continue };
            if existing.is_folder || self.inputs.iter().any(|input| input.is_same_file(&existing)) {
                let cause = "is in the way: it is an input, or a folder";
                return Err(Error::at(ErrorKind::BadInput, target.display(), cause));
            }
            is_named[number] = follows_kill
                && existing.is_file
                && existing.len() == self.path(number).metadata().at(target.display())?.len()
                && File::open(self.path(number))
                    .and_then(|new| is_start_of(target, &new))
                    .at(target.display())?;
            if !self.overwrite && !is_named[number] {
                return Err(already_exists(&target.display().to_string()));
            }
        }
        File::create(&mark).at(self.folder.display())?;
        let staged: Vec<PathBuf> = (0..targets.len()).map(|number| self.path(number)).collect();
        self.lock.sync_files(&staged).at(self.folder.display())?;
        for ((staged, target), _) in staged.iter().zip(&targets).zip(is_named).filter(|it| !it.1) {
            publish(staged, target, self.overwrite, &target.display().to_string())?;
        }
        sys::sync_folder_of(&self.hidden)
            .and_then(|()| fs::remove_file(mark))
            .at(self.folder.display())?;
        Ok(targets)
    }
}

impl Drop for StagedFolder {
    fn drop(&mut self) {
        // While the mark is there, the folder stays for the run that will finish the naming.
        _ = clear(&self.hidden).and_then(|()| fs::remove_dir(&self.hidden));
    }
}
