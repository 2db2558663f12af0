//! Asks the system about a file.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::Permissions;
use crate::sys::{FileInfo, FileNumber, Stamp};

fn nanoseconds(seconds: i64, fraction: i64) -> i64 {
    seconds.saturating_mul(1_000_000_000).saturating_add(fraction)
}

fn info(file: Metadata) -> FileInfo {
    FileInfo {
        is_file: file.is_file(),
        is_folder: file.is_dir(),
        stamp: Stamp {
            file: FileNumber { device: file.dev(), inode: file.ino().into() },
            len: file.len(),
            modified: nanoseconds(file.mtime(), file.mtime_nsec()),
        },
        change_time: nanoseconds(file.ctime(), file.ctime_nsec()),
        has_other_names: file.nlink() > 1,
        permissions: Permissions { mode: file.mode(), owner: file.uid(), group: file.gid() },
    }
}

impl FileInfo {
    pub fn at(path: impl AsRef<Path>) -> io::Result<FileInfo> {
        path.as_ref().metadata().map(info)
    }

    pub fn of_link(path: impl AsRef<Path>) -> io::Result<FileInfo> {
        path.as_ref().symlink_metadata().map(info)
    }

    pub fn of(file: &File) -> io::Result<FileInfo> {
        file.metadata().map(info)
    }
}
