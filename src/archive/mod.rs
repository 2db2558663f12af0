//! Archives in files and at addresses: opening one or a folder of them, finding its index, and
//! writing a new one. The format itself is read by `p16_read`.

mod assemble;
pub mod catalog;
mod empty_input;
mod file;
mod folder;
mod index_file;
mod selection;

pub use assemble::Assembler;
pub use empty_input::check_empty_input;
pub use file::{Archive, IndexInfo, recover};
pub use folder::{archives_in, paths_at_all};
pub use index_file::{index_file, index_path};
pub use selection::Selection;
