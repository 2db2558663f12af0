//! Text to games and back. `split` finds where games start. `lichess` reads and writes the form of
//! the Lichess dumps quickly, `general` reads any other, and `render` writes any game back.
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
mod render;
mod restart;
mod result;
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
pub use render::{Renderer, Unplayable, give_plain_text};
pub use standard::{StandardWriter, Strip};

use crate::game::ParsedGame;

/// The most text that one game may have, with whatever follows it up to the next.
pub const MAX_GAME_BYTES: usize = 32 << 20;

/// Where a game stood in the text that was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// Parses the games of a text that holds only whole games.
pub struct Reader<'a> {
    text: &'a [u8],
    at: usize,
    splitter: split::Splitter<'a>,
    lichess: lichess::LichessReader,
    general: general::GeneralReader,
    /// Whether the last game that the general reader took ended at the next Event tag.
    ended_as_likely: bool,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a [u8]) -> Reader<'a> {
        Reader {
            text,
            at: if split::is_blank(text) { text.len() } else { 0 },
            splitter: split::Splitter::new(text),
            lichess: lichess::LichessReader::default(),
            general: general::GeneralReader::default(),
            ended_as_likely: false,
        }
    }

    /// Fills `game` with the next game, if there is one.
    pub fn read(&mut self, game: &mut ParsedGame) -> Result<Option<GameSpan>, Refusal> {
        let start = self.at;
        if start == self.text.len() {
            return Ok(None);
        }
        // Only a text this long needs the look ahead, which saves parsing a game that is too large.
        if self.text.len() - start > MAX_GAME_BYTES
            && self.splitter.game_end(start) - start > MAX_GAME_BYTES
        {
            return Err(Refusal::TooLarge(start));
        }
        let (end, problem_line) = match self.lichess.read(&self.text[start..], game) {
            Some(len) => (start + len, 0),
            None => self.read_general(start, game).ok_or(Refusal::Inexact(start))?,
        };
        self.at = end;
        Ok(Some(GameSpan { start, end, problem_line }))
    }

    /// Returns the game's end and the line of its problem. Most games run to the next Event tag,
    /// so that text is parsed first. If it proves to be one game, the splitter is not needed.
    fn read_general(&mut self, start: usize, game: &mut ParsedGame) -> Option<(usize, usize)> {
        let likely = self.splitter.likely_end(start);
        let guess = likely
            .filter(|_| self.ended_as_likely)
            .map(|end| (end, self.general.read(&self.text[start..end], game)));
        let proved_end = guess.filter(|_| self.general.was_one_game).map(|(end, _)| end);
        debug_assert!(proved_end.is_none_or(|end| self.splitter.game_end(start) == end));
        let end = proved_end.unwrap_or_else(|| self.splitter.game_end(start));
        self.ended_as_likely = likely == Some(end);
        let line = match guess {
            Some((_, line)) if self.ended_as_likely => line,
            _ => self.general.read(&self.text[start..end], game),
        };
        Some((end, line?))
    }
}

/// The number of line ends in a text, whichever kind it uses.
pub fn count_lines(text: &[u8]) -> usize {
    match memchr::memchr_iter(b'\n', text).count() {
        0 => memchr::memchr_iter(b'\r', text).count(),
        feeds => feeds,
    }
}
