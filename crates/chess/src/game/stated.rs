//! The values that comments state besides `[%clk]` and `[%eval]`, such as an engine's `+0.31/18 1.2s`.
//! Archives store such comments as they are written, and `pgn::notes::read_stated` reads them for a query.

use super::{Clock, ParsedGame, Score};

/// Each list has an entry for each ply, or is empty if the game states no such value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StatedValues {
    /// The time that the mover has left.
    pub clocks: Vec<Clock>,
    /// The time that the move took.
    pub spent: Vec<Clock>,
    /// The evaluation after the move, from White's side.
    pub scores: Vec<Option<Score>>,
    pub depths: Vec<Option<u32>>,
    /// The evaluation before the first move.
    pub first_score: Option<Score>,
}

impl StatedValues {
    #[inline]
    pub fn clear(&mut self) {
        self.clocks.clear();
        self.spent.clear();
        self.scores.clear();
        self.depths.clear();
        self.first_score = None;
    }
}

impl ParsedGame {
    /// The evaluation after a ply, from White's side, whichever way the game writes it.
    #[inline]
    pub fn score(&self, ply: usize) -> Option<Score> {
        self.eval(ply).meaning().or_else(|| *self.stated.scores.get(ply)?)
    }

    /// The `score` of each ply, or nothing if the game has no evaluations.
    #[inline]
    pub fn scores(&self) -> impl ExactSizeIterator<Item = Option<Score>> + Clone {
        (0..self.evals.len().max(self.stated.scores.len())).map(|ply| self.score(ply))
    }
}
