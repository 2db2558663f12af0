//! Tells files apart, and tells whether a file has changed, without reading it.

use std::cmp::Ordering;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;

use serde::Serialize;

/// What the system knows a file by. All names of one file, through any links, have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct FileNumber {
    /// A disk may have another number after a restart, so this is never stored.
    #[serde(skip)]
    device: u64,
    inode: u64,
}

impl FileNumber {
    /// `None` unless it is a regular file.
    pub fn of(file: &Metadata) -> Option<FileNumber> {
        file.is_file().then(|| Stamp::of(file).file)
    }
}

/// Whether both are one regular file, under whatever names.
pub fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
    a.is_file() && FileNumber::of(a) == FileNumber::of(b)
}

pub fn has_other_names(file: &Metadata) -> bool {
    file.nlink() > 1
}

/// The time of a file's last change of any kind, such as a new name or mode. Unlike its other
/// times, it cannot be set back.
pub fn change_time(file: &Metadata) -> i64 {
    nanoseconds(file.ctime(), file.ctime_nsec())
}

fn nanoseconds(seconds: i64, fraction: i64) -> i64 {
    seconds.saturating_mul(1_000_000_000).saturating_add(fraction)
}

/// One version of one file. If two stamps are equal, the file has not changed between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Stamp {
    file: FileNumber,
    pub len: u64,
    /// When it was last written to, in nanoseconds since 1970.
    pub modified: i64,
}

impl Stamp {
    pub fn of(file: &Metadata) -> Stamp {
        let modified = nanoseconds(file.mtime(), file.mtime_nsec());
        Stamp {
            file: FileNumber { device: file.dev(), inode: file.ino() },
            len: file.len(),
            modified,
        }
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
