//! Reading, writing, locking and syncing files.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::windows::fs::{FileExt as _, OpenOptionsExt};
use std::os::windows::io::AsRawHandle;
use std::path::Path;

use windows_sys::Win32::Foundation::{
    ERROR_LOCK_VIOLATION, ERROR_READ_FAULT, ERROR_SHARING_VIOLATION,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_DELETE_ON_CLOSE, FILE_SHARE_DELETE, FILE_SHARE_READ,
    LockFile,
};

use super::{check, has_code, names_descriptor};
use crate::sys::Writers;

/// Reading and writing at an offset, under the names that Unix has. Each call moves the file's cursor.
pub trait FileExt {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize>;

    fn read_exact_at(&self, mut buffer: &mut [u8], mut offset: u64) -> io::Result<()> {
        while !buffer.is_empty() {
            let len = self.read_at(buffer, offset)?;
            if len == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            (buffer, offset) = (&mut buffer[len..], offset + len as u64);
        }
        Ok(())
    }

    fn write_all_at(&self, bytes: &[u8], offset: u64) -> io::Result<()>;
}

impl FileExt for File {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        self.seek_read(buffer, offset)
    }

    fn write_all_at(&self, mut bytes: &[u8], mut offset: u64) -> io::Result<()> {
        while !bytes.is_empty() {
            let len = self.seek_write(bytes, offset)?;
            if len == 0 {
                return Err(io::ErrorKind::WriteZero.into());
            }
            (bytes, offset) = (&bytes[len..], offset + len as u64);
        }
        Ok(())
    }
}

/// A read may have moved the cursor. The highest offset stands for the file's end.
pub fn append(file: &File, bytes: &[u8]) -> io::Result<usize> {
    file.seek_write(bytes, u64::MAX)
}

fn busy_if(code: u32) -> impl Fn(io::Error) -> TryLockError {
    move |error| match has_code(&error, code) {
        true => TryLockError::WouldBlock,
        false => TryLockError::Error(error),
    }
}

/// A lock shuts other programs out of the bytes that it covers, so it covers one far past the end.
pub fn try_lock(file: &File) -> Result<(), TryLockError> {
    // SAFETY: the handle is open.
    check(unsafe { LockFile(file.as_raw_handle(), 0, 1 << 30, 1, 0) })
        .map_err(busy_if(ERROR_LOCK_VIOLATION))
}

/// A folder cannot be locked. This is a file beside it that no other run can open, and that the
/// system deletes when it is closed.
pub struct FolderLock {
    _file: File,
}

impl FolderLock {
    pub fn take(path: &Path) -> Result<FolderLock, TryLockError> {
        let mut options = File::options();
        options.write(true).create(true).share_mode(0).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
        let file = options
            .open(path.with_added_extension("lock"))
            .map_err(busy_if(ERROR_SHARING_VIOLATION))?;
        fs::create_dir_all(path).map_err(TryLockError::Error)?;
        if path.is_symlink() {
            return Err(TryLockError::Error(io::Error::other("a link is in the way")));
        }
        Ok(FolderLock { _file: file })
    }

    pub fn sync_files(&self, files: &[impl AsRef<Path>]) -> io::Result<()> {
        files.iter().try_for_each(|file| sync_file_at(file.as_ref()))
    }
}

/// A name such as `CON` or `aux.pgn` leads to a device, and `a:b` to another drive.
pub fn is_ordinary_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_port = ["COM", "LPT"].iter().filter_map(|port| stem.strip_prefix(port));
    let is_port = is_port
        .into_iter()
        .any(|rest| rest.chars().count() == 1 && rest.contains(char::is_numeric));
    let is_device = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem);
    !is_port && !is_device && !name.contains(['<', '>', ':', '"', '|', '?', '*'])
}

pub fn missing_bytes() -> io::Error {
    io::Error::from_raw_os_error(ERROR_READ_FAULT as i32)
}

pub fn read_into(buffer: &mut Vec<u8>, file: &File, offset: u64, len: usize) -> io::Result<()> {
    buffer.resize(len, 0);
    file.read_exact_at(buffer, offset).map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => missing_bytes(),
        _ => error,
    })
}

pub fn write_back(_: &File, _start: u64, _len: u64) {}

pub fn sync(file: &File) -> io::Result<()> {
    file.sync_all()
}

/// Only a file that is open for writing can be synced. One that is read-only has nothing to sync.
pub fn sync_file_at(path: &Path) -> io::Result<()> {
    match File::options().write(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path) {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(()),
        file => sync(&file?),
    }
}

/// NTFS can sync a folder. Other file systems refuse in many ways, and write its entries at once.
pub fn sync_folder_of(file: &Path) -> io::Result<()> {
    _ = std::path::absolute(file)?.parent().map(sync_file_at);
    Ok(())
}

/// No attribute is stored, so the shortcuts that they allow are not taken.
pub fn set_attribute(_: &File, _name: &str, _value: &[u8]) {}

pub fn attribute(_: &Path, _name: &str) -> Vec<u8> {
    Vec::new()
}

#[cfg(feature = "remote")]
pub fn free_bytes(folder: &Path) -> Option<u64> {
    use std::ptr::null_mut;
    use windows_sys::Win32::Storage::FileSystem::GetDiskFreeSpaceExW;

    let (folder, mut free) = (super::wide(&folder.join("")).ok()?, 0);
    // SAFETY: the path ends in a zero, and the other pointers are valid or null.
    check(unsafe { GetDiskFreeSpaceExW(folder.as_ptr(), &mut free, null_mut(), null_mut()) })
        .ok()?;
    Some(free)
}

/// A file that has a writer cannot be opened on the condition that nobody writes to it.
pub fn writers_of(path: &Path) -> Writers {
    if names_descriptor(path) {
        return Writers::Unknown;
    }
    match File::options().read(true).share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE).open(path) {
        Ok(_) => Writers::None,
        Err(error) if has_code(&error, ERROR_SHARING_VIOLATION) => Writers::Some,
        Err(_) => Writers::Unknown,
    }
}
