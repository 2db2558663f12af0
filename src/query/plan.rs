//! Puts batches through filters with the least work: the index first, then the names of
//! players, then a column at a time from the cheapest, and the moves last.

use std::sync::Arc;

use super::filter::Test;
use super::range::{self, Span};
use super::search::Trail;
use super::source::Batches;
use super::{Batch, Filter, Game, names};
use crate::archive::facts;
use crate::codec::Need;
use crate::error::Result;
use crate::game::TagSection;
use crate::rules::Variant;
use crate::threads::Pool;

pub(super) fn sift(batches: Batches, filters: &[Filter], pool: &Pool) -> Batches {
    let mut tests: Vec<Arc<Test>> = filters.iter().map(|filter| Arc::clone(&filter.0)).collect();
    tests.sort_by_key(|test| test.cost());
    let by_index = tests.clone();
    let mut batches: Batches = Box::new(batches.map(move |batch| {
        let mut batch = batch?;
        if !by_index.iter().all(|test| test.may_pass(&batch)) {
            batch.places.clear();
        }
        Ok(batch)
    }));
    let names = tests
        .iter()
        .find_map(|test| if let Test::Player(_, names) = &**test { Some(names) } else { None });
    if let Some(names) = names {
        batches = names::skip_strangers(batches, Arc::clone(names), pool);
    }
    Box::new(pool.map(batches, move |batch| {
        let mut batch = batch?;
        for test in &tests {
            if !batch.places.is_empty() {
                test.apply(&mut batch)?;
            }
        }
        Ok(batch)
    }))
}

/// Tests of this cost and above look at the main line.
const COST_OF_MOVES: u8 = 4;

impl Test {
    fn cost(&self) -> u8 {
        match self {
            Test::Result(_) | Test::Variant(_) | Test::Problems => 0,
            Test::Id(_)
            | Test::Elo(..)
            | Test::AverageElo(_)
            | Test::Date(_)
            | Test::TimeControl(_)
            | Test::Speed(_)
            | Test::NoBots => 1,
            Test::Player(..) | Test::Tag { .. } => 2,
            Test::Eco(_) | Test::Opening(_) | Test::Has { .. } => 3,
            Test::Plies(_) => COST_OF_MOVES,
            Test::Line(_) => COST_OF_MOVES + 1,
            Test::Reaches(_) => COST_OF_MOVES + 2,
        }
    }

    /// Whether the index leaves it open that a game of a block passes.
    fn may_pass(&self, batch: &Batch) -> bool {
        let info = batch.info();
        let summary = &info.summary;
        let meets = |span: &Span, least, most| *span.start() <= most && least <= *span.end();
        let uncapped = |most: u16| if most == u16::MAX { u32::MAX } else { most.into() };
        match self {
            Test::Variant(variants) => {
                variants.iter().any(|it| summary.variants >> it.unwrap_or_default() as u8 & 1 != 0)
            }
            Test::Problems => info.problems > 0,
            Test::Elo(..) | Test::AverageElo(_) | Test::Date(_)
                if !batch.archive.summaries_cover_tags() =>
            {
                true
            }
            Test::Elo(_, span) | Test::AverageElo(span) => {
                meets(span, summary.ratings.0.into(), uncapped(summary.ratings.1))
            }
            Test::Date(span) => meets(span, summary.dates.0, summary.dates.1),
            Test::Has { clocks, evals } => {
                summary.has_clocks >= *clocks && summary.has_evals >= *evals
            }
            // A problem game may be longer than is known, and has to be counted.
            Test::Plies(span) => info.problems > 0 || meets(span, 0, uncapped(summary.longest)),
            _ => true,
        }
    }

    fn apply(&self, batch: &mut Batch) -> Result<()> {
        if self.cost() >= COST_OF_MOVES {
            batch.count_problems()?;
        }
        match self {
            Test::Result(outcomes) => {
                batch.retain(|block, game| Ok(outcomes.contains(&block.outcome(game))))
            }
            Test::Variant(variants) => batch.retain(|block, game| {
                let start = block.start(game);
                let is_from_position = start.variant == Variant::Standard && !start.is_usual();
                Ok(variants.iter().any(|it| it.map_or(is_from_position, |it| it == start.variant)))
            }),
            Test::Problems => by_game(batch, Need::default(), |game| game.problem().is_some()),
            Test::Id(wanted) => batch.retain_by(facts::lichess_ids, |ids| {
                ids.iter().flatten().any(|id| wanted.contains(id))
            }),
            Test::Player(sides, names) => batch.retain_by(
                |block, games| facts::players(block, games, |it| names.contains(it).then_some(())),
                |[white, black]| sides[0] && white.is_some() || sides[1] && black.is_some(),
            ),
            Test::Elo(sides, span) => batch.retain_by(facts::ratings, |[white, black]| {
                let is_within = |rating: Option<u32>| rating.is_some_and(|it| span.contains(&it));
                (!sides[0] || is_within(white)) && (!sides[1] || is_within(black))
            }),
            Test::AverageElo(span) => batch.retain_by(facts::ratings, |[white, black]| {
                white.zip(black).is_some_and(|(white, black)| span.contains(&white.midpoint(black)))
            }),
            Test::Date(span) => batch.retain_by(facts::dates, |date| {
                date.is_some_and(|it| span.contains(&it) && span.contains(&range::last_day(it)))
            }),
            Test::TimeControl(wanted) => batch.retain_by(
                |block, games| {
                    facts::time_controls(block, games, |it| {
                        wanted.iter().any(|one| it.matches(one))
                    })
                },
                |is_wanted| is_wanted == Some(true),
            ),
            Test::Speed(wanted) => batch.retain_by(facts::speeds, |speed| {
                speed.is_some_and(|speed| wanted.contains(&speed))
            }),
            Test::Tag { name, value, is_equal } => by_tag(batch, name, value, *is_equal),
            Test::NoBots => [b"WhiteTitle", b"BlackTitle"]
                .into_iter()
                .try_for_each(|name| by_text(batch, name, false, |title| title == b"BOT")),
            Test::Eco(span) => by_text(batch, b"ECO", true, |code| {
                range::eco(code).is_some_and(|code| span.contains(&code))
            }),
            Test::Opening(part) => by_text(batch, b"Opening", true, |name| {
                TagSection::unescape(name).to_lowercase().contains(part)
            }),
            &Test::Has { clocks, evals } => {
                by_game(batch, Need { clocks, evals, ..Need::default() }, |game| {
                    (!clocks || game.parsed.clocks.iter().any(|clock| clock.millis().is_some()))
                        && (!evals || game.parsed.evals.iter().any(|eval| eval.get().is_some()))
                })
            }
            Test::Plies(span) => {
                batch.retain(|block, game| Ok(span.contains(&(block.plies(game) as u32))))
            }
            Test::Line(line) => batch.retain(|block, game| line.begins(block, game)),
            Test::Reaches(target) => {
                let mut trail = Trail::default();
                batch.retain(|block, game| target.is_reached(block, game, &mut trail))
            }
        }
    }
}

fn by_game(batch: &mut Batch, need: Need<'_>, test: impl Fn(&Game) -> bool) -> Result<()> {
    let mut game = Game::blank();
    batch.retain(|block, place| block.fill(place, need, &mut game.parsed).map(|()| test(&game)))
}

/// Keeps the games that have a tag whose text passes, or if that is not `wanted`, the others.
fn by_text(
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

/// Keeps the games whose tag has a value, or unless `is_equal`, the others.
fn by_tag(batch: &mut Batch, name: &str, value: &str, is_equal: bool) -> Result<()> {
    if batch.read(|block, _| facts::is_stored_as_text(block, name.as_bytes()))? {
        return by_text(batch, name.as_bytes(), is_equal, |it| TagSection::unescape(it) == value);
    }
    let spellings = batch.read(|block, _| facts::spellings(block, &[name.as_bytes()]))?;
    let tags: Vec<&[u8]> = spellings.iter().map(Vec::as_slice).collect();
    by_game(batch, Need { tags: &tags, ..Need::default() }, |game| {
        game.tag(name).is_some_and(|found| found == value) == is_equal
    })
}
