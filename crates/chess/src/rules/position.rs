//! What readers and writers of moves need from the rules, whatever the variant.

use super::{Board, QuickRules, San, Standard, Variant, VariantRules, cpu};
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
pub enum MoveError {
    Illegal,
    Ambiguous,
}

/// A position and the rules that lead on from it.
pub trait Rules {
    fn turn(&self) -> Color;

    /// The one legal move that fits a pattern.
    fn find(&self, pattern: Pattern) -> Result<Word, MoveError>;

    /// Plays a move that was once found legal, and returns its text. Any other word gives
    /// `None` or a meaningless text, but no panic.
    fn play(&mut self, word: Word) -> Option<San>;

    /// Finds a move and plays it.
    #[inline]
    fn make(&mut self, pattern: Pattern) -> Result<(Word, San), MoveError> {
        let word = self.find(pattern)?;
        Ok((word, self.play(word).ok_or(MoveError::Illegal)?))
    }
}

/// A position under `Standard` where that applies, and under `VariantRules` elsewhere.
#[derive(Clone, Debug)]
pub enum AnyPosition {
    Standard(Standard),
    Variant(VariantRules),
}

impl AnyPosition {
    /// The plies before this position, as if the game had begun with White's move 1.
    pub fn plies_before(&self) -> u64 {
        let number = match self {
            AnyPosition::Standard(_) => 1,
            AnyPosition::Variant(rules) => u64::from(rules.move_number()),
        };
        (number - 1) * 2 + self.turn() as u64
    }

    /// The placement. In a variant it is slow to get.
    pub fn board(&self) -> Board {
        match self {
            AnyPosition::Standard(position) => *position.board(),
            AnyPosition::Variant(rules) => rules.board(),
        }
    }

    /// Fills `sans` with the text of each move of a game that starts here, up to one that cannot
    /// be played.
    pub fn name_all(self, variant: Variant, words: &[Word], sans: &mut Vec<San>) {
        let AnyPosition::Variant(mut rules) = self else { return Standard::name_all(words, sans) };
        sans.clear();
        if let Some(mut quick) = QuickRules::new(variant, &rules) {
            cpu::tuned(
                #[inline(always)]
                || {
                    for &word in words {
                        let Some(san) = quick.play(word) else { return };
                        sans.push(san);
                    }
                },
            );
        }
        if sans.len() < words.len() {
            sans.clear();
            sans.extend(words.iter().map_while(|&word| rules.play(word)));
        }
    }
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
    fn find(&self, pattern: Pattern) -> Result<Word, MoveError> {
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
    fn make(&mut self, pattern: Pattern) -> Result<(Word, San), MoveError> {
        match self {
            AnyPosition::Standard(position) => position.make(pattern),
            AnyPosition::Variant(position) => position.make(pattern),
        }
    }
}

/// The only item of `moves`.
pub(super) fn only<T>(mut moves: impl Iterator<Item = T>) -> Result<T, MoveError> {
    match (moves.next(), moves.next()) {
        (Some(only), None) => Ok(only),
        (None, _) => Err(MoveError::Illegal),
        _ => Err(MoveError::Ambiguous),
    }
}
