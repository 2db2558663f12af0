//! Text to games and back: the splitter, the tuned Lichess scanner, the general reader,
//! and the renderer that proves both of them exact.

mod binary;
#[cfg(any(test, feature = "dev"))]
pub mod check;
mod command;
mod encoding;
mod general;
mod head;
mod lex;
mod lichess;
mod line_end;
mod pattern;
mod play;
mod predict;
mod render;
mod restart;
pub mod split;
mod stray;
mod swar;
mod tag;
mod template;
#[cfg(test)]
mod tests;
mod wrap;

pub use command::write_number;
pub use encoding::Encoding;
pub use lex::BYTE_ORDER_MARK;
pub use pattern::parse_move;
pub use render::{Renderer, Unplayable, give_plain_text};

use crate::game::ParsedGame;

/// The most text that one game may have, with whatever follows it up to the next.
pub const MAX_GAME_BYTES: usize = 32 << 20;

/// Where a game stood in the text that was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub start: usize,
    pub end: usize,
    /// For a problem game, the line of the problem, counted from 0 at `start`.
    pub problem_line: usize,
}

/// Why a text cannot be taken apart. Each holds the offset of the game at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    TooLarge(usize),
    /// The parts did not give the text back. That is a bug in p16, caught before it lost anything.
    Inexact(usize),
}

/// Takes apart the games of a text that starts with a game, and ends with one.
pub struct Reader<'a> {
    text: &'a [u8],
    at: usize,
    splitter: split::Splitter<'a>,
    tuned: lichess::Scanner,
    general: general::Reader,
    /// Whether the last game that the general reader took ended where it was likely to.
    ended_as_likely: bool,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a [u8]) -> Reader<'a> {
        Reader {
            text,
            at: if split::is_blank(text) { text.len() } else { 0 },
            splitter: split::Splitter::new(text),
            tuned: lichess::Scanner::default(),
            general: general::Reader::default(),
            ended_as_likely: false,
        }
    }

    /// Fills `game` with the next game, if there is one.
    pub fn read(&mut self, game: &mut ParsedGame) -> Result<Option<Place>, Refusal> {
        let start = self.at;
        if start == self.text.len() {
            return Ok(None);
        }
        // Only a text this long needs the look ahead, which spares taking a huge game apart.
        if self.text.len() - start > MAX_GAME_BYTES
            && self.splitter.game_end(start) - start > MAX_GAME_BYTES
        {
            return Err(Refusal::TooLarge(start));
        }
        let (end, problem_line) = match self.tuned.scan(&self.text[start..], game) {
            Some(len) => (start + len, 0),
            None => self.read_any(start, game).ok_or(Refusal::Inexact(start))?,
        };
        self.at = end;
        Ok(Some(Place { start, end, problem_line }))
    }

    /// Returns the game's end and the line of its problem. A game mostly runs to the next Event
    /// tag, and reading it so may show that the splitter need not go over it as well.
    fn read_any(&mut self, start: usize, game: &mut ParsedGame) -> Option<(usize, usize)> {
        let likely = self.splitter.likely_end(start);
        let guess = likely
            .filter(|_| self.ended_as_likely)
            .map(|end| (end, self.general.read(&self.text[start..end], game)));
        let sure = guess.filter(|_| self.general.was_one_game).map(|(end, _)| end);
        debug_assert!(sure.is_none_or(|end| self.splitter.game_end(start) == end));
        let end = sure.unwrap_or_else(|| self.splitter.game_end(start));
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
