//! Batches of games as flat arrays, for training.

use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use super::shard::Shard;
use p16_chess::error::Result;
use p16_chess::game::{CLOCK_TAGS, Clock, Score};
use p16_codec::Need;
use p16_read::Batch;
use p16_read::archive::{ColumnSet, facts};

/// What `p16.Batch` holds of one game.
pub struct TrainingGame {
    number: u64,
    words: Vec<u16>,
    /// Empty if the game has none, and so is `evals`.
    clocks: Vec<Clock>,
    evals: Vec<Option<Score>>,
    ratings: [i32; 2],
    /// In seconds, or NaN.
    base_and_increment: [f32; 2],
    result: u8,
    is_standard: bool,
}

impl TrainingGame {
    pub fn read(batch: &mut Batch) -> Result<Vec<TrainingGame>> {
        let need = Need { moves: true, clocks: true, evals: true, ..Need::default() };
        batch.prefetch(&ColumnSet::from(Need { tags: &CLOCK_TAGS, ..need }).with_ratings());
        let tags = batch.read(|block, _| facts::tags_to_fill(block, &CLOCK_TAGS))?;
        let tags: Vec<&[u8]> = tags.iter().map(Vec::as_slice).collect();
        let ratings = batch.read(facts::ratings)?;
        let periods = batch.read(|block, games| {
            facts::time_controls(block, games, |it| it.common()?.single_period())
        })?;
        let mut games = Vec::with_capacity(ratings.len());
        batch.for_each_game(Need { tags: &tags, ..need }, |game| {
            let period = periods[games.len()];
            games.push(TrainingGame {
                number: game.number(),
                words: game.words().collect(),
                clocks: game.parsed.clocks_left().into_owned(),
                evals: game.parsed.scores().collect(),
                ratings: ratings[games.len()].map(|elo| elo.unwrap_or(0) as i32),
                base_and_increment: period
                    .map_or([f32::NAN; 2], |it| [it.base as f32, it.increment as f32]),
                result: game.parsed.outcome as u8,
                is_standard: game.parsed.start.is_usual(),
            });
        })?;
        Ok(games)
    }
}

/// One worker's games.
#[pyclass(module = "p16._native")]
pub struct Arrays(pub Shard<TrainingGame>);

#[pymethods]
impl Arrays {
    /// The next games, as the bytes of the fields of `p16.Batch`, in their order.
    fn take<'py>(
        &mut self,
        py: Python<'py>,
        size: usize,
    ) -> PyResult<Option<[Bound<'py, PyByteArray>; 12]>> {
        let mut fields: [Vec<u8>; 12] = Default::default();
        let [numbers, offsets, words, clocks, white, black, results, standard, rest @ ..] =
            &mut fields;
        let [centipawns, mates, bases, increments] = rest;
        let float = |number: Option<f32>| number.unwrap_or(f32::NAN).to_ne_bytes();
        offsets.extend(0i64.to_ne_bytes());
        for game in self.0.take(py, size, |_| 1)? {
            numbers.extend(game.number.to_ne_bytes());
            for (ply, word) in game.words.into_iter().enumerate() {
                let millis = game.clocks.get(ply).and_then(|clock| clock.millis());
                let eval = game.evals.get(ply).copied().flatten();
                words.extend(word.to_ne_bytes());
                clocks.extend(float(millis.map(|millis| millis as f32 / 1000.0)));
                centipawns.extend(float(eval.and_then(Score::centipawns).map(|it| it as f32)));
                mates.extend(float(eval.and_then(Score::moves_to_mate).map(|it| it as f32)));
            }
            let plies_so_far = words.len() / size_of::<u16>();
            offsets.extend((plies_so_far as i64).to_ne_bytes());
            white.extend(game.ratings[0].to_ne_bytes());
            black.extend(game.ratings[1].to_ne_bytes());
            results.push(game.result);
            standard.push(game.is_standard.into());
            bases.extend(game.base_and_increment[0].to_ne_bytes());
            increments.extend(game.base_and_increment[1].to_ne_bytes());
        }
        let has_games = !numbers.is_empty();
        Ok(has_games.then(|| fields.map(|bytes| PyByteArray::new(py, &bytes))))
    }
}
