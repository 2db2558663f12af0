//! The list of released codecs. This is the one place where a codec is picked: by the id in the
//! archive when reading, and as the newest of a `Level` when writing.

use super::best1::Best1;
use super::fast1::Fast1;
use super::store::Store;
use super::{BlockCodec, DecodeError, DecodeResult};
use p16_chess::word::Layout;

/// A codec's id in the archive, the level and layout that it serves, and its code.
struct Release([u8; 2], Level, Layout, &'static dyn BlockCodec);

/// Oldest first. An id is a number for the level and layout, then the number of the model.
/// Lines are added at the end, and none is ever changed or removed.
static RELEASES: &[Release] = &[
    Release([0, 0], Level::Store, Layout::Squares, &Store(Layout::Squares)),
    Release([1, 0], Level::Store, Layout::San, &Store(Layout::San)),
    Release([2, 1], Level::Fast, Layout::Squares, &Fast1),
    Release([3, 1], Level::Best, Layout::Squares, &Best1),
];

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

/// How the blocks of a group are encoded: one of the released codecs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Method {
    pub level: Level,
    /// It matters at `Level::Store` alone.
    pub layout: Layout,
    /// The codec's place in `RELEASES`.
    release: u8,
}

impl Default for Method {
    fn default() -> Method {
        Method::new(Level::default(), Layout::default())
    }
}

impl Method {
    /// The newest codec of a level. A level that has no choice of layout ignores `layout`.
    pub fn new(level: Level, layout: Layout) -> Method {
        let of_level = Method::all().filter(|method| method.level == level);
        let newest = of_level.max_by_key(|method| (method.layout == layout, method.release));
        newest.expect("every level has a codec")
    }

    /// Every released codec.
    pub fn all() -> impl Iterator<Item = Method> {
        let method = |(&Release(_, level, layout, _), release)| Method { level, layout, release };
        RELEASES.iter().zip(0..).map(method)
    }

    /// Whether its games take so long to decode that an index should spare every one that it can.
    pub fn is_slow_to_decode(self) -> bool {
        self.level == Level::Best
    }

    /// The id that the archive stores.
    pub fn bytes(self) -> [u8; 2] {
        RELEASES[usize::from(self.release)].0
    }

    pub fn from_bytes(bytes: [u8; 2]) -> DecodeResult<Method> {
        let unknown = || DecodeError::Unknown(format!("model {} at level {}", bytes[1], bytes[0]));
        Method::all().find(|method| method.bytes() == bytes).ok_or_else(unknown)
    }

    pub(super) fn codec(self) -> &'static dyn BlockCodec {
        RELEASES[usize::from(self.release)].3
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_id_names_one_codec_and_each_level_its_newest() {
        for method in Method::all() {
            assert_eq!(Method::from_bytes(method.bytes()), Ok(method));
        }
        let ids = |level| [Layout::Squares, Layout::San].map(|it| Method::new(level, it).bytes());
        assert_eq!(ids(Level::Store), [[0, 0], [1, 0]]);
        assert_eq!(ids(Level::Fast), [[2, 1]; 2]);
        assert_eq!(ids(Level::Best), [[3, 1]; 2]);
    }
}
