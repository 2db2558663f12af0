//! Reads the games of a text. It parses a batch of them without a look at the board, so that the
//! vector lanes can then play many at once. A game whose moves fail is parsed again, move by move.

use std::ops::Range;

use super::general::GeneralReader;
use super::play::{self, Lane, Player, SeenNotation};
use super::quick::Tokenizer;
use super::split::{self, Splitter};
use crate::game::ParsedGame;
use crate::game::style::{BlackNumbers, Notation, StyleChoices};
use crate::pgn::{GameSpan, MAX_GAME_BYTES, ParseError};
use crate::rules::lanes::LANES;

/// Enough games to sort into lanes of like length, and few enough to stay in the cache.
const BATCH_GAMES: usize = 128;
const BATCH_BYTES: usize = 256 << 10;

/// After this many games in a row that the tokenizer leaves, only one of so many is tried.
const PATIENCE: usize = 8;

/// To parse a game again costs as much as this many games gain from the lanes.
const COST_OF_REREADING: i32 = 8;
const MOST_CREDIT: i32 = 64;

/// A game of the batch.
#[derive(Default)]
struct Pending {
    game: ParsedGame,
    span: GameSpan,
    /// Set if the tokenizer read it, to how it numbers Black's moves.
    tokenized: Option<Option<BlackNumbers>>,
    /// The game's start, if its moves are yet to be played. Their text is then in its trace.
    unplayed: Option<Player>,
    /// Set once the lanes have played them.
    seen: Option<SeenNotation>,
}

/// Parses the games of a text that holds only whole games.
pub struct Reader<'a> {
    text: &'a [u8],
    /// The end of the batch.
    at: usize,
    splitter: Splitter<'a>,
    /// For the games that are parsed again, since a splitter cannot go back.
    second_splitter: Splitter<'a>,
    tokenizer: Tokenizer,
    /// The games since the last that the tokenizer took.
    misses: usize,
    /// Carried from one tokenized game to the next, so that one with no evidence shares a style.
    choices: StyleChoices,
    general: GeneralReader,
    /// Whether the last game that the general reader took ended at the next Event tag.
    ended_as_likely: bool,
    /// While it is above 0, the general reader leaves moves to be played later.
    credit: i32,
    /// It only ever grows, so that the games' buffers are used again.
    batch: Vec<Pending>,
    /// The games of `batch` that were not yet handed out.
    waiting: Range<usize>,
    rows: Vec<[u64; LANES]>,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a [u8]) -> Reader<'a> {
        Reader {
            text,
            at: if split::is_blank(text) { text.len() } else { 0 },
            splitter: Splitter::new(text),
            second_splitter: Splitter::new(text),
            tokenizer: Tokenizer::default(),
            misses: 0,
            choices: StyleChoices::default(),
            general: GeneralReader::default(),
            ended_as_likely: false,
            credit: 0,
            batch: Vec::new(),
            waiting: 0..0,
            rows: Vec::new(),
        }
    }

    /// Fills `game` with the next game, if there is one.
    pub fn read(&mut self, game: &mut ParsedGame) -> Result<Option<GameSpan>, ParseError> {
        if self.waiting.is_empty() {
            self.read_batch()?;
        }
        let Some(number) = self.waiting.next() else { return Ok(None) };
        let next = &mut self.batch[number];
        std::mem::swap(game, &mut next.game);
        let span = next.span;
        let Some(player) = &mut next.unplayed else { return Ok(Some(span)) };
        match (next.seen.or_else(|| player.play_written(game)), next.tokenized) {
            (Some(seen), Some(black_numbers)) => {
                finish_tokenized(&mut self.choices, seen, black_numbers, game);
            }
            (Some(SeenNotation(None | Some(Notation::San))), None) => {
                self.credit = MOST_CREDIT.min(self.credit + 1);
            }
            _ => return self.read_again(span, game).map(Some),
        }
        Ok(Some(span))
    }

    fn read_again(
        &mut self,
        span: GameSpan,
        game: &mut ParsedGame,
    ) -> Result<GameSpan, ParseError> {
        self.credit -= COST_OF_REREADING;
        let end = self.second_splitter.game_end(span.start);
        if end != span.end {
            self.at = end;
            self.waiting = 0..0;
            self.splitter = self.second_splitter.clone();
        }
        let line = self.general.read(&self.text[span.start..end], game);
        Ok(GameSpan { end, problem_line: line.ok_or(ParseError::Inexact(span.start))?, ..span })
    }

    fn read_batch(&mut self) -> Result<(), ParseError> {
        let mut batch = std::mem::take(&mut self.batch);
        let limit = self.text.len().min(self.at + BATCH_BYTES);
        self.waiting = 0..0;
        while self.waiting.end < BATCH_GAMES && self.at < limit {
            if self.waiting.end == batch.len() {
                batch.push(Pending { game: ParsedGame::with_room(), ..Pending::default() });
            }
            match self.read_ahead(&mut batch[self.waiting.end]) {
                Ok(()) => self.waiting.end += 1,
                Err(refusal) if self.waiting.is_empty() => return Err(refusal),
                // The games before it are handed out first.
                Err(_) => break,
            }
        }
        let games = batch[self.waiting.clone()].iter_mut().filter_map(|next| {
            let start = next.unplayed.as_ref()?.lane_start()?;
            Some(Lane { start, game: &mut next.game, seen: &mut next.seen })
        });
        play::play_in_lanes(games.collect(), &mut self.rows);
        self.batch = batch;
        Ok(())
    }

    fn read_ahead(&mut self, next: &mut Pending) -> Result<(), ParseError> {
        let start = self.at;
        // Only a text this long needs the look ahead, which saves parsing a game that is too large.
        if self.text.len() - start > MAX_GAME_BYTES
            && self.splitter.game_end(start) - start > MAX_GAME_BYTES
        {
            return Err(ParseError::TooLarge(start));
        }
        next.seen = None;
        if (self.misses < PATIENCE || self.misses.is_multiple_of(PATIENCE))
            && let Some(read) = self.tokenizer.tokenize(&self.text[start..], &mut next.game)
        {
            self.misses = 0;
            next.span = GameSpan { start, end: start + read.len, problem_line: 0 };
            next.tokenized = Some(read.black_numbers);
            next.unplayed = Some(Player::new(next.game.start.variant, read.start));
        } else {
            self.misses += 1;
            next.tokenized = None;
            next.span =
                self.read_general(start, &mut next.game).ok_or(ParseError::Inexact(start))?;
            next.unplayed = self.general.take_unplayed();
            if next.unplayed.is_none() && self.general.had_only_san {
                self.credit = MOST_CREDIT.min(self.credit + 1);
            }
        }
        self.at = next.span.end;
        Ok(())
    }

    /// Most games run to the next Event tag, so that text is parsed first. If it proves to be one
    /// game, the splitter is not needed.
    fn read_general(&mut self, start: usize, game: &mut ParsedGame) -> Option<GameSpan> {
        let likely = self.splitter.likely_end(start);
        let mut guess = None;
        if let Some(end) = likely.filter(|_| self.ended_as_likely) {
            let text = &self.text[start..end];
            let line = match self.credit > 0 {
                true => self.general.read_unplayed(text, game),
                false => self.general.read(text, game),
            };
            if self.general.was_one_game
                && let Some(problem_line) = line
            {
                return Some(GameSpan { start, end, problem_line });
            }
            match self.general.take_unplayed() {
                Some(_) => self.credit -= COST_OF_REREADING,
                None => guess = line,
            }
        }
        let end = self.splitter.game_end(start);
        self.ended_as_likely = likely == Some(end);
        let line = guess.filter(|_| self.ended_as_likely);
        let problem_line = line.or_else(|| self.general.read(&self.text[start..end], game))?;
        Some(GameSpan { start, end, problem_line })
    }
}

/// Gives a style to a game that the tokenizer has read, once its moves are played.
pub(super) fn finish_tokenized(
    choices: &mut StyleChoices,
    SeenNotation(notation): SeenNotation,
    black_numbers: Option<BlackNumbers>,
    game: &mut ParsedGame,
) {
    if notation == Some(Notation::SanWithSquares) {
        game.trace.sans.clear();
    }
    choices.notation = notation.unwrap_or(choices.notation);
    choices.black_numbers = black_numbers.unwrap_or(choices.black_numbers);
    game.style.choices = *choices;
    game.pad_notes();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vector_lanes_settle_nearly_all_games_of_the_sample_with_any_line_ends() {
        let sample =
            zstd::decode_all(&include_bytes!("../../../../../data/sample.pgn.zst")[..]).unwrap();
        let with_returns = String::from_utf8_lossy(&sample).replace('\n', "\r\n");
        for text in [&sample, with_returns.as_bytes()] {
            let mut reader = Reader::new(text);
            reader.read_batch().unwrap();
            let games = reader.waiting.len();
            let settled = reader.batch.iter().filter(|game| game.seen.is_some()).count();
            if crate::rules::lanes::are_quicker() {
                assert!(games > 50 && settled > games * 9 / 10, "{settled} of {games}");
            } else {
                eprintln!("skipped: this processor has no vector lanes");
                assert_eq!(settled, 0);
            }
        }
    }
}
