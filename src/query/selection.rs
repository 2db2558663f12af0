//! Which games are wanted, and the one way of going through them: a block at a time, in order.

use std::ops::{Bound, Range, RangeBounds};
use std::path::{Path, PathBuf};

use super::archives::{self, SelectedArchive};
use super::batch::{Batches, prefetch_batches};
use super::lookup::Request;
use super::unique::{self, Sameness};
use super::{Filter, Game, plan, sample};
use crate::archive::{Archive, ColumnSet, GameNumber};
use crate::path::is_address;
use crate::threads::Pool;
use p16_chess::error::{Error, ErrorKind, Result};

/// Some games of some archives, in order. Nothing is read until they are asked for.
///
/// Each method narrows what the calls before it have left. Selections are joined with `collect`.
#[derive(Clone, Debug)]
pub struct Selection(pub(super) SelectionTree);

/// A selection as a tree, with archives as its leaves.
#[derive(Clone, Debug)]
pub(super) enum SelectionTree {
    Archive(SelectedArchive),
    /// The games of each node in turn.
    Chain(Vec<SelectionTree>),
    /// The games of a node that a step keeps.
    Then(Box<SelectionTree>, SelectionStep),
}

#[derive(Clone, Debug)]
pub(super) enum SelectionStep {
    Filter(Vec<Filter>),
    /// Filters that an earlier pass has applied.
    Filtered(Vec<Filter>),
    Unique(Sameness),
    Sample {
        size: u64,
        seed: u64,
    },
    Skip(u64),
    Limit(u64),
    IgnoreIndex,
    /// Keeps all games, and asks a server for these columns of theirs.
    Prefetch(ColumnSet),
}

impl Archive {
    /// The game with a number, from 1.
    pub fn game(&self, number: u64) -> Result<Game> {
        self.select(number..=number)?.games().next().ok_or_else(|| self.no_such_game(number))?
    }

    /// The games with these numbers, from 1. It fails if the range names one that is not there.
    pub fn select(&self, numbers: impl RangeBounds<u64>) -> Result<Selection> {
        let Range { start, end } = self.numbers(numbers)?;
        let games = GameNumber::from_one_based(start)..GameNumber::from_one_based(end);
        Ok(Selection(SelectionTree::Archive(SelectedArchive::Open(self.clone(), games))))
    }

    /// The same numbers with both bounds given. It fails if one of them is not there.
    pub(crate) fn numbers(&self, numbers: impl RangeBounds<u64>) -> Result<Range<u64>> {
        let first = match numbers.start_bound() {
            Bound::Unbounded => None,
            Bound::Included(&first) => Some(first),
            Bound::Excluded(&before) => Some(before.saturating_add(1)),
        };
        let last = match numbers.end_bound() {
            Bound::Unbounded => self.len(),
            Bound::Included(&last) => last,
            Bound::Excluded(&after) => after.saturating_sub(1),
        };
        let missing = first
            .filter(|first| !(1..=self.len()).contains(first))
            .or((last > self.len()).then_some(last));
        match missing {
            Some(number) => Err(self.no_such_game(number)),
            None => Ok(first.unwrap_or(1)..last + 1),
        }
    }

    fn no_such_game(&self, number: u64) -> Error {
        let cause = match self.len() {
            0 => format!("there is no game {number}: the archive has no games"),
            games => format!("there is no game {number}: the archive has games 1 to {games}"),
        };
        Error::at(ErrorKind::NoSuchGame, self.name(), cause)
    }
}

impl Default for Selection {
    /// No games.
    fn default() -> Selection {
        Selection(SelectionTree::Chain(Vec::new()))
    }
}

impl FromIterator<Selection> for Selection {
    /// The games of each selection in turn.
    fn from_iter<I: IntoIterator<Item = Selection>>(selections: I) -> Selection {
        Selection(SelectionTree::Chain(
            selections.into_iter().map(|selection| selection.0).collect(),
        ))
    }
}

impl Selection {
    /// All games of an archive, or of a folder's `.p16a` files in the order of their names.
    /// An archive may be at an address, and a prefix of S3 is a folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Selection> {
        Selection::open_all(&[path])
    }

    /// All games of several archives or folders, in order. An archive counts once, however often
    /// and by whatever paths it is named.
    pub fn open_all(paths: &[impl AsRef<Path>]) -> Result<Selection> {
        let archives = SelectedArchive::open(archives::paths_at_all(paths)?)?;
        Ok(Selection(SelectionTree::Chain(
            archives.into_iter().map(SelectionTree::Archive).collect(),
        )))
    }

    /// The archives that [`Selection::open`] would read: `path` itself, or those of a folder.
    pub fn archives_at(path: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        archives::paths_at(path.as_ref())
    }

    /// The games that pass a filter. Filters in a row are tested cheapest first.
    /// The `skip` and `limit` of a `scout` filter count the games that are left after it.
    #[must_use]
    pub fn filter(mut self, filter: Filter) -> Selection {
        let paging = filter.paging;
        match &mut self.0 {
            SelectionTree::Then(_, SelectionStep::Filter(filters)) => filters.push(filter),
            _ => self = self.then(SelectionStep::Filter(vec![filter])),
        }
        if paging.skip > 0 {
            self = self.skip(paging.skip);
        }
        paging.limit.into_iter().fold(self, Selection::limit)
    }

    /// The first of any games that have the same players, date, variant, start, moves and result.
    /// Two games that both have an id, a start time or a round, and differ in it, are different.
    #[must_use]
    pub fn unique(self) -> Selection {
        self.then(SelectionStep::Unique(Sameness::Game))
    }

    /// The first of any games that have the same start and moves, whatever their tags.
    /// Games with no moves are all kept.
    #[must_use]
    pub fn unique_moves(self) -> Selection {
        self.then(SelectionStep::Unique(Sameness::Moves))
    }

    /// A uniform sample of `size` games, or all if there are fewer, in their order.
    /// The same games and seed give the same sample.
    #[must_use]
    pub fn sample(self, size: u64, seed: u64) -> Selection {
        self.then(SelectionStep::Sample { size, seed })
    }

    /// The first `count` games.
    #[must_use]
    pub fn limit(self, count: u64) -> Selection {
        self.then(SelectionStep::Limit(count))
    }

    /// All but the first `count` games.
    pub(crate) fn skip(self, count: u64) -> Selection {
        self.then(SelectionStep::Skip(count))
    }

    /// The same games, found without the index of any archive.
    #[must_use]
    pub fn without_index(self) -> Selection {
        self.then(SelectionStep::IgnoreIndex)
    }

    /// The same games, for work that will read these columns of them.
    pub(crate) fn reading(&self, columns: impl Into<ColumnSet>) -> Selection {
        self.clone().then(SelectionStep::Prefetch(columns.into()))
    }

    fn then(self, step: SelectionStep) -> Selection {
        Selection(SelectionTree::Then(Box::new(self.0), step))
    }

    /// Whether any of its archives is marked as partial, so that games may be missing.
    pub fn is_partial(&self) -> bool {
        self.0.archives().into_iter().any(SelectedArchive::is_partial)
    }

    /// Whether some filter looks at positions or moves.
    pub(crate) fn has_search(&self) -> bool {
        self.0.has_search()
    }

    /// Its games before any step narrowed them, and its filters in order.
    pub(super) fn without_steps(&self) -> (Selection, Vec<Filter>) {
        let mut node = &self.0;
        let mut filters = Vec::new();
        let mut ignores_index = false;
        while let SelectionTree::Then(inner, step) = node {
            match step {
                SelectionStep::Filter(more) => _ = filters.splice(0..0, more.iter().cloned()),
                SelectionStep::IgnoreIndex => ignores_index = true,
                _ => {}
            }
            node = inner;
        }
        let all = Selection(node.clone());
        (if ignores_index { all.without_index() } else { all }, filters)
    }

    /// Whether it can be empty only if no game passes its filters.
    pub(super) fn is_only_filtered(&self) -> bool {
        let mut node = &self.0;
        while let SelectionTree::Then(inner, step) = node {
            if let SelectionStep::Skip(_)
            | SelectionStep::Limit(0)
            | SelectionStep::Sample { size: 0, .. } = step
            {
                return false;
            }
            node = inner;
        }
        true
    }

    /// The files that are read.
    pub(crate) fn paths(&self) -> Vec<&Path> {
        self.0.archives().into_iter().filter_map(SelectedArchive::path).collect()
    }

    /// How many blocks one pass goes through.
    pub(crate) fn blocks(&self) -> u64 {
        self.0.blocks()
    }

    /// The games of each block, found on the pool's threads.
    pub(crate) fn batches(&self, pool: &Pool, request: Request) -> Batches {
        self.0.clone().batches(pool.clone(), 0, request)
    }
}

impl SelectionTree {
    fn archives(&self) -> Vec<&SelectedArchive> {
        match self {
            SelectionTree::Archive(archive) => vec![archive],
            SelectionTree::Chain(nodes) => nodes.iter().flat_map(SelectionTree::archives).collect(),
            SelectionTree::Then(node, _) => node.archives(),
        }
    }

    fn blocks(&self) -> u64 {
        self.archives().into_iter().map(SelectedArchive::blocks).sum()
    }

    fn has_remote_archive(&self) -> bool {
        self.archives().into_iter().filter_map(SelectedArchive::path).any(is_address)
    }

    fn has_search(&self) -> bool {
        match self {
            SelectionTree::Archive(_) => false,
            SelectionTree::Chain(nodes) => nodes.iter().any(SelectionTree::has_search),
            SelectionTree::Then(node, SelectionStep::Filter(filters)) => {
                filters.iter().any(|filter| filter.condition.is_search()) || node.has_search()
            }
            SelectionTree::Then(node, _) => node.has_search(),
        }
    }

    /// The same blocks, with no game taken out.
    fn unfiltered(&self) -> SelectionTree {
        match self {
            SelectionTree::Archive(_) => self.clone(),
            SelectionTree::Chain(nodes) => {
                SelectionTree::Chain(nodes.iter().map(SelectionTree::unfiltered).collect())
            }
            SelectionTree::Then(
                node,
                SelectionStep::Filter(filters) | SelectionStep::Filtered(filters),
            ) => {
                let step = SelectionStep::Filtered(filters.clone());
                SelectionTree::Then(Box::new(node.unfiltered()), step)
            }
            SelectionTree::Then(node, _) => node.unfiltered(),
        }
    }

    /// `sequence` is the `Batch::sequence` of the first block.
    fn batches(self, pool: Pool, mut sequence: u64, request: Request) -> Batches {
        let (node, step) = match self {
            SelectionTree::Archive(archive) => {
                return archive
                    .batches(sequence, &request)
                    .unwrap_or_else(|error| Box::new(std::iter::once(Err(error))));
            }
            SelectionTree::Chain(nodes) => {
                return Box::new(nodes.into_iter().flat_map(move |node| {
                    let first = sequence;
                    sequence += node.blocks();
                    node.batches(pool.clone(), first, request.clone())
                }));
            }
            SelectionTree::Then(node, step) => (*node, step),
        };
        let is_remote = node.has_remote_archive();
        let prefetch =
            |batches, columns| if is_remote { prefetch_batches(batches, columns) } else { batches };
        let batches =
            |node: SelectionTree| node.batches(pool.clone(), sequence, request.for_all_games());
        match step {
            SelectionStep::Filter(filters) => {
                let later = request.clone();
                let batches = node.batches(pool.clone(), sequence, request.with_filters(&filters));
                plan::note_searches(
                    plan::apply_filters(batches, &filters, &pool, is_remote, later),
                    filters,
                )
            }
            SelectionStep::Filtered(filters) => plan::note_searches(batches(node), filters),
            SelectionStep::IgnoreIndex => node.batches(pool, sequence, request.without_index()),
            SelectionStep::Prefetch(columns) => {
                prefetch(node.batches(pool, sequence, request), columns)
            }
            SelectionStep::Unique(sameness) => {
                unique::drop_repeats(prefetch(batches(node), sameness.columns()), sameness, &pool)
            }
            SelectionStep::Sample { size, seed } => {
                let second_pass = batches(node.unfiltered());
                sample::sample(batches(node), second_pass, size, seed)
            }
            SelectionStep::Skip(count) => skip(batches(node), count),
            SelectionStep::Limit(count) => limit(batches(node), count),
        }
    }
}

fn skip(batches: Batches, mut remaining: u64) -> Batches {
    Box::new(batches.map(move |batch| {
        let mut batch = batch?;
        let skipped = remaining.min(batch.games.len() as u64);
        batch.games.drain(..skipped as usize);
        remaining -= skipped;
        Ok(batch)
    }))
}

fn limit(mut batches: Batches, mut remaining: u64) -> Batches {
    Box::new(std::iter::from_fn(move || {
        let batch = if remaining > 0 { batches.next()? } else { return None };
        Some(batch.map(|mut batch| {
            batch.games.truncate(remaining.try_into().unwrap_or(usize::MAX));
            remaining -= batch.games.len() as u64;
            batch
        }))
    }))
}
