//! Opening, reading, syncing and renaming files, beyond what the standard library does everywhere.

use std::fs::{self, File};
use std::io;
pub use std::os::unix::fs::FileExt;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

/// The mode of a file that only its owner may read and write.
pub const PRIVATE_MODE: u32 = 0o600;

/// Opens a file of p16's own for reading and writing, or creates it with a mode. A link is refused.
pub fn open_own(path: &Path, mode: u32) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).write(true).create(true).mode(mode).custom_flags(libc::O_NOFOLLOW).open(path)
}

/// Opens a folder of p16's own, so that it can be locked, or creates it for its owner alone.
pub fn open_own_folder(path: &Path) -> io::Result<File> {
    match fs::DirBuilder::new().mode(0o700).create(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
        created => created?,
    }
    File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_DIRECTORY).open(path)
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

/// Waits until some files of a folder are on the disk. Syncing thousands one by one would take longer
/// than writing them, so Linux syncs their whole file system.
pub fn sync_files(folder: &File, files: &[impl AsRef<Path>]) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    if files.len() > 1 {
        return Ok(rustix::fs::syncfs(folder)?);
    }
    let _ = folder;
    files.iter().try_for_each(|file| File::open(file)?.sync_all())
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
    match File::open(folder.unwrap_or(Path::new("."))).and_then(|folder| folder.sync_all()) {
        // Some file systems cannot sync a folder, and a write-only folder cannot be opened.
        Err(error) if matches!(error.raw_os_error(), Some(libc::EINVAL | libc::EACCES)) => Ok(()),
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
