//! A game as a tree of moves, with its comments, marks and side lines.

use p16_chess::game::{ParsedGame, decode_text};
use p16_chess::pgn::RenderError;
use p16_chess::pgn::notes::{Event, Omit, Walker, add_comment};
use p16_chess::rules::uci;

/// The main line of a game, or a side line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// The comments before its first move.
    pub comment: Option<String>,
    /// A side line has at least one.
    pub moves: Vec<Move>,
}

/// A move of a [`Line`], and what is said of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Move {
    /// As `Game::uci` writes it.
    pub uci: String,
    /// In standard algebraic notation, however the text wrote it.
    pub san: String,
    /// Its marks and symbols by their numbers in the PGN standard: 1 for `!`, 4 for `??`, 18 for `+-`.
    pub nags: Vec<u8>,
    /// The comments after it, with their commands such as `[%clk]`, joined by single spaces.
    pub comment: Option<String>,
    /// The lines that could have been played in its place.
    pub side_lines: Vec<Line>,
}

impl Line {
    fn add_comment(&mut self, token: &[u8]) {
        let comment = self.moves.last_mut().map_or(&mut self.comment, |last| &mut last.comment);
        add_comment(comment, token, Omit::default());
    }

    fn add_as_comment(&mut self, text: &[u8]) {
        self.add_comment(&[b"{", text, b"}"].concat());
    }

    pub(crate) fn of(game: &ParsedGame) -> Result<Line, RenderError> {
        let (mut line, mut parents) = (Line::default(), Vec::new());
        Walker::default().walk(game, true, |event| match event {
            Event::Move { word, san, .. } => {
                let (san, mut text) = (san.to_string(), Vec::new());
                uci::write(word, san.contains('='), &mut text);
                line.moves.push(Move { uci: decode_text(&text).into(), san, ..Move::default() });
            }
            Event::Nag(nag) => {
                line.moves.last_mut().into_iter().for_each(|last| last.nags.push(nag))
            }
            Event::Comment(token) => line.add_comment(token),
            Event::Unplayed(text) => line.add_as_comment(text),
            Event::OpenSideLine => parents.push(std::mem::take(&mut line)),
            Event::CloseSideLine => {
                let side_line = std::mem::replace(&mut line, parents.pop().unwrap_or_default());
                match line.moves.last_mut() {
                    Some(replaced) if !side_line.moves.is_empty() => {
                        replaced.side_lines.push(side_line)
                    }
                    _ => line.add_as_comment(side_line.comment.unwrap_or_default().as_bytes()),
                }
            }
        })?;
        Ok(line)
    }
}
