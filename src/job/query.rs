//! The methods of `Job` that run queries. The work is done in `p16_read::aggregate`.

use super::Job;
use crate::archive::Selection;
use p16_chess::error::Result;
use p16_read::Position;
use p16_read::aggregate::{self, Explored, Found, Games, Key, Stats};
use p16_read::plan::Pass;

impl Job<'_> {
    /// Counts games, and reads no more of them than the filters need.
    pub fn count(&mut self, games: &Selection) -> Result<Found> {
        aggregate::count(&mut self.runner, &games.query)
    }

    /// The games of a selection, found on the job's threads. It reports no progress.
    pub fn games(&self, games: &Selection) -> Result<Games> {
        Ok(Games::new(&Pass::on(&self.runner, &games.query)?, &games.query))
    }

    /// Tallies the moves played in a position. A game counts once, with the move of its first visit.
    ///
    /// Unless a filter or the position names a variant, only chess counts, or the one variant that
    /// all the games are of. A warning says how many games that leaves out. Pockets and check counts
    /// are always compared, so a FEN without them stands for empty pockets and no check given.
    pub fn explore(&mut self, games: &Selection, position: &Position) -> Result<Explored> {
        self.explore_lines(games, position, 1, 1)
    }

    /// Like [`Job::explore`], and follows each game for `depth` plies, up to 100. The result is a
    /// tree of lines, without the moves that fewer than `min_games` of their line's games played.
    pub fn explore_lines(
        &mut self,
        games: &Selection,
        position: &Position,
        depth: usize,
        min_games: u64,
    ) -> Result<Explored> {
        aggregate::explore(&mut self.runner, &games.query, position, depth, min_games)
    }

    /// Tallies all games, and those of each value of each key, in one pass.
    pub fn stats(&mut self, games: &Selection, keys: &[Key]) -> Result<Stats> {
        aggregate::stats(&mut self.runner, &games.query, keys)
    }
}
