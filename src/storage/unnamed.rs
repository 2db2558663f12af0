//! An output that has no name until it is whole, so that not even a kill leaves anything behind.
//! It suits files that can be made again, since an old file of its name is removed first.

use std::fs::{self, File, Metadata};
use std::io::{self, Seek};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD};

use super::access::AccessLimit;

pub struct UnnamedFile {
    file: File,
    target: PathBuf,
}

impl UnnamedFile {
    /// It gets the permissions of `source`.
    pub fn create(target: &Path, source: &Metadata) -> io::Result<UnnamedFile> {
        let file = tempfile::tempfile_in(folder_of(target))?;
        AccessLimit::of(std::iter::once(source)).copy_permissions(source, &file);
        Ok(UnnamedFile { file, target: target.to_owned() })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn folder(&self) -> &Path {
        folder_of(&self.target)
    }

    pub fn commit(mut self) -> io::Result<()> {
        self.file.sync_all()?;
        _ = fs::remove_file(&self.target);
        let descriptor = format!("/proc/self/fd/{}", self.file.as_raw_fd());
        if rustix::fs::linkat(CWD, descriptor, CWD, &self.target, AtFlags::SYMLINK_FOLLOW).is_ok() {
            return Ok(());
        }
        // Only Linux can name such a file, and not on every file system.
        let mut copy = tempfile::NamedTempFile::new_in(self.folder())?;
        self.file.rewind()?;
        io::copy(&mut self.file, copy.as_file_mut())?;
        let original = self.file.metadata()?;
        AccessLimit::of(std::iter::once(&original)).copy_permissions(&original, copy.as_file());
        copy.as_file().sync_all()?;
        copy.persist(&self.target).map(drop).map_err(io::Error::from)
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}
