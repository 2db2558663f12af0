//! What tells whether a file is still the one that it was, without reading it.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    inode: u64,
    len: u64,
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

    /// What has become of a file since, if anything has.
    pub fn change(self, now: Stamp) -> Option<String> {
        (self != now).then(|| match now.len.cmp(&self.len) {
            std::cmp::Ordering::Less => format!("it shrank from {} to {} bytes", self.len, now.len),
            std::cmp::Ordering::Greater => {
                format!("it grew from {} to {} bytes", self.len, now.len)
            }
            std::cmp::Ordering::Equal => "it was written to".to_owned(),
        })
    }
}
