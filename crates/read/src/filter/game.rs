//! Filters on what every game has, whatever its tags: a result, rules and a length.

use super::condition::{Condition, Cost, Filter, ListedBlock, Verdict, list};
use super::range::{self, ValueRange};
use crate::archive::ColumnSet;
use crate::batch::Batch;
use p16_chess::error::Result;
use p16_chess::game::ParsedGame;
use p16_chess::rules::Variant;
use p16_chess::word::Outcome;
use p16_codec::Need;

/// The game has one of these results.
#[derive(Debug)]
pub struct Results(pub Vec<Outcome>);

pub(super) fn read_results(text: &str) -> Result<Filter, String> {
    let read = |text: &str| match &*text.to_lowercase() {
        "white" => Some(Outcome::WhiteWon),
        "black" => Some(Outcome::BlackWon),
        "draw" | "1/2" | "½-½" => Some(Outcome::Draw),
        text => Outcome::ALL.into_iter().find(|outcome| outcome.as_str() == text),
    };
    Ok(Filter::of(Results(list(text, "a result: 1-0, 0-1, 1/2-1/2 or *", read)?)))
}

impl Condition for Results {
    fn needs(&self) -> (Cost, ColumnSet) {
        (Cost::NoTags, ColumnSet::default())
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        batch.map(|block, game| Ok(Some(self.0.contains(&block.outcome(game)))))
    }
}

/// The game is of one of these variants. `None` is standard chess from a position of its own.
#[derive(Debug)]
pub struct Variants(pub Vec<Option<Variant>>);

pub(super) fn read_variants(text: &str) -> Result<Filter, String> {
    let read = |text: &str| match &*text.to_lowercase().replace([' ', '-', '_'], "") {
        "fromposition" => Some(None),
        "unknown" => Some(Some(Variant::Unknown)),
        "" => None,
        _ => {
            Some(Variant::from_name(text.as_bytes())).filter(|&it| it != Variant::Unknown).map(Some)
        }
    };
    let expected =
        format!("a variant: From Position, {}", Variant::ALL.map(Variant::name).join(", "));
    Ok(Filter::of(Variants(list(text, &expected, read)?)))
}

impl Variants {
    pub fn has(&self, variant: Variant, is_from_position: bool) -> bool {
        self.0.iter().any(|it| it.map_or(is_from_position, |it| it == variant))
    }
}

impl Condition for Variants {
    fn needs(&self) -> (Cost, ColumnSet) {
        (Cost::NoTags, ColumnSet::default())
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        batch.map(|block, game| {
            let start = block.start(game);
            Ok(Some(
                self.has(start.variant, start.variant == Variant::Standard && !start.is_usual()),
            ))
        })
    }

    fn may_pass(&self, block: ListedBlock<'_>) -> bool {
        self.0.iter().any(|it| block.info.summary.has_variant(it.unwrap_or_default()))
    }
}

/// The main line cannot be replayed to its end.
#[derive(Debug)]
pub struct HasProblem;

impl Condition for HasProblem {
    fn needs(&self) -> (Cost, ColumnSet) {
        (Cost::NoTags, ColumnSet::default())
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        let mut parsed = ParsedGame::default();
        batch.map(|block, game| {
            block.fill(game, Need::default(), &mut parsed).map(|()| Some(parsed.problem.is_some()))
        })
    }

    fn may_pass(&self, block: ListedBlock<'_>) -> bool {
        block.info.problems > 0
    }
}

/// The length of the main line is in a range.
#[derive(Debug)]
pub struct Plies(pub ValueRange);

pub(super) fn read_plies(text: &str) -> Result<Filter, String> {
    Ok(Filter::of(Plies(range::numbers(text)?)))
}

impl Condition for Plies {
    fn needs(&self) -> (Cost, ColumnSet) {
        (Cost::Length, ColumnSet::default())
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        batch.map(|block, game| Ok(Some(self.0.contains(&(block.plies(game) as u32)))))
    }

    fn may_pass(&self, block: ListedBlock<'_>) -> bool {
        // A problem game may be longer than is known, and has to be counted.
        block.info.problems > 0
            || range::overlaps(&self.0, 0, range::uncapped(block.info.summary.longest))
    }
}
