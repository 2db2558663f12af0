//! Where bytes are kept: reading them at an offset, on a disk or a server, and writing files that
//! appear whole or not at all. Also scratch files, and sorting in them. Nothing here knows what the bytes mean.

mod background;
mod compare;
mod file_writer;
mod output;
mod read;
#[cfg_attr(not(feature = "remote"), path = "no_remote.rs")]
pub mod remote;
mod sorter;
mod spill;
mod staged_folder;
mod staging;
mod version;

pub use compare::is_start_of;
pub use output::{Content, Output};
pub use read::{FileStorage, open};
pub use sorter::Sorter;
pub use spill::{Spill, Spilled, TemporaryFolder};
pub use staged_folder::StagedFolder;
#[cfg(feature = "remote")]
pub use staging::{PARTIAL_EXTENSION, publish};
pub use version::Version;
