//! The conditions that only a host can ask for, since no flag of the command stands for them.

use std::ops::RangeInclusive;

use super::intervals::Intervals;
use crate::archive::{ColumnSet, facts};
use crate::batch::Batch;
use crate::filter::players::Sides;
use crate::filter::{Condition, Cost, Verdict};
use p16_chess::error::Result;
use p16_chess::game::TagSection;

/// The name of any of these sides, exactly as it is written, is one of the values.
#[derive(Debug)]
pub struct NameBetween(pub Sides, pub Intervals);

impl Condition for NameBetween {
    fn needs(&self) -> (Cost, ColumnSet) {
        (Cost::TextTags, ColumnSet::tags(&["White", "Black"]))
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        let is_wanted = |name: &[u8]| self.1.has_text(&TagSection::unescape(name)).then_some(());
        let wanted = batch.read(|block, games| facts::players(block, games, is_wanted))?;
        let passes =
            |sides: [Option<()>; 2]| (0..2).any(|side| self.0[side] && sides[side].is_some());
        Ok(wanted.into_iter().map(|sides| Some(passes(sides))).collect())
    }
}

/// The name of the game's archive is one of the values. No block is opened to test it.
#[derive(Debug)]
pub struct ArchiveName(pub Intervals);

impl Condition for ArchiveName {
    fn needs(&self) -> (Cost, ColumnSet) {
        (Cost::NoTags, ColumnSet::default())
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        // The games of a sorted block come from any archive.
        let may_pass = batch.origins.is_some() || self.0.has_text(batch.archive.name());
        Ok(vec![Some(may_pass); batch.games.len()])
    }
}

/// The game's number is in the range. No block is opened to test it.
#[derive(Debug)]
pub struct GameNumbers(pub RangeInclusive<i64>);

impl Condition for GameNumbers {
    fn needs(&self) -> (Cost, ColumnSet) {
        (Cost::NoTags, ColumnSet::default())
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        let passes = |at| Some(self.0.contains(&(batch.number(at).one_based() as i64)));
        Ok((0..batch.games.len()).map(passes).collect())
    }
}
