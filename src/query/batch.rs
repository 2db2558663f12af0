//! The selected games of one block. This is what passes from step to step of a query.

use super::Game;
use crate::archive::{Archive, BlockInfo};
use crate::codec::{Block, Fault, Need};
use crate::error::{Error, Result};

/// A batch goes on to the end of a query even when it has no games left, so that progress shows.
pub struct Batch {
    pub archive: Archive,
    /// The block's number in its archive.
    pub number: usize,
    /// The block's number among all that the query goes through.
    pub serial: u64,
    /// Counted from 0 in the block, in rising order.
    pub places: Vec<usize>,
    /// How many of its games were problem games when moves were first looked at.
    pub searched_in_part: Option<u64>,
    block: Option<Box<Block>>,
}

impl Batch {
    pub fn new(archive: Archive, number: usize, serial: u64, places: Vec<usize>) -> Batch {
        Batch { archive, number, serial, places, searched_in_part: None, block: None }
    }

    /// The same games, without the memory that their decoded columns take.
    #[cfg(feature = "parquet")]
    pub fn unopened(&self) -> Batch {
        Batch::new(self.archive.clone(), self.number, self.serial, self.places.clone())
    }

    /// Whether its archive is this one, or a clone of it.
    pub fn is_of(&self, archive: &Archive) -> bool {
        std::ptr::eq(self.archive.entries(), archive.entries())
    }

    pub fn info(&self) -> &BlockInfo {
        &self.archive.entries()[self.number].info
    }

    pub fn explain(&self, fault: Fault) -> Error {
        self.archive.explain(self.number, fault)
    }

    /// Runs `work` on the block and the places. The block is opened on first use.
    pub fn read<T>(
        &mut self,
        work: impl FnOnce(&mut Block, &mut Vec<usize>) -> Result<T, Fault>,
    ) -> Result<T> {
        let block = match &mut self.block {
            Some(block) => Ok(block),
            slot => self.archive.block(self.number).map(|block| slot.insert(Box::new(block))),
        };
        block.and_then(|block| work(block, &mut self.places)).map_err(|fault| self.explain(fault))
    }

    /// Fills in the needed parts of the game at `places[at]`. The others are left as they were.
    pub fn fill(&mut self, at: usize, need: Need<'_>, game: &mut Game) -> Result<()> {
        game.number = self.info().first_game + self.places[at] as u64 + 1;
        self.read(|block, places| block.fill(places[at], need, &mut game.parsed))
    }

    /// Passes on each game with the parts that are needed. The others are left from any game.
    pub fn each(
        &mut self,
        need: Need<'_>,
        mut each: impl FnMut(&Game) -> Result<()>,
    ) -> Result<()> {
        let mut game = Game::blank();
        for at in 0..self.places.len() {
            self.fill(at, need, &mut game)?;
            each(&game)?;
        }
        Ok(())
    }

    /// Keeps the games for which `verdicts`, one for each in order, are `true`.
    pub fn keep(&mut self, verdicts: impl IntoIterator<Item = bool>) {
        let mut verdicts = verdicts.into_iter();
        self.places.retain(|_| verdicts.next().expect("each game has a verdict"));
    }

    /// Keeps the games that pass a test, which is given the block and a game's place.
    pub(super) fn retain(
        &mut self,
        mut test: impl FnMut(&mut Block, usize) -> Result<bool, Fault>,
    ) -> Result<()> {
        self.read(|block, places| {
            let mut kept = 0;
            for at in 0..places.len() {
                places[kept] = places[at];
                kept += usize::from(test(block, places[at])?);
            }
            places.truncate(kept);
            Ok(())
        })
    }

    /// Notes the problem games, before their moves are first looked at.
    pub(super) fn count_problems(&mut self) -> Result<()> {
        if self.searched_in_part.is_none() && self.info().problems > 0 {
            let mut count = 0;
            self.each(Need::default(), |game| {
                count += u64::from(game.problem().is_some());
                Ok(())
            })?;
            self.searched_in_part = Some(count);
        }
        Ok(())
    }

    /// Keeps the games whose fact passes a test. `facts` gives a fact for each game, as the
    /// functions of `archive::facts` do.
    pub(super) fn retain_by<T>(
        &mut self,
        facts: impl FnOnce(&mut Block, &[usize]) -> Result<Vec<T>, Fault>,
        test: impl FnMut(T) -> bool,
    ) -> Result<()> {
        let facts = self.read(|block, places| facts(block, places))?;
        self.keep(facts.into_iter().map(test));
        Ok(())
    }
}
