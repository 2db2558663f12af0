//! Writes to an open file or pipe. Every output file is synced at the end, so this starts the
//! write-back early, to keep that last sync short.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Arc;

use crate::sys;

/// The disk is asked to start writing each time this much is new, so the last sync is short.
const FLUSH_STEP: u64 = 1 << 20;

#[derive(Clone)]
pub struct FileWriter {
    file: Arc<File>,
    /// Whether it is stdout, a pipe or a device, and not a partial file.
    is_stream: bool,
    /// For a file: what was written since the disk was last asked to start on it.
    unflushed: Option<Range<u64>>,
}

impl FileWriter {
    pub fn new(file: Arc<File>, is_stream: bool) -> FileWriter {
        sys::widen_pipe(&file);
        FileWriter { file, is_stream, unflushed: None }
    }

    /// Truncates the file to `len`, and continues to write there.
    pub fn start_at(&mut self, len: u64) -> io::Result<()> {
        self.unflushed = Some(len..len);
        self.file.set_len(len)?;
        self.file.seek(SeekFrom::Start(len)).map(drop)
    }

    pub fn is_terminal(&self) -> bool {
        io::IsTerminal::is_terminal(&*self.file)
    }

    pub fn sync(&self) -> io::Result<()> {
        sys::sync(&self.file)
    }

    /// Drops the whole file from the cache, as far as it is on the disk.
    pub fn drop_from_cache(&self) {
        sys::write_back(&self.file, 0, 0);
    }
}

impl Write for FileWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let write = if self.is_stream { sys::write_to_stream } else { sys::append };
        let len = write(&self.file, bytes)?;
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
