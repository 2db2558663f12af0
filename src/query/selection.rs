//! Which games are wanted, and the one way of going through them: a block at a time, in order.

use std::ops::{Bound, Range, RangeBounds};

use super::Game;
use crate::archive::Archive;
use crate::column::{Block, Fault, Need};
use crate::error::{Error, ErrorKind, Result};
use crate::threads::Pool;

/// Some games of some archives, in order. Nothing is read until they are asked for.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Each with games counted from 0.
    runs: Vec<(Archive, Range<u64>)>,
}

impl Archive {
    /// The game with a number, from 1.
    pub fn game(&self, number: u64) -> Result<Game> {
        self.select(number..=number)?.games().next().ok_or_else(|| self.no_such_game(number))?
    }

    /// The games with these numbers, from 1. It fails if the range names one that is not there.
    pub fn select(&self, numbers: impl RangeBounds<u64>) -> Result<Selection> {
        let first = match numbers.start_bound() {
            Bound::Unbounded => None,
            Bound::Included(&first) => Some(first),
            Bound::Excluded(&before) => Some(before.saturating_add(1)),
        };
        let last = match numbers.end_bound() {
            Bound::Unbounded => self.len(),
            Bound::Included(&last) => last,
            Bound::Excluded(&after) => after.saturating_sub(1),
        };
        let missing = first
            .filter(|first| !(1..=self.len()).contains(first))
            .or((last > self.len()).then_some(last));
        match missing {
            Some(number) => Err(self.no_such_game(number)),
            None => Ok(Selection {
                runs: vec![(self.clone(), first.map_or(0, |first| first - 1)..last)],
            }),
        }
    }

    fn no_such_game(&self, number: u64) -> Error {
        let cause = match self.len() {
            0 => format!("there is no game {number}: the archive has no games"),
            games => format!("there is no game {number}: the archive has games 1 to {games}"),
        };
        Error::at(ErrorKind::NoSuchGame, self.name(), cause)
    }
}

impl FromIterator<Selection> for Selection {
    /// The games of each selection in turn.
    fn from_iter<I: IntoIterator<Item = Selection>>(selections: I) -> Selection {
        Selection { runs: selections.into_iter().flat_map(|selection| selection.runs).collect() }
    }
}

/// The selected games of one block.
pub(crate) struct Batch {
    pub archive: Archive,
    pub number: usize,
    block: Block,
    /// Counted from 0 in the block.
    places: Vec<usize>,
}

impl Batch {
    /// Passes on each game with the parts that are needed. The others are left from any game.
    pub fn each(
        &mut self,
        need: Need<'_>,
        mut each: impl FnMut(&Game) -> Result<()>,
    ) -> Result<()> {
        let mut game = Game::default();
        for at in 0..self.places.len() {
            self.fill(at, need, &mut game)?;
            each(&game)?;
        }
        Ok(())
    }

    fn fill(&mut self, at: usize, need: Need<'_>, game: &mut Game) -> Result<()> {
        game.number =
            self.archive.entries()[self.number].info.first_game + self.places[at] as u64 + 1;
        self.block.fill(self.places[at], need, &mut game.parts).map_err(|fault| self.explain(fault))
    }

    pub fn explain(&self, fault: Fault) -> Error {
        self.archive.explain(self.number, fault)
    }
}

impl Selection {
    /// The games, read on the calling thread.
    pub fn games(&self) -> Games {
        Games { batches: Box::new(self.map(&Pool::CALLER, Ok)), current: None }
    }

    pub(crate) fn archives(&self) -> impl Iterator<Item = &Archive> {
        self.runs.iter().map(|(archive, _)| archive)
    }

    /// Each block that has selected games, with their places in it.
    fn blocks(&self) -> impl Iterator<Item = (Archive, usize, Range<usize>)> + use<> {
        self.runs.clone().into_iter().filter(|(_, games)| !games.is_empty()).flat_map(
            |(archive, games)| {
                (archive.block_of(games.start)..=archive.block_of(games.end - 1)).map(
                    move |number| {
                        let held = archive.entries()[number].info.games();
                        let place =
                            |game: u64| (game.clamp(held.start, held.end) - held.start) as usize;
                        (archive.clone(), number, place(games.start)..place(games.end))
                    },
                )
            },
        )
    }

    /// How many results `map` gives.
    pub(crate) fn batches(&self) -> u64 {
        self.blocks().count() as u64
    }

    /// Runs `work` on each block's games, on the pool's threads.
    pub(crate) fn map<T, W>(
        &self,
        pool: &Pool,
        work: W,
    ) -> impl Iterator<Item = Result<T>> + use<T, W>
    where
        T: Send + 'static,
        W: Fn(Batch) -> Result<T> + Send + Sync + 'static,
    {
        pool.map(self.blocks(), move |(archive, number, places)| {
            let block = archive.block(number).map_err(|fault| archive.explain(number, fault))?;
            work(Batch { archive, number, block, places: places.collect() })
        })
    }
}

/// An iterator over the games of a [`Selection`].
pub struct Games {
    batches: Box<dyn Iterator<Item = Result<Batch>> + Send>,
    current: Option<(Batch, Range<usize>)>,
}

impl Iterator for Games {
    type Item = Result<Game>;

    fn next(&mut self) -> Option<Result<Game>> {
        loop {
            if let Some((batch, left)) = &mut self.current
                && let Some(at) = left.next()
            {
                let mut game = Game::default();
                return Some(batch.fill(at, Need::ALL, &mut game).map(|()| game));
            }
            match self.batches.next()? {
                Ok(batch) => {
                    self.current =
                        Some((batch.places.len(), batch)).map(|(len, batch)| (batch, 0..len))
                }
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

impl std::fmt::Debug for Games {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Games").finish_non_exhaustive()
    }
}
