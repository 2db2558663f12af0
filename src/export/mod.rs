//! Games written out for people and for other programs.

#[cfg(any(feature = "parquet", feature = "python"))]
pub mod arrow;
mod decode;
mod extract;
mod format;
mod jsonl;
#[cfg(feature = "parquet")]
mod parquet;
mod print;
pub mod svg;
mod words;

pub use decode::{DecodeOptions, Decoded};
pub use extract::ExtractOptions;
pub use format::Format;
#[cfg(feature = "parquet")]
pub use parquet::ExportOptions;
