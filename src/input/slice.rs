//! The form in which input travels: shared slices of a memory map or of a reused buffer.
//! Each knows which part of the input it was decoded from, which is what progress counts.

use std::io::{self, Read};
use std::ops::{Deref, DerefMut, Range};
use std::sync::{Arc, Mutex, PoisonError};

/// A number of bytes from the start of an input, as it is stored.
pub type InputOffset = u64;

/// A place in a dump from which its text can be read without anything that comes before it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct RestartPoint {
    /// The start of a frame of pzstd.
    pub offset: InputOffset,
    /// The state of SHA-256 there. It is empty if the download is not hashed.
    pub sha256_state: Vec<u8>,
    /// How much of the text from there on comes before the place.
    pub text_bytes: u64,
}

/// The size of a slice of text that is read from a pipe or a decoder.
pub const TEXT_SLICE_BYTES: usize = 1 << 20;
/// The size of a slice of a compressed file or a container.
pub const STORED_SLICE_BYTES: usize = 128 << 10;

/// A pool of free buffers. A fresh one costs a page fault for every 4 KiB.
#[derive(Clone, Default)]
pub struct Buffers(Arc<Mutex<Vec<Vec<u8>>>>);

impl Buffers {
    /// An empty buffer.
    pub fn take(&self) -> Buffer {
        let mut bytes =
            self.0.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default();
        bytes.clear();
        Buffer { bytes, pool: self.clone() }
    }
}

/// A `Vec` that goes back to its `Buffers` when it is dropped.
pub struct Buffer {
    bytes: Vec<u8>,
    pool: Buffers,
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
        self.pool.0.lock().unwrap_or_else(PoisonError::into_inner).push(bytes);
    }
}

/// The memory that a slice is a slice of.
pub trait Backing: Send + Sync {
    fn bytes(&self) -> &[u8];

    /// Hints that all of a range is about to be read.
    fn prefetch(&self, _range: Range<usize>) {}

    /// Whether a page could not be read, so that zeros stand in for the input's bytes.
    fn has_faulted(&self) -> bool {
        false
    }

    /// For bytes as they were downloaded: where the one at `at` is in the file, and the state of
    /// the file's hash before it.
    fn sha256_state(&self, _at: usize) -> Option<(InputOffset, Vec<u8>)> {
        None
    }

    /// For the text of a downloaded frame: that of the frame's first byte.
    fn frame_start(&self) -> Option<&(InputOffset, Vec<u8>)> {
        None
    }
}

impl Backing for Buffer {
    fn bytes(&self) -> &[u8] {
        self
    }
}

#[derive(Clone)]
pub struct Slice {
    backing: Arc<dyn Backing>,
    range: Range<usize>,
    span: Range<InputOffset>,
}

impl Slice {
    pub fn new(backing: impl Backing + 'static, span: Range<InputOffset>) -> Slice {
        Slice { range: 0..backing.bytes().len(), backing: Arc::new(backing), span }
    }

    /// The part of the input that it comes from. Within decoded data this is an estimate.
    pub fn span(&self) -> Range<InputOffset> {
        self.span.clone()
    }

    /// Takes `len` bytes off the front.
    pub fn split_front(&mut self, len: usize) -> Slice {
        let front = Slice {
            backing: Arc::clone(&self.backing),
            range: self.range.start..self.range.start + len,
            span: self.span.start..interpolate(&self.span, len as u64, self.range.len() as u64),
        };
        self.range.start = front.range.end;
        self.span.start = front.span.end;
        front
    }

    pub fn prefetch(&self) {
        self.backing.prefetch(self.range.clone());
    }

    /// See `Backing::sha256_state`.
    pub fn sha256_state(&self) -> Option<(InputOffset, Vec<u8>)> {
        self.backing.sha256_state(self.range.start)
    }

    /// The place at which it ends, if it is text of a downloaded frame.
    pub fn restart_point(&self) -> Option<RestartPoint> {
        let (offset, sha256_state) = self.backing.frame_start()?.clone();
        Some(RestartPoint { offset, sha256_state, text_bytes: self.range.end as u64 })
    }

    /// Fails if what was read from it may not be the input's bytes.
    pub fn check_read(&self) -> io::Result<()> {
        if self.backing.has_faulted() { Err(crate::sys::missing_bytes()) } else { Ok(()) }
    }
}

impl Deref for Slice {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.backing.bytes()[self.range.clone()]
    }
}

/// The place that lies `part / whole` of the way through a span.
pub fn interpolate(span: &Range<InputOffset>, part: u64, whole: u64) -> InputOffset {
    let len = u128::from(span.end.saturating_sub(span.start));
    span.start + (len * u128::from(part) / u128::from(whole.max(1))) as u64
}

/// The bytes of several slices as one slice. They are copied to `scratch` unless there is one.
pub fn join<'a>(slices: &'a [Slice], scratch: &'a mut Vec<u8>) -> &'a [u8] {
    if let [slice] = slices {
        return slice;
    }
    slices.iter().for_each(|slice| scratch.extend_from_slice(slice));
    scratch
}

/// Bytes in order. An error comes after all the bytes before it, and is the last item.
pub type Slices = Box<dyn Iterator<Item = io::Result<Slice>>>;

/// Reads to the end. `position` gives the reader's place in the input, from the reader and the
/// number of bytes that it has given.
pub fn read_slices<R: Read + 'static>(
    mut reader: R,
    slice_bytes: usize,
    position: impl Fn(&R, u64) -> InputOffset + 'static,
) -> Slices {
    let buffers = Buffers::default();
    let mut bytes_read = 0;
    let mut has_ended = false;
    let mut failure = None;
    Box::new(std::iter::from_fn(move || {
        if has_ended {
            return failure.take().map(Err);
        }
        let start = position(&reader, bytes_read);
        let mut buffer = buffers.take();
        buffer.reserve_exact(slice_bytes);
        failure = reader.by_ref().take(slice_bytes as u64).read_to_end(&mut buffer).err();
        has_ended = failure.is_some() || buffer.len() < slice_bytes;
        bytes_read += buffer.len() as u64;
        Some(Ok(Slice::new(buffer, start..position(&reader, bytes_read))))
    }))
}
