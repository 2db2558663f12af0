//! Games written out for people and for other programs.

mod decode;
mod extract;
mod format;
mod jsonl;
mod print;
mod words;

pub use format::Format;
