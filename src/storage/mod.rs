//! Where bytes are kept: reading them at an offset, and writing files that appear whole or not
//! at all. Nothing here knows what the bytes mean.

mod access;
mod background;
mod file_writer;
mod output;
mod read;
mod staging;
mod unnamed;

pub use output::{Content, Output};
pub use read::{ByteOffset, FileStorage, ReadError, Storage, open};
pub use unnamed::UnnamedFile;
