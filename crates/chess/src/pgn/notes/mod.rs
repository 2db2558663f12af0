//! What a game's comments and side lines mean. All of it is read from the game's text when a query
//! asks for it, so it may change, and an archive of any age gives the same answers.

mod comment;
mod nag;
mod scan;
mod stated;
#[cfg(test)]
mod tests;
mod walk;

pub use comment::{Omit, add_comment, write_words};
pub use stated::read_stated;
pub use walk::{Event, Walker};
