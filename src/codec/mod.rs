//! Games to bytes and back, a block at a time, with a file for each kind of column.
//! `Encoder` and `Block` are the two ends. Where the bytes are kept is for `archive`.

pub mod best1;
mod block;
mod clocks;
mod dictionary;
mod encoder;
mod evals;
pub mod fast1;
mod id;
mod layout;
mod marks;
mod modelled;
mod moves;
mod offsets;
pub mod part;
mod players;
mod problems;
mod ranks;
mod starts;
mod stored;
mod strings;
mod summary;
pub mod tags;

pub use block::{Block, Need};
pub use dictionary::Dictionary;
pub use encoder::{Draft, Encoder};
pub use id::{Codec, Column, ColumnId};
pub use players::{decode_names, encode_roster};
pub use stored::ColumnSource;
pub use strings::Strings;
pub use summary::Summary;

use crate::word::Layout;

/// How hard an archive is packed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Level {
    /// Plain .p16 words and no compression, for programs that map the file.
    Store,
    /// A cheap transform and zstd.
    #[default]
    Fast,
    /// Models of human play and an entropy coder: the smallest, at some thirty times the work.
    Best,
}

impl Level {
    /// The name used on the command line and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Level::Store => "store",
            Level::Fast => "fast",
            Level::Best => "best",
        }
    }
}

/// How the blocks of a group are encoded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Method {
    pub level: Level,
    /// It counts at `Level::Store` alone.
    pub layout: Layout,
}

impl Method {
    pub fn new(level: Level, layout: Layout) -> Method {
        Method { level, layout: if level == Level::Store { layout } else { Layout::Squares } }
    }

    /// The stored form: a number for the level and layout, and the id of the model.
    pub fn bytes(self) -> [u8; 2] {
        match (self.level, self.layout) {
            (Level::Store, Layout::Squares) => [0, 0],
            (Level::Store, Layout::San) => [1, 0],
            (Level::Fast, _) => [2, crate::codec::fast1::MODEL],
            (Level::Best, _) => [3, crate::codec::best1::best::MODEL],
        }
    }

    pub fn from_bytes(bytes: [u8; 2]) -> Result<Method, Fault> {
        let known = [
            (Level::Store, Layout::Squares),
            (Level::Store, Layout::San),
            (Level::Fast, Layout::Squares),
            (Level::Best, Layout::Squares),
        ];
        let mut known = known.into_iter().map(|(level, layout)| Method { level, layout });
        let unknown = || Fault::Unknown(format!("model {} at level {}", bytes[1], bytes[0]));
        known.find(|method| method.bytes() == bytes).ok_or_else(unknown)
    }
}

/// Why bytes cannot be decoded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// They are not what any encoder wrote.
    #[error("{0}")]
    Corrupt(&'static str),
    /// They use something that a later p16 added.
    #[error("{0} is unknown to this p16: a newer one is needed")]
    Unknown(String),
    /// They could not be read.
    #[error("{0}")]
    Io(String),
}

impl From<crate::pgn::Unplayable> for Fault {
    fn from(_: crate::pgn::Unplayable) -> Fault {
        Fault::Corrupt("a game cannot be replayed")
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
    const MAX_SOURCE_BYTES: usize = 80 << 20;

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
