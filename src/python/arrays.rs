//! Batches of flat arrays for training. Blocks are shuffled, the games are cut into equal shards,
//! and each shard shuffles the games of a few blocks at a time, so no block is decoded twice.

use std::collections::VecDeque;

use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use super::Raise;
use crate::archive::facts;
use crate::codec::Need;
use crate::error::Result;
use crate::query::{Batch, Game, random_key};
use crate::{Archive, Job, Selection};

/// How many games, at least, are shuffled together.
const SHUFFLE_WINDOW: usize = 1 << 15;

/// The selected games of one block. It is a bit set, since those of all blocks are held at once.
struct BlockSelection {
    archive: Archive,
    block: usize,
    /// Bit `i % 64` of word `i / 64` is set if the block's game `i` is selected.
    bits: Vec<u64>,
}

impl BlockSelection {
    fn new(archive: Archive, block: usize, games: impl Iterator<Item = usize>) -> BlockSelection {
        let mut bits = vec![0; archive.entries()[block].info.extent.games.div_ceil(64)];
        games.for_each(|game| bits[game / 64] |= 1 << (game % 64));
        BlockSelection { archive, block, bits }
    }

    fn len(&self) -> u64 {
        self.bits.iter().map(|bits| u64::from(bits.count_ones())).sum()
    }

    /// The selected games, counted from 0 in the block.
    fn games(&self) -> impl Iterator<Item = usize> {
        (0..64 * self.bits.len()).filter(|game| self.bits[game / 64] & (1 << (game % 64)) != 0)
    }
}

/// What `p16.Batch` holds of one game.
struct TrainingGame {
    number: u64,
    words: Vec<u16>,
    clocks: Vec<f32>,
    white_elo: i32,
    black_elo: i32,
    result: u8,
    is_standard: bool,
}

impl TrainingGame {
    /// The columns to decode.
    const NEED: Need<'static> =
        Need { marks: false, evals: false, layout: false, all_tags: false, ..Need::ALL };

    fn new(game: &Game, ratings: [Option<u32>; 2]) -> TrainingGame {
        let parsed = &game.parsed;
        let seconds =
            |ply| parsed.clock(ply).millis().map_or(f32::NAN, |millis| millis as f32 / 1000.0);
        let [white_elo, black_elo] = ratings.map(|elo| elo.unwrap_or(0) as i32);
        TrainingGame {
            number: game.number(),
            words: game.words().collect(),
            clocks: (0..parsed.words.len()).map(seconds).collect(),
            white_elo,
            black_elo,
            result: parsed.outcome as u8,
            is_standard: parsed.start.is_usual(),
        }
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

/// One worker's games, in the order in which it gets them.
pub struct Shard {
    unread: VecDeque<BlockSelection>,
    decoded: VecDeque<TrainingGame>,
    /// With none, games come in archive order.
    shuffler: Option<Shuffler>,
}

impl Shard {
    /// The shards of one selection and seed hold each game once, and differ in size by at most one.
    pub fn new(
        job: &mut Job<'_>,
        games: &Selection,
        (shard, shards): (u64, u64),
        seed: Option<u64>,
    ) -> Result<Shard> {
        let mut blocks = Vec::new();
        let select = |batch: &mut Batch| {
            Ok(BlockSelection::new(batch.archive.clone(), batch.block, batch.games.iter().copied()))
        };
        let found = job.runner.run(games, &job.runner.pool_for(games)?, select, |block| {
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
            if games_before < range.end && games_before + block.len() > range.start {
                let counted = block.games().zip(games_before..);
                let own = counted.filter(|(_, count)| range.contains(count)).map(|(game, _)| game);
                unread.push_back(BlockSelection::new(block.archive.clone(), block.block, own));
            }
            games_before += block.len();
        }
        Ok(Shard { unread, decoded: VecDeque::new(), shuffler })
    }

    /// Decodes the next block, or as many as fill a window to shuffle.
    fn decode_more(&mut self) -> Result<()> {
        let wanted = if self.shuffler.is_some() { SHUFFLE_WINDOW } else { 1 };
        let mut window = Vec::new();
        while window.len() < wanted
            && let Some(block) = self.unread.pop_front()
        {
            let mut batch =
                Batch::new(block.archive.clone(), block.block, 0, block.games().collect());
            let mut ratings = batch.read(|block, games| facts::ratings(block, games))?.into_iter();
            batch.for_each_game(TrainingGame::NEED, |game| {
                window.push(TrainingGame::new(game, ratings.next().unwrap_or_default()));
                Ok(())
            })?;
        }
        if let Some(shuffler) = &mut self.shuffler {
            shuffler.shuffle(&mut window);
        }
        self.decoded.extend(window);
        Ok(())
    }
}

/// A shard as Python holds it.
#[pyclass(module = "p16._native")]
pub struct Arrays(Shard);

impl Arrays {
    pub fn new(shard: Shard) -> Arrays {
        Arrays(shard)
    }
}

#[pymethods]
impl Arrays {
    /// The next games, as the bytes of the fields of `p16.Batch`, in their order.
    fn take<'py>(
        &mut self,
        py: Python<'py>,
        size: usize,
    ) -> PyResult<Option<[Bound<'py, PyByteArray>; 8]>> {
        let shard = &mut self.0;
        while shard.decoded.len() < size && !shard.unread.is_empty() {
            py.check_signals()?;
            py.detach(|| shard.decode_more()).raise()?;
        }
        let mut fields: [Vec<u8>; 8] = Default::default();
        let [numbers, offsets, words, clocks, white, black, results, standard] = &mut fields;
        offsets.extend(0i64.to_ne_bytes());
        for game in shard.decoded.drain(..size.min(shard.decoded.len())) {
            numbers.extend(game.number.to_ne_bytes());
            words.extend(game.words.into_iter().flat_map(u16::to_ne_bytes));
            let plies_so_far = words.len() / size_of::<u16>();
            offsets.extend((plies_so_far as i64).to_ne_bytes());
            clocks.extend(game.clocks.into_iter().flat_map(f32::to_ne_bytes));
            white.extend(game.white_elo.to_ne_bytes());
            black.extend(game.black_elo.to_ne_bytes());
            results.push(game.result);
            standard.push(game.is_standard.into());
        }
        let has_games = !numbers.is_empty();
        Ok(has_games.then(|| fields.map(|bytes| PyByteArray::new(py, &bytes))))
    }
}
