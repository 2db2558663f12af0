//! What readers and writers of moves need from the rules, whatever the variant.

use super::{San, Standard, VariantRules};
use crate::word::{Bitboard, Color, Role, Square, Word};

/// A move as a text describes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    Move {
        /// `None` if the text gives both squares and no letter, as UCI does.
        role: Option<Role>,
        /// The set of origins that the text allows.
        from: Bitboard,
        to: Square,
        promotion: Option<Role>,
    },
    Castle {
        long: bool,
    },
    Drop {
        role: Role,
        to: Square,
    },
    Null,
}

/// Why a pattern is not a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveFault {
    Illegal,
    Ambiguous,
}

/// A position and the rules that lead on from it.
pub trait Rules {
    fn turn(&self) -> Color;

    /// The one legal move that fits a pattern.
    fn find(&self, pattern: Pattern) -> Result<Word, MoveFault>;

    /// Plays a move that was once found legal, and returns its text. Any other word gives
    /// `None` or a meaningless text, but no panic.
    fn play(&mut self, word: Word) -> Option<San>;

    /// Finds a move and plays it.
    #[inline]
    fn make(&mut self, pattern: Pattern) -> Result<(Word, San), MoveFault> {
        let word = self.find(pattern)?;
        Ok((word, self.play(word).ok_or(MoveFault::Illegal)?))
    }
}

/// A position under `Standard` where that applies, and under `VariantRules` elsewhere.
#[derive(Clone, Debug)]
pub enum AnyPosition {
    Standard(Standard),
    Variant(VariantRules),
}

impl Rules for AnyPosition {
    #[inline]
    fn turn(&self) -> Color {
        match self {
            AnyPosition::Standard(position) => position.turn(),
            AnyPosition::Variant(position) => position.turn(),
        }
    }

    #[inline]
    fn find(&self, pattern: Pattern) -> Result<Word, MoveFault> {
        match self {
            AnyPosition::Standard(position) => position.find(pattern),
            AnyPosition::Variant(position) => position.find(pattern),
        }
    }

    #[inline]
    fn play(&mut self, word: Word) -> Option<San> {
        match self {
            AnyPosition::Standard(position) => position.play(word),
            AnyPosition::Variant(position) => position.play(word),
        }
    }

    #[inline]
    fn make(&mut self, pattern: Pattern) -> Result<(Word, San), MoveFault> {
        match self {
            AnyPosition::Standard(position) => position.make(pattern),
            AnyPosition::Variant(position) => position.make(pattern),
        }
    }
}

/// The only item of `moves`.
pub(super) fn only<T>(mut moves: impl Iterator<Item = T>) -> Result<T, MoveFault> {
    match (moves.next(), moves.next()) {
        (Some(only), None) => Ok(only),
        (None, _) => Err(MoveFault::Illegal),
        _ => Err(MoveFault::Ambiguous),
    }
}
