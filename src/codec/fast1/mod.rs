//! The tables of level `fast`, from `data/fast-1`.

pub mod targets;
pub mod vocabulary;

/// The id of those tables.
pub const MODEL: u8 = 1;
