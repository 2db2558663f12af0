//! The main lines of blocks, so that an index decodes each at most once. A job that encodes blocks
//! and then indexes them leaves their moves here, and the index decodes none.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use twox_hash::XxHash3_128;

use crate::storage::{Spill, Spilled};
use p16_chess::word::Word;
use p16_codec::{ColumnId, Method};
use p16_read::archive::{FinishedBlock, UngroupedBlock};

/// Beyond this, only the moves that are slow to decode are kept, and those on disk.
const MEMORY_BYTES: usize = 64 << 20;

/// The moves of all games of a block.
#[derive(Clone)]
pub enum KeptLines {
    InMemory(Arc<Vec<u8>>),
    OnDisk(Spilled),
}

/// A block is known by its content, so it is found wherever it ends up in an archive. A block that
/// is not found, such as one that an interrupted run wrote, is decoded.
pub struct KnownLines {
    spill: Spill,
    memory_bytes: AtomicUsize,
    by_content: Mutex<HashMap<u128, KeptLines>>,
}

/// Appends a game's moves in the form in which they are kept.
pub fn write_line(words: &[Word], out: &mut Vec<u8>) {
    out.extend(words.iter().flat_map(|word| word.bits().to_le_bytes()));
}

/// A hash of a block's stored moves and of the checksum of its text.
fn key<'a>(mut columns: impl Iterator<Item = (&'a ColumnId, &'a [u8])>, text: u32) -> Option<u128> {
    let (_, moves) = columns.find(|(id, _)| **id == ColumnId::Moves)?;
    Some(XxHash3_128::oneshot_with_seed(text.into(), moves))
}

impl KnownLines {
    pub fn new(folder: &Path) -> io::Result<KnownLines> {
        let (memory_bytes, by_content) = Default::default();
        Ok(KnownLines { spill: Spill::new(folder)?, memory_bytes, by_content })
    }

    fn by_content(&self) -> MutexGuard<'_, HashMap<u128, KeptLines>> {
        self.by_content.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the moves of one more block are worth keeping.
    pub fn takes(&self, method: Method) -> bool {
        method.is_slow_to_decode() || self.memory_bytes.load(Relaxed) < MEMORY_BYTES
    }

    pub(super) fn keep(&self, lines: Vec<u8>) -> io::Result<KeptLines> {
        if self.memory_bytes.load(Relaxed) < MEMORY_BYTES {
            self.memory_bytes.fetch_add(lines.capacity(), Relaxed);
            return Ok(KeptLines::InMemory(Arc::new(lines)));
        }
        self.spill.put(&lines, &mut Spill::compressor()?).map(KeptLines::OnDisk)
    }

    pub(super) fn read(&self, lines: &KeptLines) -> io::Result<Arc<Vec<u8>>> {
        match *lines {
            KeptLines::InMemory(ref lines) => Ok(Arc::clone(lines)),
            KeptLines::OnDisk(place) => {
                self.spill.get(place, &mut zstd::bulk::Decompressor::new()?).map(Arc::new)
            }
        }
    }

    /// If the moves cannot be written, the index decodes the block, and reports what is wrong with the disk.
    pub fn add(&self, block: &UngroupedBlock, lines: Vec<u8>) {
        let columns = block.encoded.columns.iter().map(|column| (&column.id, &column.bytes[..]));
        let entry = key(columns, block.text_checksum).zip(self.keep(lines).ok());
        self.by_content().extend(entry);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.by_content().is_empty()
    }

    pub(super) fn find(&self, block: &FinishedBlock) -> Option<KeptLines> {
        let columns = block.columns().map(|(entry, bytes)| (&entry.id, bytes));
        let key = key(columns, block.head.text_checksum)?;
        self.by_content().get(&key).cloned()
    }
}
