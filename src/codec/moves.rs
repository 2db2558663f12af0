//! A block's column of moves, opened for reading. This is an enum and not a trait so that a
//! caller's test of each position is inlined into the loop that decodes it.

use super::Fault;
use super::block_codec::{ModelDecoder, Outline};
use super::fast1::RankDecoder;
use super::store::WordDecoder;
use crate::game::ParsedGame;
use crate::rules::{Board, Step};
use crate::word::Word;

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
        outline: Outline<'_>,
        mut each: impl FnMut(Word, Step, &Board) -> bool,
    ) -> Result<(), Fault> {
        let mut board = outline.starts.of(game).board();
        let mut play = |word| {
            let step = board.play(word);
            each(word, step, &board)
        };
        match self {
            Moves::Words(words) => words.for_each(game, outline.offsets, play)?,
            Moves::Modelled(model) => {
                _ = model.words(game, outline)?.iter().all(|&word| play(word))
            }
            Moves::Ranks(ranks) => ranks.replay(outline.offsets.plies(game), board, each),
        }
        Ok(())
    }

    /// Fills in a game's words together with their SAN, if there is a quick way to do both.
    /// Returns whether it did.
    pub fn fill_with_san(
        &mut self,
        game: usize,
        outline: Outline<'_>,
        parsed: &mut ParsedGame,
    ) -> bool {
        match self {
            Moves::Ranks(ranks) => ranks.fill_with_san(game, outline, parsed),
            Moves::Words(_) | Moves::Modelled(_) => false,
        }
    }
}
