//! The games of one block that may be wanted, and the filters that they are yet to pass.

use std::ops::Range;
use std::sync::Arc;

use crate::archive::ColumnSet;
use crate::batch::Batch;
use crate::filter::{Filter, ListedBlock};
use crate::pool::Weight;
use crate::search::Search;
use p16_chess::error::Result;

/// How many games each filter has left out only because they lack its tag. Such a game counts if it
/// passes all other filters.
pub type LeftOut = Vec<(Filter, u64)>;

/// What the games of many partitions must pass.
pub(super) struct Tests {
    /// The filters to test, the cheapest first.
    pub filters: Vec<Filter>,
    /// The searches that the games will have passed.
    pub searches: Vec<Arc<Search>>,
    /// A filter that the reader of the batches tests by itself, such as the position of `explore`.
    pub later: Option<Filter>,
    pub counts_left_out: bool,
}

/// A unit of work that any thread can do, in any order: `prefetch` the columns, and then `read`.
pub struct Partition {
    pub(super) batch: Batch,
    /// More games of the batch. They wait as ranges, so that the plan of a large archive is small.
    ranges: Vec<Range<usize>>,
    tests: Arc<Tests>,
    /// How many of the filters were tested so far.
    tested: usize,
}

impl Partition {
    /// If the block table shows that no game can pass, the partition is empty from the start.
    pub(super) fn new(mut batch: Batch, mut ranges: Vec<Range<usize>>, tests: &Arc<Tests>) -> Self {
        let (info, covers_tags) = (batch.info(), batch.archive.summaries_cover_tags());
        let may_pass = |filter: &Filter| {
            let counts_left_out = tests.counts_left_out && !filter.is_silent;
            filter.condition.may_pass(ListedBlock { info, covers_tags, counts_left_out })
        };
        if !tests.filters.iter().all(may_pass) {
            batch.games.clear();
            ranges.clear();
        }
        Partition { batch, ranges, tests: Arc::clone(tests), tested: 0 }
    }

    /// The `Batch::sequence` of its block.
    pub fn sequence(&self) -> u64 {
        self.batch.sequence
    }

    /// The memory that reading it takes.
    pub fn weight(&self) -> Weight {
        self.batch.info().weight()
    }

    /// Asks a server for some columns, or with `None` for those of the next filter, and returns at
    /// once. The result is as `read_ahead` needs it.
    pub fn prefetch(&self, columns: Option<&ColumnSet>) -> Option<u64> {
        let Batch { archive, block, games, .. } = &self.batch;
        match columns {
            _ if !archive.is_remote() => return None,
            _ if games.is_empty() && self.ranges.is_empty() => return Some(0),
            Some(columns) => self.batch.prefetch(columns),
            None => self.batch.prefetch(&self.tests.filters.get(self.tested)?.condition.needs().1),
        }
        Some(archive.block_bytes(*block))
    }

    /// Tests the next filter, and returns whether there was one.
    pub(super) fn test_next(&mut self) -> Result<bool> {
        let batch = &mut self.batch;
        if !self.ranges.is_empty() {
            batch.games.extend(self.ranges.drain(..).flatten());
            batch.games.sort_unstable();
            batch.games.dedup();
        }
        let Some(filter) = self.tests.filters.get(self.tested) else { return Ok(false) };
        let undecided = narrow(batch, filter, self.tests.counts_left_out && !filter.is_silent)?;
        batch.undecided.extend((!undecided.is_empty()).then_some((self.tested, undecided)));
        if batch.games.is_empty() {
            batch.forget_columns();
        }
        self.tested += 1;
        Ok(true)
    }

    /// The games that pass all filters. The batch may be empty.
    pub fn read(mut self) -> Result<(Batch, LeftOut)> {
        while self.test_next()? {}
        let Partition { mut batch, tests, .. } = self;
        batch.searches.extend(tests.searches.iter().cloned());
        let undecided = std::mem::take(&mut batch.undecided);
        let is_in = |games: &[usize], game: &usize| games.binary_search(game).is_ok();
        let is_undecided = |game: &mut usize| undecided.iter().any(|(_, games)| is_in(games, game));
        let mut left_out: Vec<usize> = batch.games.extract_if(.., is_undecided).collect();
        if let Some(filter) = &tests.later {
            // The batch must stay as it is, although other games of its block are tested in it.
            let state = (batch.searched_in_part, batch.candidates.clone());
            std::mem::swap(&mut batch.games, &mut left_out);
            narrow(&mut batch, filter, false)?;
            std::mem::swap(&mut batch.games, &mut left_out);
            (batch.searched_in_part, batch.candidates) = state;
        }
        let count = |(filter, games): (usize, Vec<usize>)| {
            let counted = games.iter().filter(|game| is_in(&left_out, game));
            (tests.filters[filter].clone(), counted.count() as u64)
        };
        Ok((batch, undecided.into_iter().map(count).collect()))
    }
}

/// Removes the games that fail a filter. If it `keeps_undecided`, those that lack the filter's tag
/// stay, and are returned.
fn narrow(batch: &mut Batch, filter: &Filter, keeps_undecided: bool) -> Result<Vec<usize>> {
    if !batch.games.is_empty() && filter.reads_moves() {
        batch.start_on_moves()?;
    }
    if batch.games.is_empty() {
        return Ok(Vec::new());
    }
    let verdicts = filter.condition.test(batch)?;
    let mut undecided = Vec::new();
    if keeps_undecided {
        undecided
            .extend(verdicts.iter().zip(&batch.games).filter(|it| it.0.is_none()).map(|it| it.1));
    }
    batch.keep(verdicts.into_iter().map(|verdict| verdict.unwrap_or(keeps_undecided)));
    Ok(undecided)
}
