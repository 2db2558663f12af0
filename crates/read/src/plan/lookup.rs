//! Plans the reading of one archive. Its index says which games may be wanted. The filters are
//! still tested on those games, so an index can spare work but cannot add a match.

use std::ops::Range;
use std::sync::Arc;

use super::name_check::NameInGroup;
use super::partition::{Partition, Tests};
use super::query::SelectedArchive;
use super::scan_time::{Scan, ScanCause};
use super::stored::{self, StoredTallies, TallyRequest, fits_tallies};
use crate::archive::facts::LichessId;
use crate::archive::{ArchiveReader, ColumnSet};
use crate::batch::Batch;
use crate::filter::date::Dates;
use crate::filter::id::Ids;
use crate::filter::players::HasPlayer;
use crate::filter::{Filter, range};
use crate::index::{Candidates, Index, IndexError, Lookup, Placement, SharedIndex};
use crate::search::line::Line;
use crate::search::{Position, Search};
use crate::warnings::Warnings;
use p16_chess::error::Result;

/// What the reader of a query's games says that it will do with them.
#[derive(Clone, Default)]
pub struct Wanted {
    /// The columns that it reads. A server is asked for them ahead of time.
    pub columns: Option<ColumnSet>,
    /// A filter that it tests by itself. An index may still narrow the games by it.
    pub own_filter: Option<Filter>,
    /// Set if it can take stored tallies in place of games.
    pub tallies: Option<TallyRequest>,
    /// Do not count or mention the games that filters leave out for lack of a tag.
    pub ignores_left_out: bool,
}

impl<T: Into<ColumnSet>> From<T> for Wanted {
    fn from(columns: T) -> Wanted {
        Wanted { columns: Some(columns.into()), ..Wanted::default() }
    }
}

/// All that the reader and the steps of a query ask of the archives below them.
#[derive(Clone, Default)]
pub(super) struct Demand {
    pub wanted: Wanted,
    pub filters: Vec<Filter>,
    pub ignores_index: bool,
    /// Set for a second pass, as of a sample, whose games have passed the filters already.
    pub tests_nothing: bool,
    /// The `Batch::sequence` of the first block.
    pub sequence: u64,
}

impl Demand {
    pub fn tests(&self) -> Tests {
        let searches = self.filters.iter().filter_map(Filter::search).cloned().collect();
        let mut filters = if self.tests_nothing { Vec::new() } else { self.filters.clone() };
        filters.sort_by_cached_key(Filter::cost);
        let later = self.wanted.own_filter.clone();
        Tests { filters, searches, later, counts_left_out: !self.wanted.ignores_left_out }
    }
}

/// How to answer a query on one archive. Each wanted game is in `stored` or in one of `partitions`.
#[derive(Default)]
pub struct Plan {
    pub stored: Option<StoredTallies>,
    pub partitions: Vec<Partition>,
    /// Games that `stored` has counted, and among which are those that `TallyRequest` asks to see.
    pub examples: Vec<Partition>,
    /// Set if the whole archive has to be searched.
    pub(super) scan: Option<Scan>,
    /// Why the index of this name is not used. A plan may be made on any thread, so its user warns.
    pub(super) index_error: Option<(String, IndexError)>,
    /// A warning, if an index would help and cannot be reached.
    pub(super) index_obstacle: Option<String>,
}

/// What an index says of the wanted games. The default is that it knows nothing of them.
#[derive(Default)]
struct Findings {
    /// The games that may have the wanted players and ids, if there are such filters.
    by_tags: Option<Candidates>,
    /// The games that may reach the wanted positions, likewise.
    by_moves: Option<Candidates>,
    stored: Option<StoredTallies>,
    examples: Candidates,
}

impl Plan {
    pub(super) fn new(
        selected: &SelectedArchive,
        demand: &Demand,
        warnings: &Warnings,
    ) -> Result<Plan> {
        if selected.outline.is_ruled_out_by(&demand.filters) {
            return Ok(Plan::default());
        }
        let archive = selected.source.archive()?;
        let is_whole = selected.games.start.zero_based() == 0
            && selected.games.end.zero_based() == archive.len();
        let mut tests = demand.tests();
        let filters = [&tests.filters[..], tests.later.as_slice()].concat();
        let (mut findings, mut index, mut index_error) = (Findings::default(), None, None);
        let mut cause = match filters.iter().any(|filter| index_key(filter).is_some()) {
            false => ScanCause::NotIndexed,
            true if demand.ignores_index => ScanCause::IndexIgnored,
            true => ScanCause::NoIndex,
        };
        if let ScanCause::NoIndex = cause
            && let Some(file) = selected.source.index()
        {
            let (name, tallies) = (file.name.clone(), demand.wanted.tallies.filter(|_| is_whole));
            let opened = Index::open(file, &archive, archive.fingerprint()?);
            match opened.and_then(|opened| Ok((look_up(&opened, &filters, tallies)?, opened))) {
                Ok((found, opened)) => {
                    index = Some(Arc::new(SharedIndex::new(opened, warnings.clone())));
                    (findings, cause) = (found, ScanCause::TooCommon);
                }
                Err(error) => index_error = Some((name, error)),
            }
        }
        let lacks_index = matches!(cause, ScanCause::NoIndex) && index_error.is_none();
        let obstacle = selected.source.index_obstacle().filter(|_| lacks_index);
        let index_obstacle = obstacle.map(|obstacle| format!("{}: {obstacle}", archive.name()));
        let Findings { by_tags, mut by_moves, stored, examples } = findings;
        let is_scan = is_whole && by_tags.is_none() && by_moves.is_none();
        let scan = is_scan.then(|| Scan::new(&archive, &filters, cause));
        if let Some(HasPlayer(_, names)) =
            filters.iter().find_map(Filter::get).filter(|_| by_tags.is_none())
        {
            tests.filters.insert(0, Filter::of(NameInGroup::new(names, &archive)));
        }
        // The stored tallies hold the problem games, and for examples the games that are left out.
        tests.counts_left_out &= examples.is_empty();
        let tests = Arc::new(tests);
        let batch = |block: usize| {
            let sequence = demand.sequence + block.saturating_sub(selected.blocks.start) as u64;
            let mut batch = Batch::new(archive.clone(), block, sequence, Vec::new());
            batch.searched_in_part = stored.as_ref().map(|_| 0);
            batch.index = index.clone();
            batch
        };
        let blocks = selected.blocks.clone();
        let blocks =
            blocks.filter(|block| by_tags.as_ref().is_none_or(|it| it.contains_key(block)));
        let partitions = blocks.filter_map(|block| {
            let (mut batch, all) = (batch(block), selected_in(&archive, block, selected));
            let ranges = match by_moves.as_mut().map(|runs| runs.remove(&block).unwrap_or_default())
            {
                Some(runs) if batch.info().problems == 0 || stored.is_some() => {
                    Some(within(runs, all)).filter(|ranges| !ranges.is_empty())?
                }
                // A search counts the problem games that it meets, with an index too.
                candidates => {
                    batch.candidates = candidates;
                    vec![all]
                }
            };
            Some(Partition::new(batch, ranges, &tests))
        });
        let partitions = partitions.collect();
        let examples = examples.into_iter().map(|(block, runs)| {
            Partition::new(
                batch(block),
                within(runs, selected_in(&archive, block, selected)),
                &tests,
            )
        });
        Ok(Plan {
            partitions,
            examples: examples.collect(),
            stored,
            scan,
            index_error,
            index_obstacle,
        })
    }
}

/// The selected games of a block, counted from 0 in it.
fn selected_in(archive: &ArchiveReader, block: usize, selected: &SelectedArchive) -> Range<usize> {
    let info = &archive.entries()[block].info;
    info.games_before(selected.games.start)..info.games_before(selected.games.end)
}

/// The parts of some ranges that lie within `bounds`.
fn within(ranges: Vec<Range<usize>>, bounds: Range<usize>) -> Vec<Range<usize>> {
    let clipped = ranges.into_iter().map(|it| it.start.max(bounds.start)..it.end.min(bounds.end));
    clipped.filter(|range| !range.is_empty()).collect()
}

/// What an index can look up.
enum IndexKey<'a> {
    Players(Vec<&'a str>),
    Ids(&'a [LichessId]),
    Line(&'a Line),
    Position(&'a Position),
}

fn index_key(filter: &Filter) -> Option<IndexKey<'_>> {
    Some(match (filter.get(), filter.get(), filter.search().map(Arc::as_ref)) {
        (Some(HasPlayer(_, names)), ..) => IndexKey::Players(names.keys()?.collect()),
        (_, Some(Ids(ids)), _) => IndexKey::Ids(ids),
        (.., Some(Search::Line(line))) => IndexKey::Line(line),
        (.., Some(Search::Reaches(target))) => IndexKey::Position(target.exact_position()?),
        _ => return None,
    })
}

fn look_up(
    index: &Index,
    filters: &[Filter],
    tallies: Option<TallyRequest>,
) -> Result<Findings, IndexError> {
    let no_games = || Findings { by_tags: Some(Candidates::new()), ..Findings::default() };
    let rules_out_all = |Dates(wanted): &Dates| {
        index.dates().is_some_and(|(first, last)| !range::overlaps(wanted, first, last))
    };
    if filters.iter().filter_map(Filter::get).any(rules_out_all) {
        return Ok(no_games());
    }
    let (mut by_tags, mut by_moves) = (None, None);
    for filter in filters {
        match index_key(filter) {
            Some(IndexKey::Players(names)) => {
                narrow(&mut by_tags, Some(index.players(names.into_iter())?))
            }
            Some(IndexKey::Ids(ids)) => narrow(&mut by_tags, Some(index.ids(ids)?)),
            Some(IndexKey::Line(line)) => {
                let mut placements = Vec::from(line.final_boards().map(|it| Placement::of(&it)));
                placements.dedup();
                let lookups = placements.iter().map(|placement| index.look_up(placement));
                narrow(&mut by_moves, index.candidates(lookups.collect::<Result<_, _>>()?));
            }
            Some(IndexKey::Position(position)) => {
                let lookup = index.look_up(&Placement::of(position.board()))?;
                if let (Lookup::Popular(popular), Some(request)) = (&lookup, tallies)
                    && filters.iter().all(|other| other.is(filter) || fits_tallies(other, index))
                    && (!request.by_month || stored::only_month(index).is_some())
                {
                    let (stored, examples) =
                        stored::read(index, position, popular, filters, request)?;
                    return Ok(Findings { stored: Some(stored), examples, ..no_games() });
                }
                narrow(&mut by_moves, index.candidates(vec![lookup]));
            }
            None => {}
        }
    }
    let mut findings = Findings { by_tags, by_moves, ..Findings::default() };
    // If the index can count the problem games, no block has to be read for their sake.
    if tallies.is_some()
        && findings.by_moves.is_some()
        && filters.iter().all(|filter| filter.reads_moves() || fits_tallies(filter, index))
    {
        let problem_games = stored::problem_games(index, filters)?;
        findings.stored = Some(StoredTallies { problem_games, ..StoredTallies::default() });
    }
    Ok(findings)
}

/// Keeps the candidates that are also among `more`, where `None` is all games.
fn narrow(candidates: &mut Option<Candidates>, more: Option<Candidates>) {
    let Some(more) = more else { return };
    let Some(candidates) = candidates else { return *candidates = Some(more) };
    candidates.retain(|block, runs| {
        runs.retain(|run| more.get(block).is_some_and(|others| others.contains(run)));
        !runs.is_empty()
    });
}
