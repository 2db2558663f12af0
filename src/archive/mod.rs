//! The container: a header, blocks that describe themselves, and an index.
//! `Writer` and `Archive` are its two ends, and `docs/format.md` specifies it.

mod assemble;
pub mod facts;
mod frame;
mod game_number;
mod group;
mod head;
mod info;
mod names;
mod reader;
mod scan;
mod table;
mod text;
mod writer;

pub use assemble::Assembler;
pub use frame::MAGIC;
pub use game_number::GameNumber;
pub use group::{Admitted, Grouper, Unplaced};
pub use head::{BlockInfo, Sealed};
pub use info::Info;
pub use reader::Archive;
pub use scan::{Scanner, Survey};
pub use table::{BlockEntry, BlockTable};
pub use writer::Writer;

/// Whether bytes have a checksum. A fuzzer is let past, so that it reaches the decoders.
fn is_intact(bytes: &[u8], checksum: u32) -> bool {
    cfg!(fuzzing) || crc32fast::hash(bytes) == checksum
}
