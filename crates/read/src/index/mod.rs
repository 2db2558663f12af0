//! The index: a side file, `x.p16i` beside `x.p16a`, that says which games may hold a position, a
//! player or a Lichess id, and tallies the popular positions. `docs/internals/index-format.md` specifies it.
//! `Index` reads one, and `plan` decides what to ask it. The builder is in the crate `p16`.

mod bits;
pub mod class;
pub mod counts;
pub mod footer;
pub mod keys;
mod next_move;
pub mod pages;
pub mod popular;
pub mod postings;
pub mod problems;
mod reader;
pub mod records;
pub mod rows;
pub mod runs;
mod shared;
mod state;

pub use class::{Class, VariantClass};
pub use counts::Counts;
pub use keys::Placement;
pub use popular::{Branch, Popular, Ranking};
pub use reader::{Index, Lookup};
pub use rows::GameRow;
pub use runs::Candidates;
pub use shared::SharedIndex;
pub use state::VisitState;

use std::io;

use crate::storage::{ReadError, Storage};
use p16_chess::error::{Error, ErrorKind};
use p16_codec::DecodeError;

/// An index file whose content has not been looked at.
pub struct IndexFile {
    /// What messages call it.
    pub name: String,
    pub storage: Result<Box<dyn Storage>, IndexError>,
}

/// Why an index cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum IndexError {
    #[error("the index is stale: the archive or p16 has changed since it was made")]
    Stale,
    #[error("the index is damaged: {0}")]
    Damaged(&'static str),
    #[error("the index is damaged, or is some other file")]
    NotIndex,
    #[error("the index has format version {0}, which needs a newer p16")]
    Newer(u32),
    #[error("the index cannot be read: {0}")]
    Unreadable(io::Error),
    #[error("{0}")]
    Unreachable(Error),
}

impl IndexError {
    const DAMAGED: IndexError = IndexError::Damaged("it fails a checksum");
    const CUT_SHORT: IndexError = IndexError::Damaged("it is cut short or overwritten");

    /// As the failure of a job that needs the index of this name to be sound.
    pub fn at_file(&self, name: &str) -> Error {
        let kind = match self {
            IndexError::Stale => ErrorKind::Mismatch,
            IndexError::Damaged(_) | IndexError::NotIndex => ErrorKind::Damaged,
            IndexError::Newer(_) => ErrorKind::Unsupported,
            IndexError::Unreadable(error) => ErrorKind::Io(error.kind()),
            IndexError::Unreachable(error) => return error.clone(),
        };
        Error::at(kind, name, self)
    }
}

impl From<ReadError> for IndexError {
    fn from(error: ReadError) -> IndexError {
        match error {
            ReadError::PastEnd => IndexError::CUT_SHORT,
            ReadError::Io(error) => IndexError::Unreadable(error),
        }
    }
}

/// Pages are parsed with the readers of columns.
impl From<DecodeError> for IndexError {
    fn from(_: DecodeError) -> IndexError {
        IndexError::Damaged("a page does not decode")
    }
}
