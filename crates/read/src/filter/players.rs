//! Filters on who played.

use std::sync::Arc;

use super::condition::{Condition, Cost, Filter, Verdict};
use super::names::NameSet;
use crate::archive::{ColumnSet, facts};
use crate::batch::Batch;
use p16_chess::error::Result;

/// Whether a condition is about White, and whether it is about Black.
pub type Sides = [bool; 2];
pub const BOTH: Sides = [true, true];
pub const WHITE: Sides = [true, false];
pub const BLACK: Sides = [false, true];

/// A player on one of these sides has one of the names.
#[derive(Debug)]
pub struct HasPlayer(pub Sides, pub Arc<NameSet>);

pub(super) fn read(names: &str, sides: Sides) -> Result<Filter, String> {
    Ok(Filter::of(HasPlayer(sides, Arc::new(NameSet::new(names)))))
}

impl Condition for HasPlayer {
    fn needs(&self) -> (Cost, ColumnSet) {
        (Cost::TextTags, ColumnSet::tags(&["White", "Black"]))
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        let HasPlayer([for_white, for_black], names) = self;
        let is_named = |name: &[u8]| names.contains(name).then_some(());
        let named = batch.read(|block, games| facts::players(block, games, is_named))?;
        let passes = |[white, black]: [Option<()>; 2]| {
            Some(*for_white && white.is_some() || *for_black && black.is_some())
        };
        Ok(named.into_iter().map(passes).collect())
    }
}

/// Neither player has one of the names.
#[derive(Debug)]
pub struct LacksPlayer(pub HasPlayer);

pub(super) fn read_absent(names: &str) -> Result<Filter, String> {
    Ok(Filter::of(LacksPlayer(HasPlayer(BOTH, Arc::new(NameSet::new(names))))))
}

impl Condition for LacksPlayer {
    fn needs(&self) -> (Cost, ColumnSet) {
        (Cost::TextTags, ColumnSet::tags(&["White", "Black"]))
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        Ok(self.0.test(batch)?.into_iter().map(|has_name| has_name.map(|it| !it)).collect())
    }
}

/// Neither player is marked as a program.
#[derive(Debug)]
pub struct NoBots;

impl Condition for NoBots {
    fn needs(&self) -> (Cost, ColumnSet) {
        (Cost::ShortTags, ColumnSet::tags(&["WhiteTitle", "BlackTitle", "WhiteType", "BlackType"]))
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        let reads_names =
            !batch.info().summary.lacks_lichess_ai || !batch.archive.summaries_cover_tags();
        let have_bot =
            batch.read(|block, games| facts::have_computer(block, games, reads_names))?;
        Ok(have_bot.into_iter().map(|has_bot| Some(!has_bot)).collect())
    }
}
