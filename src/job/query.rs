//! The methods of `Job` that run queries. The work is done in `query`.

use super::Job;
use crate::query::{Explored, Found, Games, Key, Position, Selection, Stats};
use p16_chess::error::Result;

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
    ///
    /// Unless a filter or the position names a variant, only chess counts, or the one variant that
    /// all the games are of. A warning says how many games that leaves out. Pockets and check counts
    /// are always compared, so a FEN without them stands for empty pockets and no check given.
    pub fn explore(&mut self, games: &Selection, position: &Position) -> Result<Explored> {
        self.runner.explore(games, position)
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
        self.runner.explore_lines(games, position, depth, min_games)
    }

    /// Tallies all games, and those of each value of each key, in one pass.
    pub fn stats(&mut self, games: &Selection, keys: &[Key]) -> Result<Stats> {
        self.runner.stats(games, keys)
    }
}

/// For a position that none of `games` reaches: the name and value of the filter that is to blame.
pub fn emptying_filter(
    job: &mut Job<'_>,
    games: &Selection,
    position: &Position,
) -> Result<Option<String>> {
    job.runner.emptying_filter(games, position)
}

/// `games`, changed so that a sample, a limit or the removal of repeats chooses among the games that
/// [`Job::explore`] counts in a position.
pub fn choosing_among_visits(
    job: &mut Job<'_>,
    games: &Selection,
    position: &Position,
) -> Result<Selection> {
    job.runner.choosing_among_visits(games, position)
}
