//! Plays the move that a word of text stands for, and adds it to the game being read. `Player` does
//! so as the text is parsed. `lanes` and `written` play the moves of games that were parsed first.

mod lanes;
mod written;

pub use lanes::{Lane, play_in_lanes};
pub use written::SeenNotation;

use super::pattern::parse_move;
use crate::game::ParsedGame;
use crate::rules::lanes::LaneStart;
use crate::rules::{AnyPosition, MoveError, QuickRules, RankKey, Rules, San, Variant};
use crate::word::{Color, Word};

/// Follows the main line of a game that is being read.
pub struct Player {
    /// While there is a `quick`, this stays at the start.
    position: AnyPosition,
    /// Plays a variant, until a move comes that it has no answer for.
    quick: Option<QuickRules>,
    /// Whether it stays at the start, and takes each move as it is written, with a null word.
    defers: bool,
}

impl Player {
    pub fn new(variant: Variant, start: AnyPosition) -> Player {
        let quick = match &start {
            AnyPosition::Standard(_) => None,
            AnyPosition::Variant(rules) => QuickRules::new(variant, rules),
        };
        Player { position: start, quick, defers: false }
    }

    /// A player without the fast path for variants, to check that against.
    pub fn plain(start: AnyPosition) -> Player {
        Player { position: start, quick: None, defers: false }
    }

    /// The position, if the vector lanes can start from it. No move may have been played.
    pub fn lane_start(&self) -> Option<LaneStart<'_>> {
        match &self.position {
            AnyPosition::Standard(_) => Some(LaneStart::USUAL),
            AnyPosition::Variant(_) => self.quick.as_ref()?.lane_start(),
        }
    }

    /// Leaves the moves to be played later, if the vector lanes can play them. Returns whether so.
    pub fn defer(&mut self) -> bool {
        self.defers = self.lane_start().is_some();
        self.defers
    }

    /// Adds a move to the game's words and trace, and returns its standard text.
    /// `None` if the text does not have the shape of a move.
    pub fn play_any(
        &mut self,
        text: &[u8],
        game: &mut ParsedGame,
    ) -> Option<Result<San, MoveError>> {
        let pattern = parse_move(text)?;
        if self.defers {
            game.words.push(Word::NULL);
            return Some(if text.len() < 8 { Ok(San::new(text)) } else { Err(MoveError::Illegal) });
        }
        if let Some(quick) = &mut self.quick {
            if let Some(played) = quick.make(pattern) {
                return Some(Ok(push(played, game)));
            }
            self.quick = None;
            game.trace.rank_keys.clear();
            game.words.iter().for_each(|&word| _ = self.position.play(word));
        }
        let board = match &self.position {
            AnyPosition::Standard(rules) => Some(*rules.board()),
            AnyPosition::Variant(_) => None,
        };
        Some(self.position.make(pattern).map(|(word, san)| {
            game.words.push(word);
            game.trace.rank_keys.extend(board.map(|mut board| RankKey::play(&mut board, word)));
            san
        }))
    }

    /// The fast path for a move in plain SAN, as `Standard::play_written` takes it.
    /// For any other text it returns `None` and changes nothing.
    #[inline(always)]
    pub fn play_plain(&mut self, written: San, game: &mut ParsedGame) -> Option<San> {
        if self.defers {
            return Some(written)
                .filter(|it| it.looks_like_move())
                .inspect(|_| game.words.push(Word::NULL));
        }
        let played = match (&mut self.position, &mut self.quick) {
            (AnyPosition::Standard(position), _) => position.play_written(written),
            (_, Some(quick)) => quick.play_written(written),
            (_, None) => None,
        };
        Some(push(played?, game))
    }

    /// Call it after the last move.
    pub fn finish(&self, game: &mut ParsedGame) {
        let board = match (&self.position, &self.quick) {
            _ if self.defers => None,
            (AnyPosition::Standard(position), _) => Some(position.board()),
            (_, quick) => quick.as_ref().map(QuickRules::board),
        };
        game.trace.last_pieces =
            board.map(|board| [Color::White, Color::Black].map(|side| board.color(side).count()));
    }
}

#[inline(always)]
fn push((word, san, rank_key): (Word, San, RankKey), game: &mut ParsedGame) -> San {
    game.words.push(word);
    game.trace.rank_keys.push(rank_key);
    san
}
