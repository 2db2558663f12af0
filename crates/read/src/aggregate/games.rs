//! The games of a selection, one by one.

use crate::batch::Batch;
use crate::game::Game;
use crate::plan::{Pass, Query};
use crate::pool::Items;
use p16_chess::error::Result;
use p16_codec::Need;

/// An iterator over the games of a `Selection`.
pub struct Games {
    batches: Items<Batch>,
    /// The current batch, and how many of its games were returned.
    current: Option<(Batch, usize)>,
}

impl Games {
    #[doc(hidden)]
    pub fn new(pass: &Pass, query: &Query) -> Games {
        Games { batches: pass.batches(query, Need::ALL.into(), Ok), current: None }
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
