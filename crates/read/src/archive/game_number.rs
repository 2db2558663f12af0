//! A game's position in its archive. People count games from 1 and the format counts them from 0,
//! so each conversion says which it means.

use std::fmt;

/// Identifies a game within its archive. It is displayed from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GameNumber(u64);

impl GameNumber {
    pub const FIRST: GameNumber = GameNumber(0);

    /// The game that has so many games before it.
    pub fn from_zero_based(games_before: u64) -> GameNumber {
        GameNumber(games_before)
    }

    /// `number` must be at least 1.
    pub fn from_one_based(number: u64) -> GameNumber {
        GameNumber(number.saturating_sub(1))
    }

    pub fn zero_based(self) -> u64 {
        self.0
    }

    pub fn one_based(self) -> u64 {
        self.0 + 1
    }
}

impl fmt::Display for GameNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.one_based().fmt(f)
    }
}
