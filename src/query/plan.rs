//! Puts batches through filters with the least work: the index first, then the names of
//! players, then a column at a time from the cheapest, and the moves last.

use std::sync::Arc;

use super::batch::Value;
use super::filter::{Sides, Test};
use super::range::{self, Span};
use super::search::Trail;
use super::source::Batches;
use super::{Batch, Filter, Game, names};
use crate::archive::BlockInfo;
use crate::codec::Need;
use crate::codec::tags::{Kind, id_number};
use crate::error::Result;
use crate::game::TagSection;
use crate::game::facts::{self, TimeControl};
use crate::rules::Variant;
use crate::threads::Pool;

pub(super) fn sift(batches: Batches, filters: &[Filter], pool: &Pool) -> Batches {
    let mut tests: Vec<Arc<Test>> = filters.iter().map(|filter| Arc::clone(&filter.0)).collect();
    tests.sort_by_key(|test| test.cost());
    let by_index = tests.clone();
    let mut batches: Batches = Box::new(batches.map(move |batch| {
        let mut batch = batch?;
        if !by_index.iter().all(|test| test.may_pass(batch.info())) {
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
    fn may_pass(&self, info: &BlockInfo) -> bool {
        let summary = &info.summary;
        let meets = |span: &Span, least, most| *span.start() <= most && least <= *span.end();
        let uncapped = |most: u16| if most == u16::MAX { u32::MAX } else { most.into() };
        match self {
            Test::Variant(variants) => {
                variants.iter().any(|it| summary.variants >> it.unwrap_or_default() as u8 & 1 != 0)
            }
            Test::Problems => info.problems > 0,
            Test::Elo(_, span) => {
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
            Test::Id(ids) => by_id(batch, ids),
            Test::Player(sides, names) => {
                let is_named = |name: Value<'_>| names.contains(name.text()?).then_some(());
                let [white, black] = batch.tags([b"White", b"Black"], is_named)?;
                let either = |(white, black): (Option<()>, Option<()>)| {
                    sides[0] & white.is_some() | sides[1] & black.is_some()
                };
                batch.keep(white.into_iter().zip(black).map(either));
                Ok(())
            }
            Test::Elo(sides, span) => by_rating(batch, *sides, span),
            Test::Date(span) => {
                let within =
                    |date: u32| span.contains(&date) && span.contains(&range::last_day(date));
                batch
                    .dates()
                    .map(|dates| batch.keep(dates.into_iter().map(|it| it.is_some_and(within))))
            }
            Test::TimeControl(controls) => by_text(batch, b"TimeControl", true, |text| {
                let control = TimeControl::read(text);
                (control.is_some() || text == b"-") && controls.contains(&control)
            }),
            Test::Speed(speeds) => by_text(batch, b"TimeControl", true, |text| {
                facts::speed(text).is_some_and(|speed| speeds.contains(&speed))
            }),
            Test::Tag { name, value, is_equal } => match Kind::of(name.as_bytes()) {
                Kind::Text | Kind::Player => by_text(batch, name.as_bytes(), *is_equal, |text| {
                    TagSection::unescape(text) == *value
                }),
                _ => by_game(batch, Need { tags: &[name.as_bytes()], ..Need::default() }, |game| {
                    game.tag(name).is_some_and(|found| found == *value) == *is_equal
                }),
            },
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
    let [passes] = batch.tags([name], |value| test(value.text()?).then_some(()))?;
    batch.keep(passes.into_iter().map(|passes| passes.is_some() == wanted));
    Ok(())
}

fn by_rating(batch: &mut Batch, sides: Sides, span: &Span) -> Result<()> {
    for (name, _) in [b"WhiteElo", b"BlackElo"].into_iter().zip(sides).filter(|side| side.1) {
        let [ratings] = batch.ratings([name])?;
        batch.keep(ratings.into_iter().map(|it| it.is_some_and(|rating| span.contains(&rating))));
    }
    Ok(())
}

fn by_id(batch: &mut Batch, ids: &[[u8; 8]]) -> Result<()> {
    let numbers: Vec<u64> = ids.iter().copied().filter_map(id_number).collect();
    let [sites] = batch.tags([b"Site"], |value| match value {
        Value::Number(number) => Some(numbers.contains(&number)),
        Value::Text(address) => Some(ids.contains(&facts::lichess_id(address)?)),
    })?;
    // As numbers, these only repeat the Site tag.
    let [old, new] = batch
        .tags([b"LichessId", b"GameId"], |value| Some(ids.contains(value.text()?.as_array()?)))?;
    batch.keep((0..sites.len()).map(|at| [sites[at], old[at], new[at]].contains(&Some(true))));
    Ok(())
}
