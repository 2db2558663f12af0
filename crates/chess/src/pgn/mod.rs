//! Text to games and back. `read` parses PGN in any style, `render` writes a game back exactly as it
//! was, `notes` reads the comments and side lines, and `standard` writes
//! any game in the export format of the PGN standard.
//!
//! A ply's text has three parts: its *lead* (the space and move number before it), its move, and
//! its *note* (the comments, NAGs and side lines after it). A *border* is where a game starts.

pub mod notes;
mod read;
mod render;
mod standard;
pub mod swar;

pub use read::pattern::parse_move;
pub use read::{Reader, check, split};
pub use render::encoding::Encoding;
pub use render::predict::write_move;
pub use render::values::write_number;
pub use render::{RenderError, Renderer, give_plain_text};
pub use standard::{StandardWriter, Strip};

pub const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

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
pub enum ParseError {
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
