//! One pass over a query: the plans of its archives in turn, and the steps that choose among games.
//!
//! Filters go down to the partitions, which test them on any thread. A step such as a limit must
//! see the games in order. So it reads the partitions below it, and hands on new ones that hold
//! only the games that it chose.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use indicatif::HumanCount;

use super::lookup::{Demand, Plan, Wanted};
use super::partition::{LeftOut, Partition};
use super::query::{Query, SelectedArchive, Step};
use super::stored::StoredTallies;
use super::{lowest, sort, unique};
use crate::archive::{ColumnSet, read_ahead};
use crate::batch::Batch;
use crate::filter::Filter;
use crate::pool::{Items, Pool, Weight};
use crate::runner::Runner;
use crate::warnings::Warnings;
use p16_chess::error::Result;

/// One part of a `Plan`. `P` is a `Partition`, and once that is read a `Batch`.
pub enum Work<P> {
    Games(P),
    Examples(P),
    Stored(StoredTallies),
}

impl Work<Partition> {
    fn partition(&mut self) -> Option<&mut Partition> {
        match self {
            Work::Games(partition) | Work::Examples(partition) => Some(partition),
            Work::Stored(_) => None,
        }
    }

    fn read(self) -> Result<(Work<Batch>, LeftOut)> {
        Ok(match self {
            Work::Games(games) => {
                games.read().map(|(batch, left_out)| (Work::Games(batch), left_out))?
            }
            Work::Examples(games) => (Work::Examples(games.read()?.0), Vec::new()),
            Work::Stored(mut stored) => {
                let left_out = std::mem::take(&mut stored.left_out);
                (Work::Stored(stored), left_out)
            }
        })
    }
}

#[derive(Clone)]
pub struct Pass {
    pub pool: Pool,
    warnings: Warnings,
    /// The blocks of the whole query.
    blocks: u64,
    has_warned_of_scan: Arc<AtomicBool>,
}

impl Pass {
    pub fn new(query: &Query, pool: Pool, warnings: Warnings) -> Pass {
        Pass { pool, warnings, blocks: query.blocks(), has_warned_of_scan: Arc::default() }
    }

    /// A pass on a runner's threads. None are started for a single block.
    pub fn on(runner: &Runner<'_>, query: &Query) -> Result<Pass> {
        let pool = if query.blocks() > 1 { runner.pool()? } else { Pool::CALLER };
        Ok(Pass::new(query, pool, runner.warnings.clone()))
    }

    /// The work of a query in order, for a caller that reads the partitions on its own threads.
    pub fn work(&self, query: &Query, wanted: Wanted) -> Items<Work<Partition>> {
        self.fetch_ahead(query, self.demand(wanted))
    }

    /// Reads the work of a query on the pool, and gives the results of `then` in order. Only a few
    /// blocks are in memory at a time.
    pub fn read<T: Send + 'static>(
        &self,
        query: &Query,
        wanted: Wanted,
        then: impl Fn(Work<Batch>) -> Result<T> + Send + Sync + 'static,
    ) -> Items<T> {
        self.read_for(query, self.demand(wanted), then)
    }

    /// Like `read`, for a reader that takes no stored tallies. A batch comes even if it has no games.
    pub fn batches<T: Send + 'static>(
        &self,
        query: &Query,
        columns: ColumnSet,
        then: impl Fn(Batch) -> Result<T> + Send + Sync + 'static,
    ) -> Items<T> {
        self.batches_for(query, self.demand(columns.into()), then)
    }

    fn demand(&self, mut wanted: Wanted) -> Demand {
        wanted.ignores_left_out |= !self.warnings.is_heard();
        Demand { wanted, ..Demand::default() }
    }

    fn batches_for<T: Send + 'static>(
        &self,
        query: &Query,
        demand: Demand,
        then: impl Fn(Batch) -> Result<T> + Send + Sync + 'static,
    ) -> Items<T> {
        self.read_for(query, demand, move |work| match work {
            Work::Games(batch) => then(batch),
            _ => unreachable!("no tallies were asked for"),
        })
    }

    fn read_for<T: Send + 'static>(
        &self,
        query: &Query,
        demand: Demand,
        then: impl Fn(Work<Batch>) -> Result<T> + Send + Sync + 'static,
    ) -> Items<T> {
        let counted = if demand.wanted.ignores_left_out { Vec::new() } else { query.filters() };
        let mut totals: LeftOut = counted.into_iter().map(|filter| (filter, 0)).collect();
        let mut results = self.map(self.fetch_ahead(query, demand), move |work| {
            let (work, left_out) = work.read()?;
            Ok((then(work)?, left_out))
        });
        let warnings = self.warnings.clone();
        Box::new(std::iter::from_fn(move || {
            let Some(result) = results.next() else {
                // A pass that is cut short, as by a limit, has no exact counts and never gets here.
                totals
                    .drain(..)
                    .for_each(|(filter, games)| warn_of_left_out(&filter, games, &warnings));
                return None;
            };
            Some(result.map(|(value, left_out)| {
                for (filter, games) in left_out {
                    let total = totals.iter_mut().find(|(other, _)| other.is(&filter));
                    total.into_iter().for_each(|(_, total)| *total += games);
                }
                value
            }))
        }))
    }

    fn map<T: Send + 'static>(
        &self,
        work: Items<Work<Partition>>,
        then: impl Fn(Work<Partition>) -> Result<T> + Send + Sync + 'static,
    ) -> Items<T> {
        let weighted = work.map(|mut work| {
            let partition = work.as_mut().ok().and_then(Work::partition);
            (partition.map_or(Weight::default(), |it| it.weight()), work)
        });
        Box::new(self.pool.map_weighted(weighted, move |work| then(work?)))
    }

    /// On a server each filter is a stage of its own. It waits for its own columns, which are asked
    /// for well ahead, and only for the blocks that have passed the stages before it.
    fn fetch_ahead(&self, query: &Query, demand: Demand) -> Items<Work<Partition>> {
        let columns = demand.wanted.columns.clone();
        let mut work = self.walk(query.clone(), demand);
        if !query.archives().iter().any(|archive| archive.outline.is_remote) {
            return work;
        }
        let ahead = |work: Items<Work<Partition>>, columns: Option<ColumnSet>| -> Items<_> {
            Box::new(read_ahead(work, move |work| match work.as_mut().ok()?.partition() {
                Some(partition) => partition.prefetch(columns.as_ref()),
                None => Some(0),
            }))
        };
        // A plan may add one filter of its own.
        for _ in 0..=query.filters().len() {
            work = self.map(ahead(work, None), |mut work| {
                work.partition().map(Partition::test_next).transpose()?;
                Ok(work)
            });
        }
        if columns.is_some() { ahead(work, columns) } else { work }
    }

    fn walk(&self, query: Query, mut demand: Demand) -> Items<Work<Partition>> {
        let pass = self.clone();
        let (query, step) = match query {
            Query::Archive(archive) => return self.plan_all(vec![archive], demand),
            Query::Chain(queries) if queries.iter().all(|it| matches!(it, Query::Archive(_))) => {
                let archives = queries.iter().flat_map(Query::archives).cloned().collect();
                return self.plan_all(archives, demand);
            }
            Query::Chain(queries) => {
                return Box::new(queries.into_iter().flat_map(move |query| {
                    let first = demand.clone();
                    demand.sequence += query.blocks();
                    pass.walk(query, first)
                }));
            }
            Query::Then(query, step) => (*query, step),
        };
        demand.filters.splice(0..0, step.filters().iter().cloned());
        demand.ignores_index |= matches!(step, Step::IgnoreIndex);
        if !step.chooses() || demand.tests_nothing {
            return self.walk(query, demand);
        }
        let tests = Arc::new(demand.tests());
        // The step must see all games below it, whatever is asked of them above.
        let wanted =
            Wanted { ignores_left_out: demand.wanted.ignores_left_out, ..Wanted::default() };
        let chosen = self.choose(&query, &step, Demand { wanted, filters: Vec::new(), ..demand });
        Box::new(
            chosen.map(move |batch| Ok(Work::Games(Partition::new(batch?, Vec::new(), &tests)))),
        )
    }

    /// The plans of remote archives are made many at a time, since each takes several round trips.
    fn plan_all(
        &self,
        archives: Vec<SelectedArchive>,
        mut demand: Demand,
    ) -> Items<Work<Partition>> {
        let remote = archives.iter().filter(|archive| archive.outline.is_remote).nth(1);
        let threads = remote.map_or(Pool::CALLER, |archive| archive.source.waiting_threads());
        let tasks = archives.into_iter().map(move |archive| {
            let own = demand.clone();
            demand.sequence += archive.blocks.len() as u64;
            (Weight::of_plan(archive.blocks.len()), (archive, own))
        });
        let (pass, warnings) = (self.clone(), self.warnings.clone());
        let plans = threads.map_weighted(tasks, move |(archive, demand)| {
            Ok((Plan::new(&archive, &demand, &warnings)?, demand.sequence))
        });
        Box::new(plans.flat_map(move |plan| match plan {
            Ok((plan, sequence)) => pass.work_of(plan, sequence),
            Err(error) => Box::new(std::iter::once(Err(error))),
        }))
    }

    /// `sequence` is that of the plan's first block.
    fn work_of(&self, plan: Plan, sequence: u64) -> Items<Work<Partition>> {
        let Plan { stored, partitions, examples, scan, index_error, index_obstacle } = plan;
        index_error.iter().for_each(|(name, error)| error.warn_of_scan(name, &self.warnings));
        index_obstacle.iter().for_each(|warning| self.warnings.send(warning));
        let cores = self.pool.0.as_ref().filter(|_| scan.is_some()).map_or(1, |it| it.cores());
        if let Some(warning) = scan.and_then(|it| it.warning(self.blocks - sequence, cores))
            && !self.has_warned_of_scan.swap(true, Relaxed)
        {
            self.warnings.send(warning);
        }
        let games = partitions.into_iter().map(Work::Games);
        let examples = examples.into_iter().map(Work::Examples);
        Box::new(stored.into_iter().map(Work::Stored).chain(examples).chain(games).map(Ok))
    }

    fn choose(&self, query: &Query, step: &Step, mut demand: Demand) -> Items<Batch> {
        let batches = |demand| self.batches_for(query, demand, Ok);
        match *step {
            Step::Filter(_) | Step::IgnoreIndex => batches(demand),
            Step::Unique(sameness) => {
                demand.wanted.columns = Some(sameness.columns());
                let hash = move |mut batch| Ok((unique::keys(&mut batch, sameness)?, batch));
                unique::drop_repeats(self.batches_for(query, demand, hash))
            }
            Step::Sample { size, seed } => {
                let [first, second] = self.two_passes(query, demand);
                lowest::keep(lowest::with_random_keys(first, seed), second, size)
            }
            Step::Sort(order, ref scratch) => {
                sort::sort(batches(demand), order, &self.pool, scratch)
            }
            Step::Skip(count) => skip(batches(demand), count),
            Step::Limit(count) => match query {
                // Only the games that the limit keeps are decoded and sorted.
                Query::Then(query, Step::Sort(order, scratch)) => {
                    let order = *order;
                    demand.wanted.columns = Some(order.columns());
                    let [first, second] = self.two_passes(query, demand);
                    let keyed = self.pool.map(first, move |batch| {
                        let mut batch = batch?;
                        Ok((order.keys(&mut batch)?, batch))
                    });
                    sort::sort(
                        lowest::keep(Box::new(keyed), second, count),
                        order,
                        &self.pool,
                        scratch,
                    )
                }
                _ => limit(batches(demand), count),
            },
        }
    }

    /// The batches of a query, and the same blocks again with whatever games. Each block has the
    /// same `sequence` in both passes.
    fn two_passes(&self, query: &Query, demand: Demand) -> [Items<Batch>; 2] {
        if !query.has_step(|step| matches!(step, Step::Sort(..))) {
            let wanted = Wanted { ignores_left_out: true, ..Wanted::default() };
            let untested = Demand { wanted, tests_nothing: true, ..demand.clone() };
            return [demand, untested].map(|demand| self.batches_for(query, demand, Ok));
        }
        // A sort makes blocks of its own. So it has to run again, and its blocks need numbers.
        let mut quiet = demand.clone();
        quiet.wanted.ignores_left_out = true;
        [demand, quiet].map(|demand| -> Items<Batch> {
            Box::new(self.batches_for(query, demand, Ok).zip(0..).map(|(mut batch, sequence)| {
                batch.iter_mut().for_each(|batch| batch.sequence = sequence);
                batch
            }))
        })
    }
}

fn warn_of_left_out(filter: &Filter, games: u64, warnings: &Warnings) {
    let (label, lacked, count) = (&filter.label, filter.condition.lacked(), HumanCount(games));
    match games {
        0 => {}
        1 => warnings.send(format_args!("{label}: left out 1 game that has no {lacked}")),
        _ => warnings.send(format_args!("{label}: left out {count} games that have no {lacked}")),
    }
}

fn skip(batches: Items<Batch>, mut remaining: u64) -> Items<Batch> {
    Box::new(batches.map(move |batch| {
        let mut batch = batch?;
        let skipped = remaining.min(batch.games.len() as u64);
        batch.games.drain(..skipped as usize);
        remaining -= skipped;
        Ok(batch)
    }))
}

fn limit(mut batches: Items<Batch>, mut remaining: u64) -> Items<Batch> {
    Box::new(std::iter::from_fn(move || {
        let batch = if remaining > 0 { batches.next()? } else { return None };
        Some(batch.map(|mut batch| {
            batch.games.truncate(remaining.try_into().unwrap_or(usize::MAX));
            remaining -= batch.games.len() as u64;
            batch
        }))
    }))
}
