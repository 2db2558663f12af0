//! The filter on the day of a game.

use super::condition::{Condition, Cost, Filter, ListedBlock, Verdict};
use super::range::{self, ValueRange};
use crate::archive::ColumnSet;
use crate::batch::Batch;
use p16_chess::error::Result;
use p16_chess::game::facts::last_day;

/// The game was played on a day of the range. Days are written as the number `yyyymmdd`.
#[derive(Debug)]
pub struct Dates(pub ValueRange);

pub(super) fn read(text: &str) -> Result<Filter, String> {
    Ok(Filter::of(Dates(range::dates(text)?)))
}

impl Condition for Dates {
    fn needs(&self) -> (Cost, ColumnSet) {
        (Cost::ShortTags, ColumnSet::tags(&["UTCDate", "Date"]))
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        // A date that is known in part may lie partly in the range.
        let verdict = |date: Option<u32>| {
            let (first, last) = (date?, last_day(date?));
            let is_within = self.0.contains(&first) && self.0.contains(&last);
            (is_within || !range::overlaps(&self.0, first, last)).then_some(is_within)
        };
        let (dates, mut verdicts) = (batch.dates()?, Vec::new());
        for same in dates.chunk_by(|a, b| a == b) {
            verdicts.resize(verdicts.len() + same.len(), verdict(same[0]));
        }
        Ok(verdicts)
    }

    fn lacked(&self) -> String {
        "date, or none that is exact enough".into()
    }

    fn may_pass(&self, block: ListedBlock<'_>) -> bool {
        let (first, last) = block.info.summary.dates;
        !block.covers_tags
            || !block.info.summary.are_all_dated
            || range::overlaps(&self.0, first, last)
    }
}
