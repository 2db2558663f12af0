//! Writes a game in the export format of the PGN standard, whatever form its source had.
//! The main line is the stored one. Comments and side lines are read from the game's own text.

mod movetext;
mod tags;

use super::RenderError;
use super::notes::{Event, Walker};
use super::render::predict::Numbering;
use crate::error::{Error, Result};
use crate::game::ParsedGame;
use crate::word::Outcome;
use movetext::Movetext;

/// The longest line of movetext, in bytes.
const LINE_BYTES: usize = 79;

/// What `Format::Standard` leaves out. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Strip {
    comments: bool,
    variations: bool,
    marks: bool,
    clocks: bool,
    evals: bool,
    tags: bool,
    max_plies: Option<usize>,
}

impl Strip {
    /// Reads a list with commas, of `comments` (with the clocks and evaluations in them),
    /// `variations`, `marks` (all NAGs), `clocks`, `evals`, `tags` (all but the seven and those
    /// that give the start) and `all`.
    pub fn new(list: &str) -> Result<Strip> {
        const NAMES: [&str; 7] =
            ["comments", "variations", "marks", "clocks", "evals", "tags", "all"];
        let items: Vec<String> = list.split(',').map(|item| item.trim().to_lowercase()).collect();
        if let Some(item) = items.iter().find(|item| !NAMES.contains(&item.as_str())) {
            let names = NAMES.join(", ");
            return Err(Error::argument(format_args!("\"{item}\" is not one of {names}")));
        }
        let [comments, variations, marks, clocks, evals, tags, _] =
            NAMES.map(|name| items.iter().any(|item| item == name || item == "all"));
        Ok(Strip { comments, variations, marks, clocks, evals, tags, max_plies: None })
    }

    /// Also cuts each game after this many plies. A game that is cut has the result `*`, and loses
    /// the tags that describe its end.
    ///
    /// ```
    /// # use p16_chess::pgn::Strip;
    /// let openings = Strip::new("comments")?.max_plies(16);
    /// # Ok::<(), p16_chess::error::Error>(())
    /// ```
    #[must_use]
    pub fn max_plies(self, plies: usize) -> Strip {
        Strip { max_plies: Some(plies), ..self }
    }

    /// Whether a game has more plies than it may keep.
    #[doc(hidden)]
    pub fn cuts(self, game: &ParsedGame) -> bool {
        self.max_plies.is_some_and(|most| game.words.len() > most)
    }

    /// Whether nothing of the movetext is left but the moves.
    #[doc(hidden)]
    pub fn leaves_only_moves(self) -> bool {
        self.comments && self.variations && self.marks
    }
}

/// Holds the buffers that writing reuses.
#[derive(Default)]
pub struct StandardWriter {
    walker: Walker,
    /// The new movetext, on one line.
    line: Vec<u8>,
}

impl StandardWriter {
    /// Appends a game. Of a problem game, that is all up to its problem.
    pub fn write(
        &mut self,
        game: &ParsedGame,
        strip: Strip,
        out: &mut Vec<u8>,
    ) -> Result<(), RenderError> {
        let result = if strip.cuts(game) { Outcome::Unknown } else { game.outcome }.as_str();
        tags::write(game, result, strip, out);
        self.line.clear();
        let numbering = game.start.position().as_ref().map(Numbering::new);
        let mut movetext = Movetext::new(numbering, strip, &mut self.line);
        if strip.leaves_only_moves() {
            for (&word, &san) in game.words.iter().zip(&*game.sans()) {
                movetext.add(Event::Move { word, san, after: None });
            }
        } else {
            self.walker.walk(game, !strip.variations, |event| movetext.add(event))?;
        }
        movetext.finish(result);
        wrap(&self.line, out);
        Ok(())
    }
}

/// Appends a movetext in lines, and an empty line. A word that is too long has a line of its own.
fn wrap(mut text: &[u8], out: &mut Vec<u8>) {
    // A line must not start like an escape or a tag, and a command such as `[%clk 0:01:00]` is
    // easier to find on one.
    let may_break = |text: &[u8], at: usize| {
        let word = || text[..at].rsplit(|&byte| byte == b' ').next().unwrap_or_default();
        text[at] == b' '
            && match text[at + 1..] {
                [b'[', b'%', ..] => true,
                [b'%' | b'[', ..] => false,
                _ => !word().starts_with(b"[%") || word().ends_with(b"]") || word().len() == at,
            }
    };
    while text.len() > LINE_BYTES {
        let mut places = (1..=LINE_BYTES).rev().chain(LINE_BYTES + 1..text.len());
        let Some(end) = places.find(|&at| may_break(text, at)) else { break };
        out.extend_from_slice(&text[..end]);
        out.push(b'\n');
        text = &text[end + 1..];
    }
    out.extend_from_slice(text);
    out.extend_from_slice(b"\n\n");
}
