//! From a path to chunks of whole games: files, maps, pipes, downloads, decompressors, zips and tars.
//! Bytes travel in shared slices, so that the one reading thread copies next to nothing.
//!
//! [`Input::each_text`] removes the layers of an input and yields each text in it. [`Chunks`]
//! cuts a text into units of work. Every byte ends in a text, is a container's framing, or is
//! named in a warning or an error.

mod bare;
mod chunk;
mod cut;
mod decompress;
mod download;
mod format;
mod json;
mod layers;
mod map;
mod open;
mod origin;
mod pzstd;
mod selection;
mod slice;
mod source;
mod stream;
mod tar;
mod uncut;
mod utf16;
mod zip;

pub use bare::{BareFile, BareGame};
pub use chunk::Chunk;
pub use cut::{CHUNK_BYTES, Chunks};
pub use download::DownloadOptions;
pub use layers::Remarks;
pub use open::Input;
pub use origin::Text;
pub use pzstd::frame_header;
pub use slice::{Buffer, Buffers, RestartPoint};
pub use uncut::UncutText;
pub use utf16::text_sections;
