//! From a path to chunks of whole games: files, maps, pipes, decompressors and zip members.
//! Text travels in shared pieces, so that the one reading thread copies next to nothing.

mod backlog;
mod bare;
mod bus_error;
mod chunk;
mod cut;
mod decompress;
mod map;
mod piece;
mod pzstd;
mod source;
mod stamp;
mod utf16;
mod zip;

pub use bare::{BareFile, BareGame};
pub use chunk::Chunk;
pub use cut::{CHUNK_BYTES, Chunks};
pub use piece::{Buffer, Buffers};
pub use pzstd::frame_header;
pub use source::Input;
pub use stamp::Stamp;
