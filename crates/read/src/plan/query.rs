//! Which games are wanted: some archives, and the steps that narrow their games.

use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;

use super::sort::Order;
use super::unique::Sameness;
use crate::archive::{ArchiveReader, GameNumber};
use crate::filter::date::Dates;
use crate::filter::{Filter, range};
use crate::index::IndexFile;
use crate::pool::Pool;
use crate::storage::Scratch;
use p16_chess::error::Result;

/// Where a query gets an archive and its index from. It asks only when it comes to that archive, so
/// a query over thousands of files holds few of them open at a time.
pub trait ArchiveSource: Debug + Send + Sync {
    fn archive(&self) -> Result<ArchiveReader>;

    /// `None` if the archive has no index.
    fn index(&self) -> Option<IndexFile>;

    /// What to tell the user if an index would help, and `index` gives none.
    fn index_obstacle(&self) -> Option<&'static str> {
        None
    }

    /// Threads on which many archives like this one can wait for their servers at once.
    fn waiting_threads(&self) -> Pool {
        Pool::CALLER
    }
}

/// What is known of an archive before it is opened.
#[derive(Clone, Copy, Debug)]
pub struct ArchiveOutline {
    pub is_partial: bool,
    pub is_remote: bool,
    /// A bit for each variant that is played, by the variant's number.
    pub variants: u16,
    /// The first and the last day as `yyyymmdd`, if every game is known to have a date.
    pub dates: Option<(u32, u32)>,
}

impl ArchiveOutline {
    pub fn of(archive: &ArchiveReader) -> ArchiveOutline {
        let blocks = archive.entries().iter().filter(|entry| entry.info.extent.games > 0);
        let summaries = blocks.map(|entry| &entry.info.summary);
        let are_dated =
            archive.summaries_cover_tags() && summaries.clone().all(|it| it.are_all_dated);
        let dates =
            summaries.clone().map(|it| it.dates).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        ArchiveOutline {
            is_partial: archive.table().is_partial,
            is_remote: archive.is_remote(),
            variants: summaries.fold(0, |all, summary| all | summary.variants),
            dates: dates.filter(|_| are_dated),
        }
    }

    /// Whether the filters leave none of its games, to judge by their dates.
    pub fn is_ruled_out_by(&self, filters: &[Filter]) -> bool {
        let misses = |Dates(wanted): &Dates| {
            self.dates.is_some_and(|(first, last)| !range::overlaps(wanted, first, last))
        };
        filters.iter().filter_map(Filter::get).any(misses)
    }
}

/// A range of the games of an archive.
#[derive(Clone, Debug)]
pub struct SelectedArchive {
    pub source: Arc<dyn ArchiveSource>,
    pub games: Range<GameNumber>,
    /// The blocks that hold those games.
    pub blocks: Range<usize>,
    pub outline: ArchiveOutline,
}

impl SelectedArchive {
    /// `archive` is what `source` gives, and `games` are counted from 0.
    pub fn new(
        source: impl ArchiveSource + 'static,
        archive: &ArchiveReader,
        games: Range<u64>,
    ) -> Self {
        let number = GameNumber::from_zero_based;
        let block_of = |game| archive.block_of(number(game));
        SelectedArchive {
            source: Arc::new(source),
            blocks: if games.is_empty() {
                0..0
            } else {
                block_of(games.start)..block_of(games.end - 1) + 1
            },
            games: number(games.start)..number(games.end),
            outline: ArchiveOutline::of(archive),
        }
    }
}

/// Some games of some archives, in order. It is a tree with archives as its leaves.
#[derive(Clone, Debug)]
pub enum Query {
    Archive(SelectedArchive),
    /// The games of each query in turn.
    Chain(Vec<Query>),
    /// The games of a query that a step keeps.
    Then(Box<Query>, Step),
}

#[derive(Clone, Debug)]
pub enum Step {
    Filter(Vec<Filter>),
    /// Keeps all games, and finds them without the index of any archive.
    IgnoreIndex,
    Unique(Sameness),
    Sample {
        size: u64,
        seed: u64,
    },
    Sort(Order, Arc<dyn Scratch>),
    Skip(u64),
    Limit(u64),
}

impl Step {
    /// Whether what it keeps depends on which other games it sees, as for a sample or a limit.
    pub fn chooses(&self) -> bool {
        !matches!(self, Step::Filter(_) | Step::IgnoreIndex)
    }

    pub fn filters(&self) -> &[Filter] {
        if let Step::Filter(filters) = self { filters } else { &[] }
    }
}

impl Query {
    #[must_use]
    pub fn then(self, step: Step) -> Query {
        Query::Then(Box::new(self), step)
    }

    /// The games that pass a filter. The `skip` and `limit` of a `scout` filter follow it as steps.
    #[must_use]
    pub fn filter(mut self, filter: Filter) -> Query {
        let paging = filter.paging;
        match &mut self {
            Query::Then(_, Step::Filter(filters)) => filters.push(filter),
            _ => self = self.then(Step::Filter(vec![filter])),
        }
        let skip = (paging.skip > 0).then_some(Step::Skip(paging.skip));
        skip.into_iter().chain(paging.limit.map(Step::Limit)).fold(self, Query::then)
    }

    pub fn archives(&self) -> Vec<&SelectedArchive> {
        match self {
            Query::Archive(archive) => vec![archive],
            Query::Chain(queries) => queries.iter().flat_map(Query::archives).collect(),
            Query::Then(query, _) => query.archives(),
        }
    }

    /// All filters in it, in the order in which they were added.
    pub fn filters(&self) -> Vec<Filter> {
        match self {
            Query::Archive(_) => Vec::new(),
            Query::Chain(queries) => queries.iter().flat_map(Query::filters).collect(),
            Query::Then(query, step) => [&query.filters(), step.filters()].concat(),
        }
    }

    /// Whether any of its steps, or of the steps of its parts, is of some kind.
    pub fn has_step(&self, is_wanted: fn(&Step) -> bool) -> bool {
        match self {
            Query::Archive(_) => false,
            Query::Chain(queries) => queries.iter().any(|query| query.has_step(is_wanted)),
            Query::Then(query, step) => is_wanted(step) || query.has_step(is_wanted),
        }
    }

    /// A query with as many games, without the sorts that cannot change their number.
    pub fn for_counting(&self) -> Query {
        match self {
            Query::Then(query, Step::Sort(..)) => query.for_counting(),
            Query::Then(query, step @ (Step::Skip(_) | Step::Limit(_))) => {
                query.for_counting().then(step.clone())
            }
            _ => self.clone(),
        }
    }

    /// How many blocks one pass goes through.
    pub fn blocks(&self) -> u64 {
        self.archives().iter().map(|archive| archive.blocks.len() as u64).sum()
    }

    /// The steps that apply to all of its archives, in order, and the games before those steps.
    pub fn steps(&self) -> (&Query, Vec<&Step>) {
        let Query::Then(query, step) = self else { return (self, Vec::new()) };
        let (games, mut steps) = query.steps();
        steps.push(step);
        (games, steps)
    }

    /// The games before any step narrowed them, and the filters among those steps. A server is not
    /// asked for an archive that the filters rule out unopened, so that is left out here too.
    pub fn without_steps(&self) -> (Query, Vec<Filter>) {
        let (games, steps) = self.steps();
        let filters: Vec<_> = steps.iter().flat_map(|step| step.filters()).cloned().collect();
        let is_kept = |query: &&Query| match query {
            Query::Archive(SelectedArchive { outline, .. }) => {
                !outline.is_remote || !outline.is_ruled_out_by(&filters)
            }
            _ => true,
        };
        let games = match games {
            Query::Chain(queries) => {
                Query::Chain(queries.iter().filter(is_kept).cloned().collect())
            }
            games => games.clone(),
        };
        let ignore_index = steps.into_iter().find(|step| matches!(step, Step::IgnoreIndex));
        (ignore_index.cloned().into_iter().fold(games, Query::then), filters)
    }
}
