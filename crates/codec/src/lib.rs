//! Games to columns and back, a block at a time. `Encoder` and `Block` are the two ends, and
//! the crate `p16-read` decides where the bytes are kept.
//!
//! The files here hold what all levels share, with a file for each kind of column. The modules
//! `store`, `fast1` and `best1` are the released codecs, and `method` picks one by the id in the
//! archive. What any of this code decodes is frozen: it may be made faster, but never different.
//!
//! This crate does no I/O. It is a part of `p16`, and only the API of that crate is promised.

pub mod best1;
mod block;
mod block_codec;
mod clocks;
mod dictionary;
mod edit_texts;
mod encoder;
mod evals;
pub mod fast1;
mod id;
mod layout;
mod marks;
mod material;
mod method;
pub mod moves;
pub mod notes;
mod offsets;
pub mod part;
mod players;
mod problems;
mod source;
mod starts;
mod store;
mod strings;
mod summary;
pub mod tags;

pub use block::{Block, Need};
pub use dictionary::{Dictionary, Players};
pub use encoder::{EncodedGames, Encoder};
pub use id::{Column, ColumnCodec, ColumnId};
pub use method::{Level, Method};
pub use players::{decode_names, encode_roster};
pub use source::ColumnSource;
pub use strings::Strings;
pub use summary::Summary;

use block_codec::BlockCodec;
use part::Packing;

/// Why bytes cannot be decoded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// The bytes are not what any encoder wrote.
    #[error("{0}")]
    Corrupt(&'static str),
    /// The bytes use something that a later p16 added.
    #[error("{0} is unknown to this p16: a newer one is needed")]
    Unknown(String),
    /// The bytes could not be read.
    #[error("{1}")]
    Io(std::io::ErrorKind, String),
}

pub type DecodeResult<T> = Result<T, DecodeError>;

impl From<p16_chess::pgn::RenderError> for DecodeError {
    fn from(_: p16_chess::pgn::RenderError) -> DecodeError {
        DecodeError::Corrupt("a game cannot be replayed")
    }
}

/// The sizes of a block. Decoders check every stored length against them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    pub games: usize,
    pub plies: usize,
    /// The length of the block's text in the source.
    pub source_bytes: usize,
}

impl Extent {
    /// The most games in a block.
    pub const MAX_GAMES: usize = 1 << 16;

    /// The most text in a block: the longest game and a little more, in UTF-16.
    pub const MAX_SOURCE_BYTES: usize = 80 << 20;

    pub fn is_possible(self) -> bool {
        self.source_bytes <= Extent::MAX_SOURCE_BYTES
            && self.games <= Extent::MAX_GAMES.min(self.source_bytes)
            && self.plies <= self.source_bytes / 2
    }

    /// No list or text of the block is longer than this.
    pub fn longest_part(self) -> usize {
        4 * self.source_bytes + 128 * self.games + 1024
    }
}
