//! The methods of `Job` that run queries. The work is done in `query`.

use super::Job;
use crate::error::Result;
use crate::query::{Explored, Found, Games, Position, Selection};

impl Job<'_> {
    /// Counts games, and reads no more of them than the filters need.
    pub fn count(&mut self, games: &Selection) -> Result<Found> {
        self.runner.count(games)
    }

    /// The games of a selection, found on the job's threads. It reports no progress.
    pub fn games(&self, games: &Selection) -> Result<Games> {
        self.runner.games(games)
    }

    /// Tallies the moves played in a position. A game counts once, with the move of its first visit.
    pub fn explore(&mut self, games: &Selection, position: &Position) -> Result<Explored> {
        self.runner.explore(games, position)
    }
}
