//! Writes to an open file or pipe. Every output file is synced at the end, so this starts the
//! write-back early, or bypasses the page cache, to keep that last sync short.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Arc;

use crate::sys;

/// What a write that bypasses the cache must be aligned to, in memory and in the file.
pub const PAGE: usize = 4096;
/// The disk is asked to start writing each time this much is new, so the last sync is short.
const FLUSH_STEP: u64 = 1 << 20;

#[derive(Clone)]
pub struct FileWriter {
    file: Arc<File>,
    /// For a file: what was written since the disk was last asked to start on it.
    unflushed: Option<Range<u64>>,
    is_direct: bool,
}

impl FileWriter {
    pub fn new(file: Arc<File>) -> FileWriter {
        sys::widen_pipe(&file);
        FileWriter { file, unflushed: None, is_direct: false }
    }

    /// Truncates the file to `len`, and continues to write there.
    pub fn start_at(&mut self, len: u64) -> io::Result<()> {
        self.unflushed = Some(len..len);
        self.file.set_len(len)?;
        self.file.seek(SeekFrom::Start(len)).map(drop)
    }

    pub fn sync(&self) -> io::Result<()> {
        self.file.sync_all()
    }

    /// Writes straight to the disk, for as long as writes are aligned and the file system agrees.
    /// That saves a copy, and a month of text does not push all else out of memory.
    pub fn bypass_cache(&mut self) {
        self.is_direct = sys::set_direct(&self.file, true).is_ok();
    }

    /// Drops the whole file from the cache, as far as it is on the disk.
    pub fn drop_from_cache(&self) {
        sys::write_back(&self.file, 0, 0);
    }

    fn write_some(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.is_direct {
            // A write that is not aligned is refused whole, and is repeated through the cache.
            match self.file.write(&bytes[..bytes.len() / PAGE * PAGE]) {
                Err(error) if error.kind() != io::ErrorKind::InvalidInput => return Err(error),
                Ok(len @ 1..) => return Ok(len),
                _ => sys::set_direct(&self.file, false)?,
            }
            self.is_direct = false;
        }
        self.file.write(bytes)
    }
}

impl Write for FileWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = self.write_some(bytes)?;
        if let Some(Range { start, end }) = self.unflushed {
            let end = end + len as u64;
            let is_due = end - start >= FLUSH_STEP;
            if is_due {
                sys::write_back(&self.file, start, end - start);
            }
            self.unflushed = Some(if is_due { end } else { start }..end);
        }
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
