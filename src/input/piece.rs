//! Shared runs of bytes, and the reused buffers that hold them when no map does.

use std::io::{self, Read};
use std::ops::{Deref, DerefMut, Range};
use std::sync::{Arc, Mutex, PoisonError};

/// Buffers that have been used and are free. A fresh one costs a page fault for every 4 KiB.
#[derive(Clone, Default)]
pub struct Buffers(Arc<Mutex<Vec<Vec<u8>>>>);

impl Buffers {
    /// An empty buffer.
    pub fn take(&self) -> Buffer {
        let mut bytes =
            self.0.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default();
        bytes.clear();
        Buffer { bytes, home: self.clone() }
    }
}

/// A `Vec` that goes back to its `Buffers` when it is dropped.
pub struct Buffer {
    bytes: Vec<u8>,
    home: Buffers,
}

impl Deref for Buffer {
    type Target = Vec<u8>;

    fn deref(&self) -> &Vec<u8> {
        &self.bytes
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut Vec<u8> {
        &mut self.bytes
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let bytes = std::mem::take(&mut self.bytes);
        self.home.0.lock().unwrap_or_else(PoisonError::into_inner).push(bytes);
    }
}

/// What a piece is a part of.
pub trait Backing: Send + Sync {
    fn bytes(&self) -> &[u8];

    /// Says that all of a range is about to be read.
    fn prepare(&self, _range: Range<usize>) {}

    /// Whether all that was read so far was the input's.
    fn is_sound(&self) -> bool {
        true
    }
}

impl Backing for Buffer {
    fn bytes(&self) -> &[u8] {
        self
    }
}

#[derive(Clone)]
pub struct Piece {
    backing: Arc<dyn Backing>,
    range: Range<usize>,
}

impl Piece {
    pub fn new(backing: impl Backing + 'static) -> Piece {
        Piece { range: 0..backing.bytes().len(), backing: Arc::new(backing) }
    }

    /// Takes up to `len` bytes off the front.
    pub fn split_front(&mut self, len: usize) -> Piece {
        let start = self.range.start;
        self.range.start = self.range.end.min(start + len);
        Piece { backing: Arc::clone(&self.backing), range: start..self.range.start }
    }

    pub fn prepare(&self) {
        self.backing.prepare(self.range.clone());
    }

    pub fn is_sound(&self) -> bool {
        self.backing.is_sound()
    }
}

impl Deref for Piece {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.backing.bytes()[self.range.clone()]
    }
}

/// A text in order. All the text before an error comes before it, and nothing after it.
pub type Pieces = Box<dyn Iterator<Item = io::Result<Piece>>>;

/// Reads a stream to its end.
pub fn read_pieces(reader: impl Read + 'static) -> Pieces {
    const PIECE_BYTES: u64 = 1 << 20;
    let (buffers, mut reader, mut failure) = (Buffers::default(), Some(reader), None);
    Box::new(std::iter::from_fn(move || {
        let Some(stream) = &mut reader else { return failure.take().map(Err) };
        let mut buffer = buffers.take();
        buffer.reserve_exact(PIECE_BYTES as usize);
        failure = stream.take(PIECE_BYTES).read_to_end(&mut buffer).err();
        if failure.is_some() || (buffer.len() as u64) < PIECE_BYTES {
            reader = None;
        }
        Some(Ok(Piece::new(buffer)))
    }))
}
