//! The container: a header, blocks that describe themselves, and an index.
//! `Writer` and `Archive` are its two ends, and `docs/format.md` specifies it.

mod frame;
mod group;
mod head;
mod index;
mod info;
mod names;
mod reader;
mod scan;
mod storage;
mod text;
mod writer;

pub use frame::MAGIC;
pub use group::{Admitted, Grouper, Unplaced};
pub use head::{BlockInfo, Sealed};
pub use index::{Entry, Index};
pub use info::Info;
pub use reader::Archive;
pub use scan::{Scanner, Survey};
pub use storage::Storage;
pub use writer::Writer;

/// Whether bytes have a checksum. A fuzzer is let past, so that it reaches the decoders.
fn is_intact(bytes: &[u8], checksum: u32) -> bool {
    cfg!(fuzzing) || crc32fast::hash(bytes) == checksum
}
