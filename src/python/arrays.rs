//! Batches of flat arrays for training. Blocks are shuffled, the games are cut into equal shards,
//! and each shard shuffles the games of a few blocks at a time, so no block is decoded twice.

use std::collections::VecDeque;

use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use super::Raise;
use crate::codec::Need;
use crate::error::Result;
use crate::game::facts;
use crate::query::{Batch, Game, ticket};
use crate::{Archive, Job, Selection};

/// How many games, at least, are shuffled together.
const WINDOW: usize = 1 << 15;

/// The selected games of a block, at a bit for each, since all of a selection is held at once.
struct Piece {
    archive: Archive,
    block: usize,
    bits: Vec<u64>,
}

impl Piece {
    fn new(archive: Archive, block: usize, places: impl Iterator<Item = usize>) -> Piece {
        let mut bits = vec![0; archive.entries()[block].info.extent.games.div_ceil(64)];
        places.for_each(|place| bits[place / 64] |= 1 << (place % 64));
        Piece { archive, block, bits }
    }

    fn len(&self) -> u64 {
        self.bits.iter().map(|bits| u64::from(bits.count_ones())).sum()
    }

    fn places(&self) -> impl Iterator<Item = usize> {
        (0..64 * self.bits.len()).filter(|place| self.bits[place / 64] >> (place % 64) & 1 != 0)
    }
}

struct Example {
    number: u64,
    words: Vec<u16>,
    clocks: Vec<f32>,
    ratings: [i32; 2],
    result: u8,
    is_usual: bool,
}

impl Example {
    const NEED: Need<'static> = Need {
        marks: false,
        evals: false,
        layout: false,
        all_tags: false,
        tags: &[b"WhiteElo", b"BlackElo"],
        ..Need::ALL
    };

    fn of(game: &Game) -> Example {
        let parsed = &game.parsed;
        let seconds =
            |ply| parsed.clock(ply).millis().map_or(f32::NAN, |millis| millis as f32 / 1000.0);
        let rating =
            |name| parsed.head.find(name).and_then(facts::rating).map_or(0, |it| it as i32);
        Example {
            number: game.number,
            words: game.words().collect(),
            clocks: (0..parsed.words.len()).map(seconds).collect(),
            ratings: [rating(b"WhiteElo"), rating(b"BlackElo")],
            result: parsed.outcome as u8,
            is_usual: parsed.start.is_usual(),
        }
    }
}

/// One worker's games, in the order in which it gets them.
pub struct Shard {
    pieces: VecDeque<Piece>,
    ready: VecDeque<Example>,
    /// With how many tickets have been drawn from it.
    seed: Option<(u64, u64)>,
}

fn shuffle<T>(items: &mut [T], seed: &mut Option<(u64, u64)>) {
    let Some((seed, drawn)) = seed else { return };
    for last in (1..items.len()).rev() {
        items.swap(last, (ticket(*seed, *drawn) % (last as u64 + 1)) as usize);
        *drawn += 1;
    }
}

impl Shard {
    /// The shards of one selection and seed hold each game once, and differ in size by at most one.
    pub fn deal(
        job: &mut Job<'_>,
        games: &Selection,
        (shard, shards): (u64, u64),
        seed: Option<u64>,
    ) -> Result<Shard> {
        // Samples draw their tickets from 0 on, and must not decide the order of a shuffle.
        let (mut all, mut seed) = (Vec::new(), seed.map(|seed| (seed, 1 << 63)));
        let piece = |batch: &mut Batch| {
            Ok(Piece::new(batch.archive.clone(), batch.number, batch.places.iter().copied()))
        };
        let found = job.runner.run(games, &job.runner.pool_for(games)?, piece, |piece| {
            all.push(piece);
            Ok(())
        })?;
        shuffle(&mut all, &mut seed);
        let border =
            |shard: u64| (u128::from(found.games) * u128::from(shard) / u128::from(shards)) as u64;
        let (mine, mut before, mut pieces) = (border(shard)..border(shard + 1), 0, VecDeque::new());
        for piece in all {
            if before < mine.end && before + piece.len() > mine.start {
                let places = piece.places().zip(before..).filter(|(_, game)| mine.contains(game));
                pieces.push_back(Piece::new(
                    piece.archive.clone(),
                    piece.block,
                    places.map(|it| it.0),
                ));
            }
            before += piece.len();
        }
        Ok(Shard { pieces, ready: VecDeque::new(), seed })
    }

    /// Reads one window of games.
    fn read_more(&mut self) -> Result<()> {
        let mut window = Vec::new();
        while window.len() < if self.seed.is_some() { WINDOW } else { 1 }
            && let Some(piece) = self.pieces.pop_front()
        {
            let mut batch =
                Batch::new(piece.archive.clone(), piece.block, 0, piece.places().collect());
            batch.each(Example::NEED, |game| {
                window.push(Example::of(game));
                Ok(())
            })?;
        }
        shuffle(&mut window, &mut self.seed);
        self.ready.extend(window);
        Ok(())
    }
}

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
        while shard.ready.len() < size && !shard.pieces.is_empty() {
            py.check_signals()?;
            py.detach(|| shard.read_more()).raise()?;
        }
        let mut fields: [Vec<u8>; 8] = Default::default();
        let [numbers, offsets, words, clocks, white, black, results, usual] = &mut fields;
        offsets.extend(0i64.to_ne_bytes());
        for game in shard.ready.drain(..size.min(shard.ready.len())) {
            numbers.extend(game.number.to_ne_bytes());
            words.extend(game.words.into_iter().flat_map(u16::to_ne_bytes));
            offsets.extend((words.len() as i64 / 2).to_ne_bytes());
            clocks.extend(game.clocks.into_iter().flat_map(f32::to_ne_bytes));
            white.extend(game.ratings[0].to_ne_bytes());
            black.extend(game.ratings[1].to_ne_bytes());
            results.push(game.result);
            usual.push(game.is_usual.into());
        }
        Ok((!fields[0].is_empty()).then(|| fields.map(|bytes| PyByteArray::new(py, &bytes))))
    }
}
