//! Reads games in the form of the dumps. It runs both passes over a batch of games, so that the
//! vector lanes have work, and then hands the games out one by one.

use std::ops::Range;

use super::lanes::{self, Lane};
use super::moves::{self, SeenNotation};
use super::tokenize::Tokenizer;
use crate::game::ParsedGame;
use crate::game::style::{BlackNumbers, StyleChoices};
use crate::rules::San;
use crate::rules::lanes::LANES;

/// Enough games to sort into lanes of like length, and few enough to stay in the cache.
const BATCH: usize = 128;

/// A game after the first pass.
#[derive(Default)]
struct Pending {
    game: ParsedGame,
    /// The length of the text from the game's start to the very end, which identifies the game.
    remaining: usize,
    len: usize,
    moves: Range<usize>,
    black_numbers: Option<BlackNumbers>,
    /// Set once its words are filled in.
    seen: Option<SeenNotation>,
}

#[derive(Default)]
pub struct LichessReader {
    tokenizer: Tokenizer,
    /// Carried from game to game, so that a game which gives no evidence shares the last style.
    choices: StyleChoices,
    /// It only ever grows, so that the games' buffers are used again.
    batch: Vec<Pending>,
    /// The games of `batch` that were not yet handed out.
    waiting: Range<usize>,
    moves: Vec<San>,
    rows: Vec<[u64; LANES]>,
}

impl LichessReader {
    /// Fills `game` from the start of `text` and returns its length, if it is in the dumps' form.
    /// Each call must be given a later part of the same text, up to its end.
    pub fn read(&mut self, text: &[u8], game: &mut ParsedGame) -> Option<usize> {
        while self.batch[self.waiting.clone()]
            .first()
            .is_some_and(|first| first.remaining > text.len())
        {
            self.waiting.start += 1;
        }
        if self.waiting.is_empty() {
            self.read_ahead(text);
        }
        let next = self.batch[self.waiting.clone()]
            .first_mut()
            .filter(|next| next.remaining == text.len())?;
        self.waiting.start += 1;
        std::mem::swap(game, &mut next.game);
        let SeenNotation(notation) = match next.seen {
            Some(seen) => seen,
            None => moves::play(game.start.position()?, &self.moves[next.moves.clone()], game)?,
        };
        self.choices.notation = notation.unwrap_or(self.choices.notation);
        self.choices.black_numbers = next.black_numbers.unwrap_or(self.choices.black_numbers);
        game.style.choices = self.choices;
        game.pad_notes();
        Some(next.len)
    }

    fn read_ahead(&mut self, mut text: &[u8]) {
        self.moves.clear();
        self.waiting = 0..0;
        while self.waiting.end < BATCH && !text.is_empty() {
            if self.waiting.end == self.batch.len() {
                self.batch.push(Pending { game: ParsedGame::with_room(), ..Pending::default() });
            }
            let next = &mut self.batch[self.waiting.end];
            let first_move = self.moves.len();
            let Some((len, black_numbers)) =
                self.tokenizer.tokenize(text, &mut next.game, &mut self.moves)
            else {
                break;
            };
            next.remaining = text.len();
            next.len = len;
            next.moves = first_move..self.moves.len();
            next.black_numbers = black_numbers;
            next.seen = None;
            text = &text[len..];
            self.waiting.end += 1;
        }
        let usual = self.batch[self.waiting.clone()]
            .iter_mut()
            .filter(|next| next.game.start.is_usual() && !next.moves.is_empty());
        let mut games: Vec<Lane<'_>> = usual
            .map(|next| Lane {
                moves: &self.moves[next.moves.clone()],
                game: &mut next.game,
                seen: &mut next.seen,
            })
            .collect();
        lanes::play_all(&mut games, &mut self.rows);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vector_lanes_settle_nearly_all_games_of_the_sample() {
        let sample = zstd::decode_all(&include_bytes!("../../../data/sample.pgn.zst")[..]).unwrap();
        let mut reader = LichessReader::default();
        reader.read_ahead(&sample);
        assert_eq!(reader.waiting.len(), BATCH);
        let settled = reader.batch.iter().filter(|game| game.seen.is_some()).count();
        if crate::rules::lanes::are_quicker() {
            assert!(settled > BATCH * 9 / 10, "{settled} of {BATCH}");
        } else {
            eprintln!("skipped: this processor has no vector lanes");
            assert_eq!(settled, 0);
        }
    }
}
