//! Text to games. This folder may change, since an archive stores what it found.
//!
//! `split` finds where games start. `lichess` reads the form of the Lichess dumps quickly, `general`
//! reads any other, and `play` checks the moves of both. `Reader` runs those three.

mod binary;
pub mod check;
pub(super) mod command;
mod general;
pub mod lex;
pub mod pattern;
mod play;
mod quick;
mod reader;
mod restart;
mod result;
mod skim;
pub mod split;
mod stray;
mod tag;
mod tag_walk;
mod template;
#[cfg(test)]
mod tests;
mod wrap;

pub use reader::Reader;
