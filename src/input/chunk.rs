//! The unit of work: a run of whole games, which a worker reads where it lies.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use super::piece::{Buffers, Piece};
use super::source::Origin;
use crate::error::{Error, Result};
use crate::pgn::Encoding;

/// Some whole games, or all of a text that is blank.
pub struct Chunk {
    pub origin: Arc<Origin>,
    pub encoding: Encoding,
    /// Where it is in its text, as UTF-8.
    pub place: Range<u64>,
    pub(super) pieces: Vec<Piece>,
    pub(super) joins: Buffers,
}

impl Chunk {
    /// About how far into its input it ends, if asked as soon as it is cut.
    pub fn position(&self) -> u64 {
        self.origin.position(self.place.end * if self.encoding == Encoding::Bytes { 1 } else { 2 })
    }

    /// Passes the text to `work`, whose result counts only if the input has not changed meanwhile.
    pub fn read<T>(&self, work: impl FnOnce(&[u8]) -> T) -> Result<T> {
        self.pieces.iter().for_each(Piece::prepare);
        let mut joined = self.joins.take();
        let text: &[u8] = match &self.pieces[..] {
            [piece] => piece,
            pieces => {
                pieces.iter().for_each(|piece| joined.extend_from_slice(piece));
                &joined
            }
        };
        // Text that changes under a reader's eyes may well make it panic.
        let result = catch_unwind(AssertUnwindSafe(|| work(text)));
        self.origin.check_unchanged()?;
        if !self.pieces.iter().all(Piece::is_sound) {
            return Err(Error::io(
                &self.origin.name,
                &std::io::Error::from_raw_os_error(libc::EIO),
            ));
        }
        Ok(result.unwrap_or_else(|panic| resume_unwind(panic)))
    }
}
