//! The unit of work: a run of whole games, which a worker reads without a copy if it lies in
//! one slice.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use super::RestartPoint;
use super::origin::Origin;
use super::slice::{Buffers, InputOffset, Slice, join};
use p16_chess::error::{At, Result};
use p16_chess::pgn::Encoding;

/// Some whole games, or all of a text that is blank.
pub struct Chunk {
    pub origin: Arc<Origin>,
    pub encoding: Encoding,
    /// Where it is in its text, as UTF-8.
    pub place: Range<u64>,
    pub(super) slices: Vec<Slice>,
    /// Where several slices are joined.
    pub(super) scratch: Buffers,
}

impl Chunk {
    /// The length of its text, as UTF-8.
    pub fn len(&self) -> usize {
        (self.place.end - self.place.start) as usize
    }

    /// Like `read`, but `work` is given the bytes that the source has.
    pub fn read_source<T>(&self, work: impl FnOnce(&[u8]) -> T) -> Result<T> {
        self.read(|text| work(&self.encoding.source(text).unwrap_or_default()))
    }

    /// How far into the input its own text ends, however far the input has been read ahead.
    pub fn position(&self) -> InputOffset {
        self.slices.last().map_or(0, |slice| slice.span().end)
    }

    /// Where a download could go on after this chunk, if the dump allows that.
    pub fn restart_point(&self) -> Option<RestartPoint> {
        self.slices.last().filter(|_| self.origin.is_whole_input)?.restart_point()
    }

    /// Passes the text to `work`, whose result counts only if the input has not changed meanwhile.
    pub fn read<T>(&self, work: impl FnOnce(&[u8]) -> T) -> Result<T> {
        self.slices.iter().for_each(Slice::prefetch);
        let mut scratch = self.scratch.take();
        let text = join(&self.slices, &mut scratch);
        // A mapped text that changes while it is read can make `work` panic.
        let result = catch_unwind(AssertUnwindSafe(|| work(text)));
        self.origin.check_unchanged()?;
        self.slices.iter().try_for_each(Slice::check_read).at(&self.origin.name)?;
        Ok(result.unwrap_or_else(|panic| resume_unwind(panic)))
    }
}
