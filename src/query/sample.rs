//! A uniform sample. Each game draws a ticket from the seed and its place among the selected
//! games, and the lowest tickets win. A first pass finds them, and a second one hands them out.

use std::collections::BinaryHeap;

use twox_hash::XxHash3_128;

use super::Batch;
use super::source::Batches;
use crate::error::Result;

struct Draw {
    size: u64,
    seed: u64,
    games: u64,
    /// Ticket, serial of the block, and place.
    best: BinaryHeap<(u64, u64, usize)>,
}

/// The number at `place` in the stream of a seed.
pub(crate) fn ticket(seed: u64, place: u64) -> u64 {
    XxHash3_128::oneshot_with_seed(seed, &place.to_le_bytes()) as u64
}

impl Draw {
    /// Takes all games out of a batch.
    fn enter(&mut self, mut batch: Batch) -> Batch {
        for place in batch.places.drain(..) {
            let entry = (ticket(self.seed, self.games), batch.serial, place);
            self.games += 1;
            if (self.best.len() as u64) < self.size {
                self.best.push(entry);
            } else if let Some(mut worst) = self.best.peek_mut().filter(|worst| entry < **worst) {
                *worst = entry;
            }
        }
        batch
    }

    /// Puts the winners into the batches of a second pass.
    fn hand_out(&mut self, again: Batches) -> Batches {
        let mut winners = std::mem::take(&mut self.best).into_vec();
        winners.sort_unstable_by_key(|&(_, serial, place)| (serial, place));
        let mut winners = winners.into_iter().peekable();
        Box::new(again.map(move |batch: Result<Batch>| {
            let mut batch = batch?;
            batch.places.clear();
            while let Some((_, serial, place)) = winners.next_if(|it| it.1 <= batch.serial) {
                batch.places.extend((serial == batch.serial).then_some(place));
            }
            batch.searched_in_part = Some(0);
            Ok(batch)
        }))
    }
}

/// `again` goes through the same blocks as `batches`.
pub(super) fn draw(mut batches: Batches, again: Batches, size: u64, seed: u64) -> Batches {
    let (mut draw, mut again) =
        (Draw { size, seed, games: 0, best: BinaryHeap::new() }, Some(again));
    Box::new(std::iter::from_fn(move || match batches.next() {
        Some(batch) if again.is_some() => Some(batch.map(|batch| draw.enter(batch))),
        Some(batch) => Some(batch),
        None => {
            batches = draw.hand_out(again.take()?);
            batches.next()
        }
    }))
}
