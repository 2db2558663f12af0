//! Filters on the players' ratings.

use super::condition::{Condition, Cost, Filter, ListedBlock, Verdict};
use super::players::{BOTH, Sides};
use super::range::{self, ValueRange};
use crate::archive::ColumnSet;
use crate::batch::Batch;
use p16_chess::error::Result;

/// The ratings of these sides are known and in the range.
#[derive(Debug)]
pub struct Rating(pub Sides, pub ValueRange);

pub(super) fn read(text: &str, sides: Sides) -> Result<Filter, String> {
    Ok(Filter::of(Rating(sides, range::numbers(text)?)))
}

impl Condition for Rating {
    fn needs(&self) -> (Cost, ColumnSet) {
        (Cost::ShortTags, ColumnSet::default().with_ratings())
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        let Rating(sides, range) = self;
        let verdict = |ratings: [Option<u32>; 2]| {
            let is_within = |side: usize| {
                if sides[side] { ratings[side].map(|it| range.contains(&it)) } else { Some(true) }
            };
            match [0, 1].map(is_within) {
                [Some(false), _] | [_, Some(false)] => Some(false),
                [white, black] => white.and(black),
            }
        };
        Ok(batch.ratings()?.into_iter().map(verdict).collect())
    }

    fn lacked(&self) -> String {
        "rating for a player".into()
    }

    fn may_pass(&self, block: ListedBlock<'_>) -> bool {
        // A known rating outside the range decides a game, whatever the other rating is.
        may_have(block, &self.1, if self.0 == BOTH { 1 } else { 2 })
    }
}

/// The rating of at least one side is in the range.
#[derive(Debug)]
pub struct EitherRating(pub ValueRange);

impl Condition for EitherRating {
    fn needs(&self) -> (Cost, ColumnSet) {
        (Cost::ShortTags, ColumnSet::default().with_ratings())
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        let passes =
            |ratings: [Option<u32>; 2]| ratings.iter().flatten().any(|it| self.0.contains(it));
        Ok(batch.ratings()?.into_iter().map(|ratings| Some(passes(ratings))).collect())
    }

    fn may_pass(&self, block: ListedBlock<'_>) -> bool {
        may_have(block, &self.0, 0)
    }
}

/// The mean of both ratings, rounded down, is in any of the ranges.
#[derive(Debug)]
pub struct MeanRating(pub Vec<ValueRange>);

pub(super) fn read_mean(text: &str) -> Result<Filter, String> {
    Ok(Filter::of(MeanRating(vec![range::numbers(text)?])))
}

impl Condition for MeanRating {
    fn needs(&self) -> (Cost, ColumnSet) {
        (Cost::ShortTags, ColumnSet::default().with_ratings())
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        let verdict = |[white, black]: [Option<u32>; 2]| {
            let mean = white?.midpoint(black?);
            Some(self.0.iter().any(|range| range.contains(&mean)))
        };
        Ok(batch.ratings()?.into_iter().map(verdict).collect())
    }

    fn lacked(&self) -> String {
        "rating for a player".into()
    }

    fn may_pass(&self, block: ListedBlock<'_>) -> bool {
        self.0.iter().any(|range| may_have(block, range, 2))
    }
}

/// Whether a block may have a rating in the range, or a game to be counted as left out because it
/// has fewer than `needed` ratings.
fn may_have(block: ListedBlock<'_>, range: &ValueRange, needed: u8) -> bool {
    let (least, most) = block.info.summary.ratings;
    !block.covers_tags
        || range::overlaps(range, least.into(), range::uncapped(most))
        || block.counts_left_out && block.info.summary.fewest_ratings < needed
}
