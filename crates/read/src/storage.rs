//! Bytes that are read at an offset. Archives and indexes are read through this one trait,
//! whether they are in memory, on a disk or on a server.

use std::fmt::Debug;
use std::io;
use std::ops::Range;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use crate::pool::Task;
use p16_chess::error;

/// A position in a file, in bytes from its start.
pub type ByteOffset = u64;

/// Why bytes could not be had.
#[derive(Debug)]
pub enum ReadError {
    /// The range lies past the end, so whatever pointed there is damaged or the file is cut.
    PastEnd,
    /// The read failed. That says nothing about the stored bytes, and a later read may succeed.
    Io(io::Error),
}

/// Bytes that can be read in any order, from any thread.
#[expect(clippy::len_without_is_empty)]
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

/// A place for data that does not fit in memory.
pub trait Scratch: Debug + Send + Sync + RefUnwindSafe {
    fn create(&self) -> error::Result<Arc<dyn ScratchFile>>;
}

/// A temporary file. It is gone once the last handle to it is dropped.
pub trait ScratchFile: Send + Sync {
    /// Adds bytes, and returns where they are.
    fn append(&self, bytes: &[u8]) -> error::Result<Range<ByteOffset>>;

    fn read(&self, range: Range<ByteOffset>) -> error::Result<Vec<u8>>;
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
