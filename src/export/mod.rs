//! Games and positions written out for people and for other programs: as PGN, FEN, move lists,
//! JSON lines, bare words, CSV, Arrow and Parquet tables, or a new archive.

#[cfg(any(feature = "parquet", feature = "python"))]
pub mod arrow;
mod columns;
mod csv;
mod decode;
mod extract;
mod format;
mod jsonl;
#[cfg(feature = "parquet")]
mod parquet;
pub mod positions;
mod print;
mod standalone;
pub mod svg;
#[cfg(feature = "parquet")]
mod table;
mod words;

pub use decode::{DecodeOptions, Decoded};
pub use extract::ExtractOptions;
pub use format::Format;
pub use positions::{PositionFormat, PositionOptions, PositionTotals};
#[cfg(feature = "parquet")]
pub use table::ExportOptions;
