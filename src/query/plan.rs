//! Applies filters to batches with the least work: first the summaries in the block table, then
//! the names of players, then a column at a time from the cheapest, and the moves last.

use std::sync::Arc;

use super::batch::{Batches, map_batches, prefetch_batches};
use super::filter::Condition;
use super::left_out::Undecided;
use super::lookup::Request;
use super::matches::Search;
use super::range::ValueRange;
use super::{Batch, Filter, names};
use crate::archive::ColumnSet;
use crate::threads::Pool;
use p16_codec::Need;

/// With `is_remote`, a server is asked for each condition's columns ahead of its test.
/// `request` is what the steps after these filters want.
pub(super) fn apply_filters(
    batches: Batches,
    filters: &[Filter],
    pool: &Pool,
    is_remote: bool,
    request: Request,
) -> Batches {
    let counts_undecided = request.warnings().is_heard();
    let mut conditions: Vec<Arc<Condition>> =
        filters.iter().map(|filter| Arc::clone(&filter.condition)).collect();
    conditions.sort_by_key(|condition| condition.cost());
    let for_summaries = conditions.clone();
    let mut batches: Batches = Box::new(batches.map(move |batch| {
        let mut batch = batch?;
        if !for_summaries.iter().all(|condition| condition.may_pass(&batch, counts_undecided)) {
            batch.games.clear();
        }
        Ok(batch)
    }));
    let names = conditions
        .iter()
        .find_map(|it| if let Condition::Player(_, names) = &**it { Some(names) } else { None });
    if let Some(names) = names {
        if is_remote {
            batches = prefetch_batches(batches, ColumnSet::default().with_tags(&["White"]));
        }
        batches = names::skip_blocks_without(batches, Arc::clone(names), pool);
    }
    // On a server each condition is a stage of its own, which waits for its own columns.
    let stages: Vec<_> = conditions.chunks(if is_remote { 1 } else { usize::MAX }).collect();
    for (number, &stage) in stages.iter().enumerate() {
        if is_remote {
            batches = prefetch_batches(batches, stage[0].columns());
        }
        let is_last = number + 1 == stages.len();
        batches = apply_conditions(batches, stage.to_vec(), is_last, request.clone(), pool);
    }
    // A pass that is cut short, as by a limit, has no exact counts and never gets here.
    let filters = filters.to_vec();
    Box::new(batches.chain(std::iter::from_fn(move || {
        filters.iter().for_each(|filter| request.left_out().warn(filter, request.warnings()));
        None
    })))
}

/// The undecided games are counted after the last conditions, or dropped at once if nobody listens.
fn apply_conditions(
    batches: Batches,
    conditions: Vec<Arc<Condition>>,
    is_last: bool,
    request: Request,
    pool: &Pool,
) -> Batches {
    Box::new(map_batches(pool, batches, move |batch| {
        let mut batch = batch?;
        for condition in &conditions {
            if batch.games.is_empty() {
                break;
            }
            let games = condition.apply(&mut batch)?;
            let undecided = Undecided { condition: Arc::clone(condition), games };
            match request.warnings().is_heard() {
                _ if undecided.games.is_empty() => {}
                true => batch.undecided.push(undecided),
                false => _ = batch.take_out(&[undecided]),
            }
        }
        if is_last {
            request.left_out().take_from(&mut batch, request.conditions())?;
        }
        Ok(batch)
    }))
}

/// Tells each batch which searches its games have passed, so that it can give their plies.
pub(super) fn note_searches(batches: Batches, filters: Vec<Filter>) -> Batches {
    Box::new(batches.map(move |batch| {
        let mut batch = batch?;
        let searches = filters.iter().map(|it| &it.condition).filter(|it| it.is_search());
        batch.searches.0.extend(searches.cloned());
        Ok(batch)
    }))
}

/// Conditions of this cost and above look at the main line.
const COST_OF_MOVES: u8 = 4;

impl Condition {
    /// The order in which conditions are applied, cheapest first. 0 reads no tags, 1 numbers or short
    /// tags, 2 any text tags, 3 openings or annotations, and the rest need the main line.
    fn cost(&self) -> u8 {
        match self {
            Condition::Result(_) | Condition::Variant(_) | Condition::Problems => 0,
            Condition::Id(_)
            | Condition::Elo(..)
            | Condition::AverageElo(_)
            | Condition::Date(_)
            | Condition::TimeControl(_)
            | Condition::Speed(_)
            | Condition::NoBots => 1,
            Condition::Player(..)
            | Condition::NotPlayer(_)
            | Condition::Event { .. }
            | Condition::Tag { .. } => 2,
            Condition::Eco(_) | Condition::Opening(_) | Condition::Has { .. } => 3,
            Condition::Plies(_) => COST_OF_MOVES,
            Condition::Search(Search::Line(_)) => COST_OF_MOVES + 1,
            Condition::Search(Search::Reaches(_)) => COST_OF_MOVES + 2,
            Condition::Search(Search::Played(_) | Search::Steps(_)) => COST_OF_MOVES + 3,
        }
    }

    pub(super) fn reads_tags(&self) -> bool {
        (1..COST_OF_MOVES).contains(&self.cost())
    }

    pub(super) fn reads_moves(&self) -> bool {
        self.cost() >= COST_OF_MOVES
    }

    /// The columns that `apply` reads.
    fn columns(&self) -> ColumnSet {
        let tags = |names| ColumnSet::default().with_tags(names);
        match self {
            Condition::Result(_)
            | Condition::Variant(_)
            | Condition::Problems
            | Condition::Plies(_) => ColumnSet::default(),
            Condition::Id(_) => tags(&["Site", "LichessId", "GameId"]),
            Condition::Player(..) | Condition::NotPlayer(_) => tags(&["White", "Black"]),
            Condition::Event { .. } => tags(&["Event"]),
            Condition::Elo(..) | Condition::AverageElo(_) => ColumnSet::default().with_ratings(),
            Condition::Date(_) => tags(&["UTCDate", "Date"]),
            Condition::TimeControl(_) | Condition::Speed(_) => tags(&["TimeControl", "Site"]),
            Condition::Tag { name, .. } => ColumnSet::default().with_tags(&[name]),
            Condition::NoBots => tags(&["WhiteTitle", "BlackTitle", "WhiteType", "BlackType"]),
            Condition::Eco(_) | Condition::Opening(_) => tags(&["ECO", "Opening", "Variation"]),
            &Condition::Has { clocks, evals } => Need { clocks, evals, ..Need::default() }.into(),
            Condition::Search(search) => search.columns(),
        }
    }

    /// Whether it looks at positions or moves, and so matches at some plies.
    pub(super) fn is_search(&self) -> bool {
        matches!(self, Condition::Search(_))
    }

    /// Whether a game of the batch may pass, to judge by the block's summary alone. With
    /// `counts_undecided`, a game that lacks the ratings is wanted too, so that it can be counted.
    fn may_pass(&self, batch: &Batch, counts_undecided: bool) -> bool {
        let info = batch.info();
        let summary = &info.summary;
        let overlaps =
            |range: &ValueRange, least, most| *range.start() <= most && least <= *range.end();
        let uncapped = |most: u16| if most == u16::MAX { u32::MAX } else { most.into() };
        let has_ratings =
            |range| overlaps(range, summary.ratings.0.into(), uncapped(summary.ratings.1));
        let may_lack_ratings = |wanted: u8| counts_undecided && summary.fewest_ratings < wanted;
        match self {
            Condition::Variant(variants) => {
                variants.iter().any(|it| summary.has_variant(it.unwrap_or_default()))
            }
            Condition::Problems => info.problems > 0,
            Condition::Elo(..) | Condition::AverageElo(_) | Condition::Date(_)
                if !batch.archive.summaries_cover_tags() =>
            {
                true
            }
            // A known rating outside the range decides a game, whatever the other rating is.
            Condition::Elo(sides, range) => {
                has_ratings(range)
                    || may_lack_ratings(if sides.white && sides.black { 1 } else { 2 })
            }
            Condition::AverageElo(ranges) => ranges.iter().any(has_ratings) || may_lack_ratings(2),
            Condition::Date(range) => {
                !summary.are_all_dated || overlaps(range, summary.dates.0, summary.dates.1)
            }
            Condition::Has { clocks, evals } => {
                (summary.has_clocks || !clocks) && (summary.has_evals || !evals)
            }
            // A problem game may be longer than is known, and has to be counted.
            Condition::Plies(range) => {
                info.problems > 0 || overlaps(range, 0, uncapped(summary.longest))
            }
            _ => true,
        }
    }
}
