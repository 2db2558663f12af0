//! Writes a game in the export format of the PGN standard, whatever form its source had.
//! The main line is the stored one. Comments and side lines are read from the game's own text.

mod comment;
mod movetext;
mod tags;

use super::{RenderError, Renderer};
use crate::error::{Error, Result};
use crate::game::ParsedGame;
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
        Ok(Strip { comments, variations, marks, clocks, evals, tags })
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
    renderer: Renderer,
    /// The game without its tags.
    untagged: ParsedGame,
    source: Vec<u8>,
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
        tags::write(game, strip, out);
        self.line.clear();
        let sans = game.sans();
        let mut movetext = Movetext::new(game, &sans, strip, &mut self.line);
        if !strip.leaves_only_moves() {
            self.source.clear();
            if memchr::memchr2(b'{', b';', &game.tags.frame.text).is_some() {
                game.tags.write(&mut self.source);
                movetext.add_comments_of(&self.source);
                self.source.clear();
            }
            self.untagged.copy_movetext_from(game);
            self.renderer.render(&self.untagged, &mut self.source)?;
            movetext.add_all_of(&self.source);
        }
        movetext.finish();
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
