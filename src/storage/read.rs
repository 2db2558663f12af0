//! Bytes at an offset, in a file or in memory. A file is read and not mapped, so a disk fault or
//! a file that shrinks is an error like any other.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use super::remote;
use crate::path::{display_name, is_address, open_file, spool};
use p16_chess::error::{At, Result};

/// A position in a file, in bytes from its start.
pub type ByteOffset = u64;

pub type Task = Box<dyn FnOnce() + Send>;

/// Why bytes could not be had.
#[derive(Debug)]
pub enum ReadError {
    /// The range lies past the end, so whatever pointed there is damaged or the file is cut.
    PastEnd,
    /// The read failed. That says nothing about the stored bytes, and a later read may succeed.
    Io(io::Error),
}

/// Bytes that can be read in any order, from any thread.
pub trait Storage: Send + Sync {
    /// The length when it was opened.
    fn len(&self) -> u64;

    /// Fills `buffer` from `offset`. Callers use `read`, which checks the range first.
    fn read_exact_at(&self, buffer: &mut [u8], offset: ByteOffset) -> io::Result<()>;

    /// Nothing is allocated unless the range is there.
    fn read(&self, offset: ByteOffset, len: u64) -> Result<Vec<u8>, ReadError> {
        if offset.checked_add(len).is_none_or(|end| end > self.len()) {
            return Err(ReadError::PastEnd);
        }
        let mut bytes = vec![0; len as usize];
        self.read_exact_at(&mut bytes, offset).map_err(ReadError::Io)?;
        Ok(bytes)
    }

    /// Reads several ranges, which a server is asked for together.
    fn read_ranges(&self, ranges: &[Range<ByteOffset>]) -> Result<Vec<Vec<u8>>, ReadError> {
        self.prefetch(ranges);
        ranges.iter().map(|range| self.read(range.start, range.end - range.start)).collect()
    }

    /// Whether each read costs a round trip. Only then do the methods below do anything.
    fn is_remote(&self) -> bool {
        false
    }

    /// Starts to fetch ranges that will be read soon. It is a hint, and changes no result.
    fn prefetch(&self, _ranges: &[Range<ByteOffset>]) {}

    /// Runs, at some point, a task that must read before it knows what to prefetch.
    fn in_background(&self, _task: Task) {}

    /// Fails if the file is not the one that was opened. Ask before calling it damaged.
    fn check_unchanged(&self) -> io::Result<()> {
        Ok(())
    }
}

/// Opens a file or an address. A pipe is first copied to a temporary file.
pub fn open(path: &Path) -> Result<Box<dyn Storage>> {
    if is_address(path) {
        return remote::open(path);
    }
    let name = display_name(path);
    let mut file = open_file(path)?;
    if !file.metadata().at(&name)?.is_file() {
        file = spool(file).at(&name)?;
    }
    Ok(Box::new(FileStorage::new(Arc::new(file)).at(&name)?))
}

/// A regular file.
pub struct FileStorage {
    file: Arc<File>,
    len: u64,
}

impl FileStorage {
    pub fn new(file: Arc<File>) -> io::Result<FileStorage> {
        Ok(FileStorage { len: file.metadata()?.len(), file })
    }
}

impl Storage for FileStorage {
    fn len(&self) -> u64 {
        self.len
    }

    fn read_exact_at(&self, buffer: &mut [u8], offset: ByteOffset) -> io::Result<()> {
        self.file.read_exact_at(buffer, offset).map_err(|error| match error.kind() {
            kind @ io::ErrorKind::UnexpectedEof => {
                io::Error::new(kind, "it shrank while it was read")
            }
            _ => error,
        })
    }
}

impl Storage for Vec<u8> {
    fn len(&self) -> u64 {
        self.as_slice().len() as u64
    }

    fn read_exact_at(&self, buffer: &mut [u8], offset: ByteOffset) -> io::Result<()> {
        buffer.copy_from_slice(&self[offset as usize..][..buffer.len()]);
        Ok(())
    }
}
