//! Applies filters to batches with the least work: first the summaries in the block table, then
//! the names of players, then a column at a time from the cheapest, and the moves last.

use std::sync::Arc;

use super::batch::{Batches, map_batches, prefetch_batches};
use super::filter::{Condition, is_wanted_variant};
use super::matches::{Search, SearchBuffers};
use super::range::{self, ValueRange};
use super::{Batch, Filter, Game, names};
use crate::archive::{ColumnSet, facts};
use crate::codec::Need;
use crate::error::Result;
use crate::game::TagSection;
use crate::game::facts::last_day;
use crate::rules::Variant;
use crate::threads::Pool;

/// With `is_remote`, a server is asked for each condition's columns ahead of its test.
pub(super) fn apply_filters(
    batches: Batches,
    filters: &[Filter],
    pool: &Pool,
    is_remote: bool,
) -> Batches {
    let mut conditions: Vec<Arc<Condition>> =
        filters.iter().map(|filter| Arc::clone(&filter.condition)).collect();
    conditions.sort_by_key(|condition| condition.cost());
    let for_summaries = conditions.clone();
    let mut batches: Batches = Box::new(batches.map(move |batch| {
        let mut batch = batch?;
        if !for_summaries.iter().all(|condition| condition.may_pass(&batch)) {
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
    if !is_remote {
        return apply_conditions(batches, conditions, pool);
    }
    conditions.into_iter().fold(batches, |batches, condition| {
        apply_conditions(prefetch_batches(batches, condition.columns()), vec![condition], pool)
    })
}

fn apply_conditions(batches: Batches, conditions: Vec<Arc<Condition>>, pool: &Pool) -> Batches {
    Box::new(map_batches(pool, batches, move |batch| {
        let mut batch = batch?;
        for condition in &conditions {
            if !batch.games.is_empty() {
                condition.apply(&mut batch)?;
            }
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
            Condition::NoBots => tags(&["WhiteTitle", "BlackTitle"]),
            Condition::Eco(_) | Condition::Opening(_) => tags(&["ECO", "Opening", "Variation"]),
            &Condition::Has { clocks, evals } => Need { clocks, evals, ..Need::default() }.into(),
            Condition::Search(search) => search.columns(),
        }
    }

    /// Whether it looks at positions or moves, and so matches at some plies.
    pub(super) fn is_search(&self) -> bool {
        matches!(self, Condition::Search(_))
    }

    /// Whether a game of the batch may pass, to judge by the block's summary alone.
    fn may_pass(&self, batch: &Batch) -> bool {
        let info = batch.info();
        let summary = &info.summary;
        let overlaps =
            |range: &ValueRange, least, most| *range.start() <= most && least <= *range.end();
        let uncapped = |most: u16| if most == u16::MAX { u32::MAX } else { most.into() };
        let has_ratings =
            |range| overlaps(range, summary.ratings.0.into(), uncapped(summary.ratings.1));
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
            Condition::Elo(_, range) => has_ratings(range),
            Condition::AverageElo(ranges) => ranges.iter().any(has_ratings),
            Condition::Date(range) => overlaps(range, summary.dates.0, summary.dates.1),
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

    /// Removes the games that fail.
    fn apply(&self, batch: &mut Batch) -> Result<()> {
        if self.reads_moves() {
            batch.start_on_moves()?;
        }
        match self {
            Condition::Result(outcomes) => {
                batch.retain(|block, game| Ok(outcomes.contains(&block.outcome(game))))
            }
            Condition::Variant(variants) => batch.retain(|block, game| {
                let start = block.start(game);
                let is_from_position = start.variant == Variant::Standard && !start.is_usual();
                Ok(is_wanted_variant(variants, start.variant, is_from_position))
            }),
            Condition::Problems => {
                retain_by_game(batch, Need::default(), |game| game.problem().is_some())
            }
            Condition::Id(wanted) => batch.retain_by(facts::lichess_ids, |ids| {
                ids.iter().flatten().any(|id| wanted.contains(id))
            }),
            Condition::Player(sides, names) => batch.retain_by(
                |block, games| facts::players(block, games, |it| names.contains(it).then_some(())),
                |[white, black]| sides.white && white.is_some() || sides.black && black.is_some(),
            ),
            Condition::NotPlayer(names) => batch.retain_by(
                |block, games| facts::players(block, games, |it| names.contains(it).then_some(())),
                |players| players == [None; 2],
            ),
            Condition::Event { part, is_in } => {
                retain_by_text(batch, b"Event", *is_in, |it| contains(it, part))
            }
            Condition::Elo(sides, range) => {
                let is_within = |rating: Option<u32>| rating.is_some_and(|it| range.contains(&it));
                let passes = |[white, black]: [Option<u32>; 2]| {
                    (!sides.white || is_within(white)) && (!sides.black || is_within(black))
                };
                batch.ratings().map(|ratings| batch.keep(ratings.into_iter().map(passes)))
            }
            Condition::AverageElo(ranges) => {
                let passes = |[white, black]: [Option<u32>; 2]| {
                    let mean = white.zip(black).map(|(white, black)| white.midpoint(black));
                    mean.is_some_and(|mean| ranges.iter().any(|range| range.contains(&mean)))
                };
                batch.ratings().map(|ratings| batch.keep(ratings.into_iter().map(passes)))
            }
            Condition::Date(range) => batch.retain_by(facts::dates, |date| {
                date.is_some_and(|it| range.contains(&it) && range.contains(&last_day(it)))
            }),
            Condition::TimeControl(wanted) => batch.retain_by(
                |block, games| {
                    facts::time_controls(block, games, |it| {
                        wanted.iter().any(|one| it.matches(one))
                    })
                },
                |is_wanted| is_wanted == Some(true),
            ),
            Condition::Speed(wanted) => {
                let passes = |speed: Option<_>| speed.is_some_and(|speed| wanted.contains(&speed));
                batch.speeds().map(|speeds| batch.keep(speeds.into_iter().map(passes)))
            }
            Condition::Tag { name, value, is_equal } => {
                retain_by_tag(batch, name, value, *is_equal)
            }
            Condition::NoBots => [b"WhiteTitle", b"BlackTitle"]
                .into_iter()
                .try_for_each(|name| retain_by_text(batch, name, false, |title| title == b"BOT")),
            Condition::Eco(range) => retain_by_text(batch, b"ECO", true, |code| {
                range::eco(code).is_some_and(|code| range.contains(&code))
            }),
            Condition::Opening(part) => batch.retain_by(
                |block, games| {
                    let mut in_tag = |name| {
                        facts::texts(block, games, name, |it| contains(it, part).then_some(()))
                    };
                    let both = in_tag(b"Opening")?.into_iter().zip(in_tag(b"Variation")?);
                    Ok(both.map(|(opening, variation)| opening.or(variation)).collect())
                },
                |found| found.is_some(),
            ),
            &Condition::Has { clocks, evals } => {
                retain_by_game(batch, Need { clocks, evals, ..Need::default() }, |game| {
                    (!clocks || game.parsed.clocks.iter().any(|clock| clock.millis().is_some()))
                        && (!evals || game.parsed.evals.iter().any(|eval| eval.get().is_some()))
                })
            }
            Condition::Plies(range) => {
                batch.retain(|block, game| Ok(range.contains(&(block.plies(game) as u32))))
            }
            Condition::Search(search) => {
                let mut buffers = SearchBuffers::default();
                batch.retain(|block, game| search.find(block, game, &mut buffers))
            }
        }
    }
}

/// Whether a tag's value contains a text that is in lower case.
fn contains(value: &[u8], part: &str) -> bool {
    TagSection::unescape(value).to_lowercase().contains(part)
}

/// Keeps the games that pass a test, which sees the needed parts of each.
fn retain_by_game(batch: &mut Batch, need: Need<'_>, test: impl Fn(&Game) -> bool) -> Result<()> {
    let mut game = Game::blank();
    batch.retain(|block, index| block.fill(index, need, &mut game.parsed).map(|()| test(&game)))
}

/// Keeps the games that have a tag whose text passes. If `wanted` is false, keeps the other games instead.
fn retain_by_text(
    batch: &mut Batch,
    name: &[u8],
    wanted: bool,
    test: impl Fn(&[u8]) -> bool,
) -> Result<()> {
    batch.retain_by(
        |block, games| facts::texts(block, games, name, |text| test(text).then_some(())),
        |passes| passes.is_some() == wanted,
    )
}

/// Keeps the games whose tag has a value. If `is_equal` is false, keeps the other games instead.
fn retain_by_tag(batch: &mut Batch, name: &str, value: &str, is_equal: bool) -> Result<()> {
    if batch.read(|block, _| facts::is_stored_as_text(block, name.as_bytes()))? {
        return retain_by_text(batch, name.as_bytes(), is_equal, |it| {
            TagSection::unescape(it) == value
        });
    }
    let spellings = batch.read(|block, _| facts::spellings(block, &[name.as_bytes()]))?;
    let tags: Vec<&[u8]> = spellings.iter().map(Vec::as_slice).collect();
    retain_by_game(batch, Need { tags: &tags, ..Need::default() }, |game| {
        game.tag(name).is_some_and(|found| found == value) == is_equal
    })
}
