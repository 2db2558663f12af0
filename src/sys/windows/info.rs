//! Asks the system about a file.

use std::fs::File;
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::path::Path;

use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS,
    FILE_FLAG_OPEN_REPARSE_POINT, FILE_ID_INFO, FILE_INFO_BY_HANDLE_CLASS, FILE_READ_ATTRIBUTES,
    FILE_TYPE_DISK, FileBasicInfo, FileIdInfo, GetFileInformationByHandle,
    GetFileInformationByHandleEx, GetFileType, READ_CONTROL,
};

use super::{Permissions, check, names_descriptor};
use crate::sys::{FileInfo, FileNumber, Stamp};

/// A pipe or a device.
fn stream() -> FileInfo {
    FileInfo {
        is_file: false,
        is_folder: false,
        stamp: Stamp { file: FileNumber { device: 0, inode: 0 }, len: 0, modified: 0 },
        change_time: 0,
        has_other_names: false,
        permissions: Permissions::default(),
    }
}

/// Windows counts steps of 100 nanoseconds from 1601.
fn since_1970(time: i64) -> i64 {
    time.saturating_sub(116_444_736_000_000_000).saturating_mul(100)
}

/// # Safety
///
/// `T` must be the structure of that class.
unsafe fn information<T: Default>(file: &File, class: FILE_INFO_BY_HANDLE_CLASS) -> io::Result<T> {
    let mut value = T::default();
    let (place, len) = ((&raw mut value).cast(), size_of::<T>() as u32);
    // SAFETY: the handle is open, and the call writes at most `len` bytes of a `T`.
    check(unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), class, place, len) })?;
    Ok(value)
}

fn look_up(path: &Path, flags: u32) -> io::Result<FileInfo> {
    // To open a pipe is to connect to it.
    if names_descriptor(path) {
        return Ok(stream());
    }
    let mut options = File::options();
    options.access_mode(FILE_READ_ATTRIBUTES | READ_CONTROL);
    FileInfo::of(&options.custom_flags(FILE_FLAG_BACKUP_SEMANTICS | flags).open(path)?)
}

impl FileInfo {
    pub fn at(path: impl AsRef<Path>) -> io::Result<FileInfo> {
        look_up(path.as_ref(), 0)
    }

    pub fn of_link(path: impl AsRef<Path>) -> io::Result<FileInfo> {
        look_up(path.as_ref(), FILE_FLAG_OPEN_REPARSE_POINT)
    }

    pub fn of(file: &File) -> io::Result<FileInfo> {
        // SAFETY: the handle is open.
        if unsafe { GetFileType(file.as_raw_handle()) } != FILE_TYPE_DISK {
            return Ok(stream());
        }
        let mut old = BY_HANDLE_FILE_INFORMATION::default();
        // SAFETY: the handle is open, and each structure is the one that its call writes.
        let (times, id) = unsafe {
            check(GetFileInformationByHandle(file.as_raw_handle(), &mut old))?;
            (
                information::<FILE_BASIC_INFO>(file, FileBasicInfo)?,
                information::<FILE_ID_INFO>(file, FileIdInfo),
            )
        };
        // ReFS needs all 128 bits to tell its files apart, and FAT has only the older number.
        let older = u128::from(old.nFileIndexHigh) << 32 | u128::from(old.nFileIndexLow);
        let inode = id.map_or(older, |id| u128::from_le_bytes(id.FileId.Identifier));
        let metadata = file.metadata()?;
        Ok(FileInfo {
            is_file: metadata.is_file(),
            is_folder: metadata.is_dir(),
            stamp: Stamp {
                file: FileNumber { device: old.dwVolumeSerialNumber.into(), inode },
                len: metadata.len(),
                modified: since_1970(times.LastWriteTime),
            },
            change_time: since_1970(times.ChangeTime),
            has_other_names: old.nNumberOfLinks > 1,
            permissions: Permissions::of(file),
        })
    }
}
