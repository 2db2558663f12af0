//! A uniform sample. Each game gets a random key from the seed and its position among the
//! selected games. A first pass finds the games with the lowest keys, and a second one yields them.

use std::collections::BinaryHeap;

use twox_hash::XxHash3_128;

use crate::batch::Batch;
use crate::pool::Items;
use p16_chess::error::Result;

/// Ordered by its key first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    key: u64,
    /// `Batch::sequence` of its block.
    sequence: u64,
    /// Counted from 0 in the block.
    game: usize,
}

/// The games with the lowest keys so far.
struct Reservoir {
    size: u64,
    seed: u64,
    games_seen: u64,
    lowest: BinaryHeap<Candidate>,
}

/// The random number at a position in the stream of a seed.
pub fn random_key(seed: u64, position: u64) -> u64 {
    XxHash3_128::oneshot_with_seed(seed, &position.to_le_bytes()) as u64
}

impl Reservoir {
    /// Considers all games of a batch. The emptied batch goes on, so that progress shows.
    fn consider(&mut self, mut batch: Batch) -> Batch {
        for game in batch.games.drain(..) {
            let key = random_key(self.seed, self.games_seen);
            let candidate = Candidate { key, sequence: batch.sequence, game };
            self.games_seen += 1;
            if (self.lowest.len() as u64) < self.size {
                self.lowest.push(candidate);
            } else if let Some(mut highest) = self.lowest.peek_mut().filter(|it| candidate < **it) {
                *highest = candidate;
            }
        }
        batch
    }

    /// Puts the chosen games into the batches of the second pass.
    fn select_in(&mut self, second_pass: Items<Batch>) -> Items<Batch> {
        let mut chosen = std::mem::take(&mut self.lowest).into_vec();
        chosen.sort_unstable_by_key(|it| (it.sequence, it.game));
        let mut chosen = chosen.into_iter().peekable();
        Box::new(second_pass.map(move |batch: Result<Batch>| {
            let mut batch = batch?;
            batch.games.clear();
            while let Some(next) = chosen.next_if(|it| it.sequence <= batch.sequence) {
                batch.games.extend((next.sequence == batch.sequence).then_some(next.game));
            }
            // The first pass has counted the problem games.
            batch.searched_in_part = Some(0);
            Ok(batch)
        }))
    }
}

/// Samples the games of `batches`. `second_pass` must go through the same blocks.
pub(super) fn sample(
    mut batches: Items<Batch>,
    second_pass: Items<Batch>,
    size: u64,
    seed: u64,
) -> Items<Batch> {
    let mut reservoir = Reservoir { size, seed, games_seen: 0, lowest: BinaryHeap::new() };
    let mut second_pass = Some(second_pass);
    Box::new(std::iter::from_fn(move || match batches.next() {
        Some(batch) if second_pass.is_some() => Some(batch.map(|batch| reservoir.consider(batch))),
        Some(batch) => Some(batch),
        None => {
            batches = reservoir.select_in(second_pass.take()?);
            batches.next()
        }
    }))
}
