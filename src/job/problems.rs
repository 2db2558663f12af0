//! Problem games and refused games, from their place in a chunk to their place in an input.

use std::fmt;

use p16_chess::error::{Error, ErrorKind};
use p16_chess::pgn::{MAX_GAME_BYTES, ParseError, count_lines};

/// A game whose main line cannot be replayed to its end. It is packed all the same.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Problem {
    /// The name of the input.
    pub input: String,
    /// The game's number in the archive, from 1.
    pub game: u64,
    /// The line of the problem in the input, from 1.
    pub line: u64,
    /// What is wrong there.
    pub cause: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: game {}, line {}: {}", self.input, self.game, self.line, self.cause)
    }
}

/// How many problem games are named.
pub const NAMED_PROBLEMS: usize = 10;

/// A problem with one game, or the reason for refusing it. `game` and `line` are counted from 0
/// in the chunk.
#[derive(Clone, Debug)]
pub struct GameError {
    pub game: u64,
    pub line: u64,
    pub cause: String,
}

impl GameError {
    pub fn refusal(refusal: ParseError, text: &[u8], game: u64) -> GameError {
        let (start, cause) = match refusal {
            ParseError::TooLarge(start) => (
                start,
                format!("the game is longer than the limit of {} MiB", MAX_GAME_BYTES >> 20),
            ),
            ParseError::Inexact(start) => {
                (start, "the game would not come back exactly, which is a bug in p16".to_owned())
            }
        };
        GameError { game, line: count_lines(&text[..start]) as u64, cause }
    }

    /// As a problem game, given the games and lines before the chunk.
    pub fn into_problem(self, name: &str, games: u64, lines: u64) -> Problem {
        let GameError { game, line, cause } = self;
        Problem { input: name.to_owned(), game: games + game + 1, line: lines + line + 1, cause }
    }

    /// As an error, given the games and lines before the chunk.
    pub fn error(&self, name: &str, games: u64, lines: u64) -> Error {
        let place =
            format_args!("{name}: game {}, line {}", games + self.game + 1, lines + self.line + 1);
        Error::at(ErrorKind::BadInput, place, &self.cause)
    }
}

/// What was found in a text that was read.
#[derive(Debug, Default)]
pub struct Findings {
    pub games: u64,
    pub lines: u64,
    /// The first few problem games.
    pub problems: Vec<GameError>,
}

impl Findings {
    /// Counts a fault's place from the start of this text, which the fault's own text follows.
    pub fn place(&self, error: GameError) -> GameError {
        GameError { game: self.games + error.game, line: self.lines + error.line, ..error }
    }

    /// Adds the findings of the text that follows.
    pub fn extend(&mut self, next: Findings) {
        for error in next.problems.into_iter().take(NAMED_PROBLEMS - self.problems.len()) {
            self.problems.push(self.place(error));
        }
        self.games += next.games;
        self.lines += next.lines;
    }
}
