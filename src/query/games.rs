//! The games of a selection, one by one.

use super::batch::Batches;
use super::lookup::Request;
use super::{Batch, Game, Selection};
use crate::runner::Runner;
use crate::threads::Pool;
use p16_chess::error::Result;
use p16_codec::Need;

/// An iterator over the games of a [`Selection`].
pub struct Games {
    batches: Batches,
    /// The current batch, and how many of its games were returned.
    current: Option<(Batch, usize)>,
}

impl Selection {
    /// The games, found and read on the calling thread.
    pub fn games(&self) -> Games {
        let batches = self.reading(Need::ALL).batches(&Pool::CALLER, Request::default());
        Games { batches, current: None }
    }
}

impl Runner<'_> {
    /// The games of a selection, found on the job's threads. It reports no progress.
    pub fn games(&self, games: &Selection) -> Result<Games> {
        let pool = self.pool_for(games)?;
        let batches = games.reading(Need::ALL).batches(&pool, self.request(games, &pool));
        Ok(Games { batches, current: None })
    }
}

impl Iterator for Games {
    type Item = Result<Game>;

    fn next(&mut self) -> Option<Result<Game>> {
        loop {
            if let Some((mut batch, at)) = self.current.take()
                && at < batch.games.len()
            {
                let game = batch.game(at);
                // An error covers the whole block, so the rest of the batch is dropped.
                self.current = game.is_ok().then_some((batch, at + 1));
                return Some(game);
            }
            match self.batches.next()? {
                Ok(batch) => self.current = Some((batch, 0)),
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
