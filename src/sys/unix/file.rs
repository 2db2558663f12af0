//! Opening, reading, syncing and renaming files, beyond what the standard library does everywhere.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
pub use std::os::unix::fs::FileExt;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

/// Keeps other runs out for as long as the file is open. It does not hinder reading or writing.
pub fn try_lock(file: &File) -> Result<(), TryLockError> {
    file.try_lock()
}

/// The lock on a folder of p16's own.
pub struct FolderLock(File);

impl FolderLock {
    /// A folder that is missing is created for its owner alone.
    pub fn take(path: &Path) -> Result<FolderLock, TryLockError> {
        match fs::DirBuilder::new().mode(0o700).create(path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            created => created.map_err(TryLockError::Error)?,
        }
        let mut options = File::options();
        options.read(true).custom_flags(libc::O_NOFOLLOW | libc::O_DIRECTORY);
        let folder = options.open(path).map_err(TryLockError::Error)?;
        folder.try_lock().map(|()| FolderLock(folder))
    }

    /// Waits until some files of the folder are on the disk. Syncing thousands one by one would take
    /// longer than writing them, so Linux syncs their whole file system.
    pub fn sync_files(&self, files: &[impl AsRef<Path>]) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        if files.len() > 1 {
            return Ok(rustix::fs::syncfs(&self.0)?);
        }
        files.iter().try_for_each(|file| sync_file_at(file.as_ref()))
    }
}

impl Drop for FolderLock {
    /// A child process that is being started may hold a copy of the descriptor.
    fn drop(&mut self) {
        _ = self.0.unlock();
    }
}

/// Whether the system takes a name for that of a file in a folder. It has no `/` or `\`.
pub fn is_ordinary_name(_: &str) -> bool {
    true
}

/// Writes at the end of a file that `FileExt` may be reading meanwhile.
pub fn append(mut file: &File, bytes: &[u8]) -> io::Result<usize> {
    file.write(bytes)
}

/// The error for bytes that a file should have and does not.
pub fn missing_bytes() -> io::Error {
    io::Error::from_raw_os_error(libc::EIO)
}

/// Fills an empty buffer with `len` bytes of a file. Unlike `read_exact_at`, this needs no buffer
/// that is filled with zeros first.
pub fn read_into(buffer: &mut Vec<u8>, file: &File, offset: u64, len: usize) -> io::Result<()> {
    buffer.reserve_exact(len);
    while buffer.len() < len {
        let offset = offset + buffer.len() as u64;
        match rustix::io::pread(file, rustix::buffer::spare_capacity(buffer), offset) {
            Ok(0) => return Err(missing_bytes()),
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
    buffer.truncate(len);
    Ok(())
}

/// Starts writing a range to the disk, and drops from the cache what is there already. A length of 0
/// means all the rest. It is only a hint.
pub fn write_back(file: &File, start: u64, len: u64) {
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fadvise(file, start, len.try_into().ok(), rustix::fs::Advice::DontNeed);
    let _ = (file, start, len);
}

/// Waits until a file or a folder is on the disk.
pub fn sync(file: &File) -> io::Result<()> {
    or_plain_sync(file.sync_all(), file)
}

/// On macOS, `sync_all` asks the drive to empty its own cache too. A network share refuses that,
/// and takes a plain `fsync`. Any other error may mean that data is lost, and must not be retried.
fn or_plain_sync(full_sync: io::Result<()>, file: &File) -> io::Result<()> {
    const REFUSALS: [i32; 4] = [libc::ENOTSUP, libc::EOPNOTSUPP, libc::ENOTTY, libc::EINVAL];
    match full_sync {
        Err(error) if error.raw_os_error().is_some_and(|code| REFUSALS.contains(&code)) => {
            Ok(rustix::fs::fsync(file)?)
        }
        synced => synced,
    }
}

pub fn sync_file_at(path: &Path) -> io::Result<()> {
    sync(&File::open(path)?)
}

/// Stores a few bytes with a file. Not every file system can, so a failure is no error.
pub fn set_attribute(file: &File, name: &str, value: &[u8]) {
    _ = rustix::fs::fsetxattr(file, name, value, rustix::fs::XattrFlags::empty());
}

/// What `set_attribute` has stored, or nothing.
pub fn attribute(path: &Path, name: &str) -> Vec<u8> {
    let mut value = [0; 256];
    let len = rustix::fs::getxattr(path, name, &mut value[..]).unwrap_or(0);
    value[..len].to_vec()
}

/// Renames a file over another, which readers may have open.
pub fn replace(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

/// Mends what a run that was killed in `replace` has left at a name. A rename here is one step.
pub fn mend_replacement(_: &Path) -> io::Result<()> {
    Ok(())
}

pub fn rename_unless_taken(from: &Path, to: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        // Not every file system has this flag. Any other error recurs below.
        if renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE).is_ok() {
            return Ok(());
        }
    }
    match to.symlink_metadata() {
        Ok(_) => Err(io::ErrorKind::AlreadyExists.into()),
        Err(_) => fs::rename(from, to),
    }
}

pub fn sync_folder_of(file: &Path) -> io::Result<()> {
    let folder = file.parent().filter(|folder| *folder != Path::new(""));
    match sync_file_at(folder.unwrap_or(Path::new("."))) {
        // Some file systems cannot sync a folder, and a write-only folder cannot be opened.
        Err(error)
            if matches!(
                error.raw_os_error(),
                Some(libc::EINVAL | libc::ENOTSUP | libc::EACCES)
            ) =>
        {
            Ok(())
        }
        synced => synced,
    }
}

/// The bytes that this user may still write to the disk of a folder. `None` if the file system does
/// not say, as some that are mounted from a server do not.
#[cfg(feature = "remote")]
pub fn free_bytes(folder: &Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(folder).ok().filter(|disk| disk.f_blocks > 0)?;
    Some(disk.f_bavail.saturating_mul(disk.f_frsize))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_sync_that_is_refused_becomes_a_plain_one_and_a_failed_one_stays_failed() {
        let file = tempfile::tempfile().unwrap();
        let after = |code| or_plain_sync(Err(io::Error::from_raw_os_error(code)), &file);
        assert!(after(libc::ENOTSUP).is_ok());
        assert_eq!(after(libc::EIO).unwrap_err().raw_os_error(), Some(libc::EIO));
    }
}
