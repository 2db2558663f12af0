//! Runs work on the batches of a selection: on all threads, with results in order, and with
//! progress and totals.

use super::{Batch, Selection};
use crate::error::Result;
use crate::runner::Runner;
use crate::threads::Pool;

/// The totals of a pass over a [`Selection`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// The games that were selected.
    pub games: u64,
    /// The problem games whose moves were tested, which could be done only up to their problem.
    pub searched_in_part: u64,
}

impl Runner<'_> {
    /// Counts games, and reads no more of them than the filters need.
    pub fn count(&mut self, games: &Selection) -> Result<Found> {
        self.run(games, &self.pool_for(games)?, |_| Ok(()), Ok)
    }

    /// No threads are started for a single block.
    pub(crate) fn pool_for(&self, games: &Selection) -> Result<Pool> {
        if games.blocks() > 1 { self.pool() } else { Ok(Pool::CALLER) }
    }

    /// Runs `work` on each batch that has games, and hands its results to `take` in order.
    pub(crate) fn run<T: Send + 'static>(
        &mut self,
        games: &Selection,
        pool: &Pool,
        work: impl Fn(&mut Batch) -> Result<T> + Send + Sync + 'static,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<Found> {
        let work = move |batch: Result<Batch>| {
            let mut batch = batch?;
            let games = batch.games.len() as u64;
            let result = (games > 0).then(|| work(&mut batch)).transpose()?;
            let searched_in_part = batch.searched_in_part.unwrap_or(0);
            Result::Ok((batch.sequence, Found { games, searched_in_part }, result))
        };
        let mut total = Found::default();
        let blocks = games.blocks();
        for done in pool.map(games.batches(pool), work) {
            let (sequence, found, result): (u64, Found, Option<T>) = done?;
            result.map_or(Ok(()), &mut take)?;
            total.games += found.games;
            total.searched_in_part += found.searched_in_part;
            self.report(sequence + 1, Some(blocks))?;
        }
        Ok(total)
    }
}
