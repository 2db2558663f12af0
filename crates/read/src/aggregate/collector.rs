//! Runs a collector over a query: on all threads, with its parts merged in order, and with progress.

use std::sync::Arc;

use crate::batch::Batch;
use crate::plan::{Pass, Query, StoredTallies, Wanted, Work};
use crate::runner::Runner;
use p16_chess::error::Result;

/// The totals of a pass over a `Selection`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// The games that were selected.
    pub games: u64,
    /// The problem games whose moves were tested, which could be done only up to their problem.
    pub searched_in_part: u64,
    /// The problem games that `Format::Standard` printed only up to their problem.
    pub printed_in_part: u64,
}

/// Something that sums up games. This one counts the games in which somebody castles:
///
/// ```
/// use p16_chess::error::Result;
/// use p16_codec::Need;
/// use p16_read::aggregate::{Collector, collect};
/// use p16_read::archive::ColumnSet;
/// use p16_read::plan::Wanted;
/// use p16_read::{Batch, Query, Runner};
///
/// struct Castlings;
///
/// impl Collector for Castlings {
///     type Part = u64;
///     type Total = u64;
///
///     fn wanted(&self) -> Wanted {
///         ColumnSet::moves().into()
///     }
///
///     fn read(&self, batch: &mut Batch) -> Result<u64> {
///         // This counts the problem games, whose moves are known only in part.
///         batch.start_on_moves()?;
///         let mut games = 0;
///         batch.for_each_game(Need { moves: true, ..Need::default() }, |game| {
///             games += u64::from(game.san().iter().any(|san| san.starts_with("O-O")));
///         })?;
///         Ok(games)
///     }
///
///     fn merge(&self, total: &mut u64, part: u64) -> Result<()> {
///         *total += part;
///         Ok(())
///     }
/// }
///
/// pub fn castlings(runner: &mut Runner<'_>, query: &Query) -> Result<u64> {
///     let mut games = 0;
///     collect(runner, query, Castlings, &mut games)?;
///     Ok(games)
/// }
/// ```
pub trait Collector: Send + Sync + 'static {
    /// What is kept of one batch.
    type Part: Send + 'static;
    /// What is kept of all batches so far.
    type Total;

    /// The columns that `read` uses, as in `ColumnSet::moves().into()`, and what else it asks for.
    fn wanted(&self) -> Wanted;

    /// Reads a batch that has at least one game. It runs on any thread, and in any order.
    fn read(&self, batch: &mut Batch) -> Result<Self::Part>;

    /// Adds a part to the total. It runs on the caller's thread, in the order of the games.
    fn merge(&self, total: &mut Self::Total, part: Self::Part) -> Result<()>;

    /// Takes the tallies of an index in place of games. It is called only if `wanted` allows that.
    fn read_stored(&self, _stored: StoredTallies) -> Option<Self::Part> {
        None
    }

    /// Reads games that stored tallies have counted already, if `wanted` asks for such examples.
    fn read_examples(&self, _batch: &mut Batch) -> Result<Option<Self::Part>> {
        Ok(None)
    }
}

/// Adds all games of a query to `total`.
pub fn collect<C: Collector>(
    runner: &mut Runner<'_>,
    query: &Query,
    collector: C,
    total: &mut C::Total,
) -> Result<Found> {
    let merger = Arc::new(collector);
    let reader = Arc::clone(&merger);
    let read = move |work: &mut Work<Batch>| match work {
        Work::Games(batch) => reader.read(batch).map(Some),
        Work::Examples(batch) => reader.read_examples(batch),
        Work::Stored(stored) => Ok(reader.read_stored(std::mem::take(stored))),
    };
    run(runner, query, merger.wanted(), read, |part| merger.merge(total, part))
}

/// Hands the results of `read` to `take` in order. `read` sees no batch that is empty.
pub(super) fn run<T: Send + 'static>(
    runner: &mut Runner<'_>,
    query: &Query,
    wanted: Wanted,
    read: impl Fn(&mut Work<Batch>) -> Result<Option<T>> + Send + Sync + 'static,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<Found> {
    let results = Pass::on(runner, query)?.read(query, wanted, move |mut work| {
        let (games, stored_problems, is_empty) = match &work {
            Work::Games(batch) => (batch.games.len() as u64, 0, batch.games.is_empty()),
            Work::Examples(batch) => (0, 0, batch.games.is_empty()),
            Work::Stored(stored) => (stored.total.games, stored.problem_games, false),
        };
        let part = if is_empty { None } else { read(&mut work)? };
        Ok(match work {
            Work::Games(batch) | Work::Examples(batch) => {
                (part, games, batch.searched_in_part.unwrap_or(0), Some(batch.sequence + 1))
            }
            Work::Stored(_) => (part, games, stored_problems, None),
        })
    });
    let (mut found, blocks) = (Found::default(), query.blocks());
    for result in results {
        let (part, games, searched_in_part, blocks_done) = result?;
        part.map_or(Ok(()), &mut take)?;
        found.games += games;
        found.searched_in_part += searched_in_part;
        blocks_done.map_or(Ok(()), |done| runner.report(done.min(blocks), Some(blocks)))?;
    }
    Ok(found)
}

/// Like `run`, for work that takes no stored tallies.
pub(super) fn run_on_games<T: Send + 'static>(
    runner: &mut Runner<'_>,
    query: &Query,
    wanted: Wanted,
    read: impl Fn(&mut Batch) -> Result<T> + Send + Sync + 'static,
    take: impl FnMut(T) -> Result<()>,
) -> Result<Found> {
    let read = move |work: &mut Work<Batch>| match work {
        Work::Games(batch) => read(batch).map(Some),
        Work::Examples(_) | Work::Stored(_) => Ok(None),
    };
    run(runner, query, wanted, read, take)
}
