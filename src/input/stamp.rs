//! A file's inode, length and modification time.
//! Comparing two stamps shows whether a file has changed, without reading it.

use std::cmp::Ordering;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Stamp {
    inode: u64,
    len: u64,
    /// Seconds and nanoseconds.
    modified: (i64, i64),
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Stamp {
        Stamp {
            inode: metadata.ino(),
            len: metadata.len(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
        }
    }

    pub fn len(self) -> u64 {
        self.len
    }

    /// Describes how the file has changed between this stamp and `now`, if it has.
    pub fn change(self, now: Stamp) -> Option<String> {
        (self != now).then(|| match now.len.cmp(&self.len) {
            Ordering::Less => format!("it shrank from {} to {} bytes", self.len, now.len),
            Ordering::Greater => {
                format!("it grew from {} to {} bytes", self.len, now.len)
            }
            Ordering::Equal => "it was written to".to_owned(),
        })
    }
}
