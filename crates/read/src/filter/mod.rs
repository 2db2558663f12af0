//! The conditions that games can be asked to meet. Each kind has a file, with its parser and its
//! test, and `list` gives all of them their names.

mod condition;
pub mod date;
pub mod game;
pub mod id;
mod list;
mod names;
mod notes;
pub mod opening;
pub mod players;
pub mod range;
pub mod rating;
pub mod searches;
pub mod tag;
pub mod time_control;

pub use condition::{Condition, Cost, Filter, ListedBlock, Verdict};
pub use list::{FILTERS, FilterKind, ValueKind};
pub use names::NameSet;
