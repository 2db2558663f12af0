//! The container: a header, blocks that describe themselves, and a block table.
//! `Writer` and `ArchiveReader` write and read it, and `docs/internals/format.md` specifies it.

mod columns;
pub mod facts;
mod fingerprint;
mod frame;
mod game_number;
mod group;
mod head;
mod info;
mod joined;
mod names;
mod parallel;
mod read_ahead;
mod reader;
mod recovered;
mod scan;
mod segment;
mod table;
mod text;
mod writer;

pub use frame::MAGIC;
pub use game_number::GameNumber;
pub use group::{GroupedBlock, Grouper, UngroupedBlock};
pub use head::{BlockInfo, FinishedBlock};
pub use info::Info;
pub use read_ahead::{ColumnSet, read_ahead};
pub use reader::{ArchiveReader, SALVAGE_HINT};
pub use recovered::{OnFailedRead, Recovered};
pub use scan::BlockScanner;
pub use segment::{Segment, SegmentState, game_checksum, start_key};
pub use table::{BlockEntry, BlockTable};
pub use text::GameTexts;
pub use writer::Writer;

/// Whether bytes match their checksum. Under fuzzing all do, so that the decoders are reached.
fn is_intact(bytes: &[u8], checksum: u32) -> bool {
    cfg!(fuzzing) || crc32fast::hash(bytes) == checksum
}
