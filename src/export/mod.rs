//! Games written out for people and for other programs: as PGN, move lists, JSON lines, bare
//! words, Arrow and Parquet tables, or a new archive.

#[cfg(any(feature = "parquet", feature = "python"))]
pub mod arrow;
mod decode;
mod extract;
mod format;
mod jsonl;
#[cfg(feature = "parquet")]
mod parquet;
mod print;
mod standalone;
pub mod svg;
mod words;

pub use decode::{DecodeOptions, Decoded};
pub use extract::ExtractOptions;
pub use format::Format;
#[cfg(feature = "parquet")]
pub use parquet::ExportOptions;
