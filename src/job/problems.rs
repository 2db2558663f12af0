//! Problem games and refused games, from their place in a chunk to their place in an input.

use std::fmt;

use crate::error::{Error, ErrorKind};
use crate::pgn::{MAX_GAME_BYTES, Refusal, count_lines};

/// A game whose main line cannot be replayed to its end. It is packed all the same.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Problem {
    /// The name of the input.
    pub input: String,
    /// Its number in the archive, from 1.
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
pub struct GameFault {
    pub game: u64,
    pub line: u64,
    pub cause: String,
}

impl GameFault {
    pub fn refusal(refusal: Refusal, text: &[u8], game: u64) -> GameFault {
        let (start, cause) = match refusal {
            Refusal::TooLarge(start) => (
                start,
                format!("the game is longer than the limit of {} MiB", MAX_GAME_BYTES >> 20),
            ),
            Refusal::Inexact(start) => {
                (start, "the game would not come back exactly, which is a bug in p16".to_owned())
            }
        };
        GameFault { game, line: count_lines(&text[..start]) as u64, cause }
    }

    /// As a problem game, given the games and lines before the chunk.
    pub fn into_problem(self, name: &str, games: u64, lines: u64) -> Problem {
        let GameFault { game, line, cause } = self;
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
    pub problems: Vec<GameFault>,
}

impl Findings {
    /// Counts a fault's place from the start of this text, which the fault's own text follows.
    pub fn place(&self, fault: GameFault) -> GameFault {
        GameFault { game: self.games + fault.game, line: self.lines + fault.line, ..fault }
    }

    /// Adds the findings of the text that follows.
    pub fn extend(&mut self, next: Findings) {
        for fault in next.problems.into_iter().take(NAMED_PROBLEMS - self.problems.len()) {
            self.problems.push(self.place(fault));
        }
        self.games += next.games;
        self.lines += next.lines;
    }
}
