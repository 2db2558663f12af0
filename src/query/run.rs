//! Runs work on the batches of a selection: on all threads, with results in order, and with
//! progress and totals.

use std::sync::{Arc, Mutex, PoisonError};

use super::batch::map_batches;
use super::lookup::{Request, Tallied};
use super::notable::Details;
use super::{Batch, Filter, Selection};
use crate::runner::Runner;
use crate::threads::Pool;
use p16_chess::error::Result;

/// The totals of a pass over a [`Selection`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// The games that were selected.
    pub games: u64,
    /// The problem games whose moves were tested, which could be done only up to their problem.
    pub searched_in_part: u64,
    /// The problem games that [`Format::Standard`](crate::Format::Standard) printed only up to
    /// their problem.
    pub printed_in_part: u64,
}

impl Runner<'_> {
    /// Counts games, and reads no more of them than the filters need.
    pub fn count(&mut self, games: &Selection) -> Result<Found> {
        let (found, _) = self.run_with_tallies(games, &[], Details::default(), |_| Ok(()), Ok)?;
        self.warn_of_no_match(games, found.games, games.is_only_filtered()).map(|()| found)
    }

    /// No threads are started for a single block.
    pub(crate) fn pool_for(&self, games: &Selection) -> Result<Pool> {
        if games.blocks() > 1 { self.pool() } else { Ok(Pool::CALLER) }
    }

    pub(crate) fn request(&self, games: &Selection, pool: &Pool) -> Request {
        Request::new(self.warnings.clone(), pool.threads(), games.blocks())
    }

    /// Runs `work` on each batch that has games, and hands its results to `take` in order.
    pub(crate) fn run<T: Send + 'static>(
        &mut self,
        games: &Selection,
        pool: &Pool,
        work: impl Fn(&mut Batch) -> Result<T> + Send + Sync + 'static,
        take: impl FnMut(T) -> Result<()>,
    ) -> Result<Found> {
        let found = self.run_request(games, pool, self.request(games, pool), work, take)?;
        self.warn_of_no_match(games, found.games, games.is_only_filtered()).map(|()| found)
    }

    /// Like `run`, for work that only tallies the games that pass `wanted`. Where an index has
    /// those tallies, they are returned, and `work` sees only the games that `details` call for.
    pub(super) fn run_with_tallies<T: Send + 'static>(
        &mut self,
        games: &Selection,
        wanted: &[Filter],
        details: Details,
        work: impl Fn(&mut Batch) -> Result<T> + Send + Sync + 'static,
        take: impl FnMut(T) -> Result<()>,
    ) -> Result<(Found, Tallied)> {
        let pool = self.pool_for(games)?;
        let tallied = Arc::new(Mutex::new(Tallied::default()));
        let request =
            self.request(games, &pool).with_filters(wanted).tallying_into(&tallied, details);
        let mut found = self.run_request(games, &pool, request, work, take)?;
        let tallied = std::mem::take(&mut *tallied.lock().unwrap_or_else(PoisonError::into_inner));
        found.games += tallied.moves.total.games;
        found.searched_in_part += tallied.problem_games;
        Ok((found, tallied))
    }

    fn run_request<T: Send + 'static>(
        &mut self,
        games: &Selection,
        pool: &Pool,
        request: Request,
        work: impl Fn(&mut Batch) -> Result<T> + Send + Sync + 'static,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<Found> {
        let work = move |batch: Result<Batch>| {
            let mut batch = batch?;
            let games = batch.games.len() as u64;
            let result = (games > 0).then(|| work(&mut batch)).transpose()?;
            let games = if batch.is_tallied { 0 } else { games };
            let searched_in_part = batch.searched_in_part.unwrap_or(0);
            Result::Ok((
                batch.sequence,
                Found { games, searched_in_part, printed_in_part: 0 },
                result,
            ))
        };
        let mut total = Found::default();
        let blocks = games.blocks();
        for done in map_batches(pool, games.batches(pool, request), work) {
            let (sequence, found, result): (u64, Found, Option<T>) = done?;
            result.map_or(Ok(()), &mut take)?;
            total.games += found.games;
            total.searched_in_part += found.searched_in_part;
            self.report(sequence + 1, Some(blocks))?;
        }
        Ok(total)
    }
}
