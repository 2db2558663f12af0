//! One worker's share of the games, for training. Blocks are shuffled, the games are cut into equal
//! shards, and each shard shuffles the games of a few blocks at a time, so no block is decoded twice.

use std::collections::VecDeque;
use std::sync::Arc;

use pyo3::prelude::*;

use super::Raise;
use p16::{Job, Selection};
use p16_chess::error::Result;
use p16_read::aggregate::for_each;
use p16_read::plan::{Wanted, random_key};
use p16_read::search::Search;
use p16_read::{ArchiveReader, Batch, Origin};

/// How many games, at least, are shuffled together.
const SHUFFLE_WINDOW: usize = 1 << 15;

/// The selected games of one block. It is a bit set, since those of all blocks are held at once.
struct BlockSelection {
    archive: ArchiveReader,
    block: usize,
    searches: Vec<Arc<Search>>,
    origins: Option<Arc<[Origin]>>,
    /// Bit `i % 64` of word `i / 64` is set if the block's game `i` is selected.
    bits: Vec<u64>,
}

impl BlockSelection {
    fn new(batch: &Batch) -> BlockSelection {
        let mut bits = vec![0; batch.info().extent.games.div_ceil(64)];
        batch.games.iter().for_each(|game| bits[game / 64] |= 1 << (game % 64));
        let (searches, origins) = (batch.searches.clone(), batch.origins.clone());
        BlockSelection {
            archive: batch.archive.clone(),
            block: batch.block,
            searches,
            origins,
            bits,
        }
    }

    fn len(&self) -> u64 {
        self.bits.iter().map(|bits| u64::from(bits.count_ones())).sum()
    }

    fn into_batch(self) -> Batch {
        let is_selected = |game: &usize| self.bits[game / 64] & (1 << (game % 64)) != 0;
        let games = (0..64 * self.bits.len()).filter(is_selected).collect();
        let mut batch = Batch::new(self.archive, self.block, 0, games);
        (batch.searches, batch.origins) = (self.searches, self.origins);
        batch
    }
}

/// Seeded Fisher-Yates shuffles.
struct Shuffler {
    seed: u64,
    /// Selects the next random number of the seed's sequence.
    counter: u64,
}

impl Shuffler {
    fn new(seed: u64) -> Shuffler {
        // Sampling counts from 0 in the same sequence. Starting far from there keeps a shuffle
        // independent of a sample with the same seed.
        Shuffler { seed, counter: 1 << 63 }
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, (random_key(self.seed, self.counter) % (last as u64 + 1)) as usize);
            self.counter += 1;
        }
    }
}

/// Which worker's share is wanted, and in what order.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Share {
    shard: u64,
    shards: u64,
    /// With none, games come in archive order.
    seed: Option<u64>,
}

type Decode<T> = Box<dyn Fn(&mut Batch) -> Result<Vec<T>> + Send + Sync>;

/// One worker's games, in the order in which it gets them. It keeps no threads, so it can go on
/// in the child of a fork.
pub struct Shard<T> {
    unread: VecDeque<BlockSelection>,
    decode: Decode<T>,
    decoded: VecDeque<T>,
    shuffler: Option<Shuffler>,
}

impl<T: Send> Shard<T> {
    /// The shards of one selection and seed hold each game once, and differ in size by at most one.
    pub fn new(
        job: &mut Job<'_>,
        games: &Selection,
        Share { shard, shards, seed }: Share,
        decode: Decode<T>,
    ) -> Result<Shard<T>> {
        let mut blocks = Vec::new();
        let select = |batch: &mut Batch| Ok(BlockSelection::new(batch));
        let found = for_each(&mut job.runner, &games.query, Wanted::default(), select, |block| {
            blocks.push(block);
            Ok(())
        })?;
        let mut shuffler = seed.map(Shuffler::new);
        if let Some(shuffler) = &mut shuffler {
            shuffler.shuffle(&mut blocks);
        }

        // Games are counted through the shuffled blocks, and each shard takes one range of them.
        let start_of =
            |shard: u64| (u128::from(found.games) * u128::from(shard) / u128::from(shards)) as u64;
        let range = start_of(shard)..start_of(shard + 1);
        let mut games_before = 0;
        let mut unread = VecDeque::new();
        for block in blocks {
            let counts = games_before..games_before + block.len();
            games_before = counts.end;
            if counts.start < range.end && counts.end > range.start {
                let mut batch = block.into_batch();
                batch.keep(counts.map(|count| range.contains(&count)));
                unread.push_back(BlockSelection::new(&batch));
            }
        }
        Ok(Shard { unread, decode, decoded: VecDeque::new(), shuffler })
    }

    pub fn is_shuffled(&self) -> bool {
        self.shuffler.is_some()
    }

    /// Shuffles by the shard's seed, if it has one.
    pub fn shuffle<U>(&mut self, items: &mut [U]) {
        if let Some(shuffler) = &mut self.shuffler {
            shuffler.shuffle(items);
        }
    }

    /// The next games: as many as make `wanted` by their sizes, or all that are left.
    pub fn take(
        &mut self,
        py: Python<'_>,
        wanted: usize,
        size: fn(&T) -> usize,
    ) -> PyResult<Vec<T>> {
        let mut games = 0;
        let mut total = 0;
        while total < wanted {
            match self.decoded.get(games) {
                Some(game) => {
                    total += size(game);
                    games += 1;
                }
                None if self.unread.is_empty() => break,
                None => {
                    py.check_signals()?;
                    py.detach(|| self.decode_more()).raise()?;
                }
            }
        }
        Ok(self.decoded.drain(..games).collect())
    }

    /// Decodes the next block, or as many as fill a window to shuffle.
    fn decode_more(&mut self) -> Result<()> {
        let wanted = if self.is_shuffled() { SHUFFLE_WINDOW } else { 1 };
        let mut window = Vec::new();
        let mut games_read = 0;
        while games_read < wanted
            && let Some(block) = self.unread.pop_front()
        {
            let mut batch = block.into_batch();
            games_read += batch.games.len();
            window.extend((self.decode)(&mut batch)?);
        }
        self.shuffle(&mut window);
        self.decoded.extend(window);
        Ok(())
    }
}
