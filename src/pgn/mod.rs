//! Text to games and back. `split` finds where games start. `lichess` reads and writes the form of
//! the Lichess dumps quickly, `general` reads any other, `play` checks the moves of both, and
//! `reader` runs those three. `render` writes any game back, and
//! `standard` writes any game in the standard's export format.
//!
//! A ply's text has three pieces: its *lead* (the space and move number before it), its move, and
//! its *note* (the comments, NAGs and side lines after it). A *border* is where a game starts.

mod binary;
#[cfg(any(test, feature = "dev"))]
pub mod check;
mod command;
mod encoding;
mod general;
mod lex;
mod lichess;
mod line_end;
mod pattern;
mod play;
mod predict;
mod reader;
mod render;
mod restart;
mod result;
mod skim;
pub mod split;
mod standard;
mod stray;
mod swar;
mod tag;
mod tag_walk;
mod template;
#[cfg(test)]
mod tests;
mod wrap;

pub use command::write_number;
pub use encoding::Encoding;
pub use lex::BYTE_ORDER_MARK;
pub use pattern::parse_move;
pub use reader::Reader;
pub use render::{Renderer, Unplayable, give_plain_text};
pub use standard::{StandardWriter, Strip};

/// The most text that one game may have, with whatever follows it up to the next.
pub const MAX_GAME_BYTES: usize = 32 << 20;

/// Where a game stood in the text that was read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GameSpan {
    pub start: usize,
    pub end: usize,
    /// For a problem game, the line of the problem, counted from 0 at `start`.
    pub problem_line: usize,
}

/// Why a text cannot be parsed. Each holds the offset of the game at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    TooLarge(usize),
    /// The game did not render to the same text: a bug in p16, caught before it lost anything.
    Inexact(usize),
}

/// The number of line ends in a text, whichever kind it uses.
pub fn count_lines(text: &[u8]) -> usize {
    match memchr::memchr_iter(b'\n', text).count() {
        0 => memchr::memchr_iter(b'\r', text).count(),
        feeds => feeds,
    }
}
