//! A text and where it comes from, and the errors that name that place.

use std::io;
use std::sync::Arc;

use super::slice::Slices;
use super::source::InputSource;
use p16_chess::error::{At, Error, ErrorKind, Result};

/// The text of a file or of a container's member, decompressed.
pub struct Text {
    pub origin: Arc<Origin>,
    pub slices: Slices,
    /// For a download that goes on from a checkpoint: how much of the text is packed already.
    pub packed_bytes: u64,
}

/// Where a text comes from. The threads that work on its chunks share it.
pub struct Origin {
    /// The input's name, followed by those of the members that lead to the text.
    pub name: String,
    pub(super) input: Arc<InputSource>,
    /// Whether the text is all that the input holds, and no member of a container.
    pub is_whole_input: bool,
}

impl Origin {
    /// Fails if the input is no longer as it was when it was opened.
    pub fn check_unchanged(&self) -> Result<()> {
        let Some(change) = self.input.change().at(&self.name)? else { return Ok(()) };
        let cause = format_args!("changed while it was being read: {change}");
        Err(Error::at(ErrorKind::BadInput, &self.name, cause))
    }

    /// Names the cause of an error that came instead of a slice.
    pub fn explain(&self, error: &io::Error) -> Error {
        if let Err(cause) = self.check_unchanged().and(self.input.check_download()) {
            return cause;
        }
        if error.raw_os_error().is_some() || error.kind() == io::ErrorKind::OutOfMemory {
            return Error::io(&self.name, error);
        }
        Error::at(ErrorKind::BrokenStream, &self.name, error)
    }
}

/// The error for compressed data or a container that ends too early.
pub fn cut_short(format: &str, len: u64) -> io::Error {
    io::Error::other(format!("the {format} data is cut short after {len} bytes"))
}

/// The error for compressed data or a container that is found wrong on reaching `offset`.
pub fn corrupt(format: &str, offset: u64, cause: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("the {format} data is corrupt before byte {offset} ({cause})"))
}
