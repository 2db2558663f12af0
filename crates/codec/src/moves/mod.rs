//! A block's column of moves, opened for reading. This is an enum and not a trait so that a
//! caller's test of each position is inlined into the loop that decodes it.
//!
//! A move's byte at level `fast` rests on `Board::reachers`, `Board::play` and `RankKey` in `rules`.

mod bounds;
mod model;
pub(crate) mod ranks;
mod san_batch;
pub mod targets;
mod words;

pub use bounds::GameBounds;
pub use model::ModelDecoder;
pub use ranks::{RankDecoder, RankEncoder};
pub use words::WordDecoder;

use crate::DecodeResult;
use p16_chess::game::ParsedGame;
use p16_chess::rules::{Board, Step};
use p16_chess::word::Word;

pub enum Moves {
    Words(WordDecoder),
    Ranks(RankDecoder),
    /// Any codec that decodes whole games. A new model needs no variant of its own.
    Modelled(Box<dyn ModelDecoder>),
}

impl Moves {
    /// Passes a game's moves to `each`, with the board after the move, while it answers `true`.
    #[inline]
    pub fn replay(
        &mut self,
        game: usize,
        bounds: GameBounds<'_>,
        mut each: impl FnMut(Word, Step, &Board) -> bool,
    ) -> DecodeResult<()> {
        let mut board = bounds.starts.of(game).board();
        let mut play = |word| {
            let step = board.play(word);
            each(word, step, &board)
        };
        match self {
            Moves::Words(words) => words.for_each(game, bounds.offsets, play)?,
            Moves::Modelled(model) => _ = model.words(game, bounds)?.iter().all(|&word| play(word)),
            Moves::Ranks(ranks) => ranks.replay(bounds.offsets.plies(game), board, each),
        }
        Ok(())
    }

    /// Fills in a game's words together with their SAN, if there is a quick way to do both.
    /// Returns whether it did.
    pub fn fill_with_san(
        &mut self,
        game: usize,
        bounds: GameBounds<'_>,
        parsed: &mut ParsedGame,
    ) -> bool {
        match self {
            Moves::Ranks(ranks) => ranks.fill_with_san(game, bounds, parsed),
            Moves::Words(_) | Moves::Modelled(_) => false,
        }
    }
}
