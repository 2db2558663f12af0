//! The two simplest passes over a query: counting its games, and handing its batches to a function.

use super::collector::{Found, run_on_games};
use super::no_match::warn_of_no_match;
use crate::batch::Batch;
use crate::plan::{Query, TallyRequest, Wanted};
use crate::runner::Runner;
use p16_chess::error::Result;

/// Counts games, and reads no more of them than the filters need.
pub fn count(runner: &mut Runner<'_>, query: &Query) -> Result<Found> {
    let wanted = Wanted { tallies: Some(TallyRequest::default()), ..Wanted::default() };
    for_each(runner, &query.for_counting(), wanted, |_| Ok(()), Ok)
}

/// Runs `read` on each batch that has games, on any thread, and hands its results to `take` in order.
pub fn for_each<T: Send + 'static>(
    runner: &mut Runner<'_>,
    query: &Query,
    wanted: impl Into<Wanted>,
    read: impl Fn(&mut Batch) -> Result<T> + Send + Sync + 'static,
    take: impl FnMut(T) -> Result<()>,
) -> Result<Found> {
    let found = run_on_games(runner, query, wanted.into(), read, take)?;
    warn_of_no_match(runner, query, found.games, true).map(|()| found)
}
