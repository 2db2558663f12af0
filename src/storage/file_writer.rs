//! Writes to an open file or pipe. Every output file is synced at the end, so this starts the
//! write-back early, or bypasses the page cache, to keep that last sync short.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Arc;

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
        // A larger pipe buffer keeps the reader busy while a block is made. Failure is harmless.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&file, 1 << 20);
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
        self.is_direct = self.set_direct(true).is_ok();
    }

    #[cfg(target_os = "linux")]
    fn set_direct(&self, is_direct: bool) -> io::Result<()> {
        let mut flags = rustix::fs::fcntl_getfl(&self.file)?;
        flags.set(rustix::fs::OFlags::DIRECT, is_direct);
        Ok(rustix::fs::fcntl_setfl(&self.file, flags)?)
    }

    #[cfg(not(target_os = "linux"))]
    fn set_direct(&self, _: bool) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Starts writing a range to the disk, and drops from the cache what is there already.
    /// A length of 0 means all the rest.
    pub fn write_back(&self, start: u64, len: u64) {
        #[cfg(target_os = "linux")]
        let _ = rustix::fs::fadvise(
            &self.file,
            start,
            len.try_into().ok(),
            rustix::fs::Advice::DontNeed,
        );
        let _ = (start, len);
    }

    fn write_some(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.is_direct {
            // A write that is not aligned is refused whole, and is repeated through the cache.
            match self.file.write(&bytes[..bytes.len() / PAGE * PAGE]) {
                Err(error) if error.kind() != io::ErrorKind::InvalidInput => return Err(error),
                Ok(len @ 1..) => return Ok(len),
                _ => self.set_direct(false)?,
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
                self.write_back(start, end - start);
            }
            self.unflushed = Some(if is_due { end } else { start }..end);
        }
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
