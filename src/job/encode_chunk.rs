//! What a worker does with a chunk of text: read its games and encode them as blocks.

use super::Problem;
use crate::archive::UngroupedBlock;
use crate::codec::{Draft, Encoder, Extent, Method};
use crate::error::{Error, ErrorKind};
use crate::game::ParsedGame;
use crate::pgn::{Encoding, MAX_GAME_BYTES, Reader, Refusal, count_lines};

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

#[derive(Default)]
pub struct EncodedChunk {
    pub blocks: Vec<UngroupedBlock>,
    pub lines: u64,
    /// The first few problem games.
    pub problems: Vec<GameFault>,
}

/// Parses a chunk of whole games and encodes it: as one block, or more if it has too many games.
/// `text` is UTF-8 if the source was UTF-16.
pub fn encode_chunk(
    text: &[u8],
    method: Method,
    encoding: Encoding,
) -> Result<EncodedChunk, GameFault> {
    // Counting first draws the text into the cache faster than the scanner would.
    let mut chunk = EncodedChunk { lines: count_lines(text) as u64, ..EncodedChunk::default() };
    let mut reader = Reader::new(text);
    let mut game = ParsedGame::default();
    let mut encoder = Encoder::new(method);
    let mut games = 0;
    let mut block_start = 0;
    let mut end_block = |draft, end: usize, games| {
        let start = std::mem::replace(&mut block_start, end);
        let block = UngroupedBlock::new(draft, method, encoding, &text[start..end]);
        block.ok_or_else(|| GameFault::refusal(Refusal::Inexact(start), text, games))
    };
    while let Some(place) =
        reader.read(&mut game).map_err(|refusal| GameFault::refusal(refusal, text, games))?
    {
        if let Some(cause) = game.problem.as_ref().filter(|_| chunk.problems.len() < NAMED_PROBLEMS)
        {
            let line = (count_lines(&text[..place.start]) + place.problem_line) as u64;
            chunk.problems.push(GameFault { game: games, line, cause: cause.clone() });
        }
        encoder.push(&game);
        if encoder.games() == Extent::MAX_GAMES || place.end == text.len() {
            let draft = std::mem::replace(&mut encoder, Encoder::new(method)).finish();
            chunk.blocks.push(end_block(draft, place.end, games)?);
        }
        games += 1;
    }
    if games == 0 {
        chunk.blocks.push(end_block(Draft::blank(text, method), text.len(), 0)?);
    }
    Ok(chunk)
}
