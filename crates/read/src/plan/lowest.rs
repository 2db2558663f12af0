//! Keeps the games that have the lowest keys, for a sample or for the start of a sort. A first pass
//! finds those games, and a second one yields them. Only their keys and places are held in between.

use std::collections::BinaryHeap;

use twox_hash::XxHash3_128;

use crate::batch::Batch;
use crate::pool::Items;
use p16_chess::error::Result;

/// Ordered by its key, and then by its place.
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
    lowest: BinaryHeap<Candidate>,
}

/// The random number at a position in the stream of a seed.
pub fn random_key(seed: u64, position: u64) -> u64 {
    XxHash3_128::oneshot_with_seed(seed, &position.to_le_bytes()) as u64
}

/// Gives each game a random key, from the seed and the game's position among all of them.
pub(super) fn with_random_keys(batches: Items<Batch>, seed: u64) -> Items<(Vec<u64>, Batch)> {
    let mut keys = (0..).map(move |position| random_key(seed, position));
    Box::new(batches.map(move |batch| {
        batch.map(|batch| (keys.by_ref().take(batch.games.len()).collect(), batch))
    }))
}

impl Reservoir {
    /// Considers all games of a batch. The emptied batch goes on, so that progress shows.
    fn consider(&mut self, (keys, mut batch): (Vec<u64>, Batch)) -> Batch {
        for (key, game) in keys.into_iter().zip(batch.games.drain(..)) {
            let candidate = Candidate { key, sequence: batch.sequence, game };
            if (self.lowest.len() as u64) < self.size {
                self.lowest.push(candidate);
            } else if let Some(mut highest) = self.lowest.peek_mut().filter(|it| candidate < **it) {
                *highest = candidate;
            }
        }
        batch.forget_columns();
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

/// The `size` games with the lowest keys, in their order. Of equal keys the first ones count.
/// `second_pass` must go through the same blocks as `keyed`.
pub(super) fn keep(
    mut keyed: Items<(Vec<u64>, Batch)>,
    second_pass: Items<Batch>,
    size: u64,
) -> Items<Batch> {
    let mut reservoir = Reservoir { size, lowest: BinaryHeap::new() };
    let (mut second_pass, mut chosen) = (Some(second_pass), None);
    Box::new(std::iter::from_fn(move || {
        if chosen.is_none() {
            match keyed.next() {
                Some(keyed) => return Some(keyed.map(|keyed| reservoir.consider(keyed))),
                None => chosen = Some(reservoir.select_in(second_pass.take()?)),
            }
        }
        chosen.as_mut()?.next()
    }))
}
