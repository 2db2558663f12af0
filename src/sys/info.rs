//! What the system says of a file. It tells files apart, and tells whether a file has changed,
//! without reading it.

use std::cmp::Ordering;
use std::time::{Duration, SystemTime};

use serde::Serialize;

use super::system::Permissions;

/// What the system knows a file by. All names of one file, through any links, have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct FileNumber {
    /// A disk may have another number after a restart, so this is never stored.
    #[serde(skip)]
    pub(super) device: u64,
    pub(super) inode: u128,
}

/// Takes the place of the standard library's `Metadata`, which on Windows has no number for a file
/// and takes a pipe for one. It is made by `at` for a path, by `of_link` for a path whose last link
/// is not to be followed, and by `of` for an open file.
#[derive(Clone)]
pub struct FileInfo {
    /// Whether it is a regular file, and no folder, link, pipe or device.
    pub is_file: bool,
    pub is_folder: bool,
    pub stamp: Stamp,
    /// The time of its last change of any kind, such as a new name or mode. Unlike its other times,
    /// programs do not set it back.
    pub change_time: i64,
    pub has_other_names: bool,
    pub(super) permissions: Permissions,
}

impl FileInfo {
    /// `None` unless it is a regular file.
    pub fn number(&self) -> Option<FileNumber> {
        self.is_file.then_some(self.stamp.file)
    }

    /// Whether both are one regular file, under whatever names.
    pub fn is_same_file(&self, other: &FileInfo) -> bool {
        self.is_file && self.number() == other.number()
    }

    pub fn len(&self) -> u64 {
        self.stamp.len
    }
}

/// One version of one file. If two stamps are equal, the file has not changed between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Stamp {
    pub(super) file: FileNumber,
    pub len: u64,
    /// When it was last written to, in nanoseconds since 1970.
    pub modified: i64,
}

impl Stamp {
    /// A time before 1970 counts as that year's start.
    pub fn modified_time(self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_nanos(self.modified.try_into().unwrap_or(0))
    }

    /// Describes how the file has changed between this stamp and `now`, if it has.
    pub fn change(self, now: Stamp) -> Option<String> {
        (self != now).then(|| match now.len.cmp(&self.len) {
            _ if now.file != self.file => "it was replaced".to_owned(),
            Ordering::Less => format!("it shrank from {} to {} bytes", self.len, now.len),
            Ordering::Greater => format!("it grew from {} to {} bytes", self.len, now.len),
            Ordering::Equal => "it was written to".to_owned(),
        })
    }
}
