//! Games and positions written out for people and for other programs: as PGN, FEN, move lists,
//! JSON lines, bare words, CSV and Parquet tables, a book, or new archives.

mod book;
mod decode;
mod extract;
mod file_names;
mod format;
#[cfg(feature = "parquet")]
mod games;
#[cfg(feature = "parquet")]
mod parquet;
mod positions;
mod print;
pub mod report;
mod split;
mod standalone;
mod table;
mod words;

pub use book::{BookOptions, BookTotals};
pub use decode::{DecodeOptions, Decoded};
pub use extract::ExtractOptions;
pub use format::Format;
#[cfg(feature = "parquet")]
pub use games::{ExportOptions, TableFormat};
pub use positions::{PositionFormat, PositionOptions, PositionTotals};
#[cfg(feature = "serve")]
pub use print::print_with;
pub use split::{Split, SplitFile, SplitOptions};
