//! Games and positions written out for people and for other programs: as PGN, FEN, move lists,
//! JSON lines, bare words, CSV, Arrow and Parquet tables, a book, or new archives.

#[cfg(any(feature = "parquet", feature = "python"))]
pub mod arrow;
mod book;
mod columns;
mod csv;
mod decode;
mod extract;
mod file_names;
mod format;
mod jsonl;
#[cfg(feature = "parquet")]
mod parquet;
pub mod positions;
mod print;
pub mod report;
mod split;
mod standalone;
pub mod svg;
#[cfg(feature = "parquet")]
mod table;
mod words;

pub use book::{BookOptions, BookTotals};
pub use decode::{DecodeOptions, Decoded};
pub use extract::ExtractOptions;
pub use format::Format;
pub use positions::{PositionFormat, PositionOptions, PositionTotals};
pub use split::{Split, SplitFile, SplitOptions};
#[cfg(feature = "parquet")]
pub use table::ExportOptions;
