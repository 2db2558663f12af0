//! Decodes what the rows of a batch's games are made from, and picks the plies that get a row.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use crate::archive::{ColumnSet, facts};
use crate::codec::Need;
use crate::error::Result;
use crate::game::facts::{ID_TAGS, TimeControl};
use crate::game::{Clock, MoveTimes, PackedEval};
use crate::query::{Batch, Game};
use crate::rules::Start;
use crate::word::{Outcome, Word};

/// The rows that one task makes. A whole block's would take hundreds of megabytes as text.
const CHUNK_ROWS: usize = 1 << 14;

/// What a column is made from. A game's number, plies and result are always at hand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ingredient {
    Moves,
    /// The position before each move.
    Positions,
    /// Each move's SAN, and whether it checks or mates.
    Names,
    Id,
    Ratings,
    TimeControl,
    Clocks,
    Evals,
}

/// Which plies of a game get a row.
#[derive(Clone, Debug, Default)]
pub struct RowFilter {
    pub plies: Option<RangeInclusive<u32>>,
    /// In milliseconds.
    pub min_clock: Option<u128>,
    pub only_matches: bool,
}

/// A game and the plies of its rows. What no column needs is left empty.
pub struct GameRows {
    pub number: u64,
    pub id: Option<String>,
    pub start: Start,
    pub outcome: Outcome,
    pub ratings: [Option<u32>; 2],
    pub control: Option<Arc<TimeControl>>,
    pub words: Vec<Word>,
    pub clocks: Vec<Clock>,
    pub evals: Vec<PackedEval>,
    /// In rising order. The last may be that of the last position, which has no move.
    pub plies: Vec<u32>,
}

impl GameRows {
    pub fn times(&self) -> MoveTimes<'_> {
        MoveTimes { clocks: &self.clocks, control: self.control.as_deref() }
    }

    /// The columns that `read` may use.
    pub fn columns(ingredients: &[Ingredient], filter: &RowFilter) -> ColumnSet {
        let has = |ingredient| ingredients.contains(&ingredient);
        let clocks = has(Ingredient::Clocks) || filter.min_clock.is_some();
        let tags: [(bool, &[&[u8]]); 3] = [
            (has(Ingredient::Id), &ID_TAGS),
            (has(Ingredient::Ratings), &[b"WhiteElo", b"BlackElo"]),
            (clocks || has(Ingredient::TimeControl), &[b"TimeControl", b"Site"]),
        ];
        let tags: Vec<_> =
            tags.into_iter().filter(|it| it.0).flat_map(|it| it.1).copied().collect();
        let (moves, evals) = (has(Ingredient::Moves), has(Ingredient::Evals));
        Need { moves, clocks, evals, tags: &tags, ..Need::default() }.into()
    }

    /// The games of a batch that have any row.
    pub fn read(
        batch: &mut Batch,
        ingredients: &[Ingredient],
        filter: &RowFilter,
    ) -> Result<Vec<GameRows>> {
        batch.prefetch(&GameRows::columns(ingredients, filter));
        batch.start_on_moves()?;
        let has = |ingredient| ingredients.contains(&ingredient);
        let clocks = (has(Ingredient::Clocks) || filter.min_clock.is_some())
            && batch.info().summary.has_clocks;
        let has_control = clocks || has(Ingredient::TimeControl);
        let id_tags = if has(Ingredient::Id) { &ID_TAGS[..] } else { &[] };
        let id_spellings = batch.read(|block, _| facts::spellings(block, id_tags))?;
        let mut tags: Vec<&[u8]> = id_spellings.iter().map(Vec::as_slice).collect();
        // A tag that has no column of its own comes only if some tag is asked for.
        tags.extend(id_tags.first());
        let moves = has(Ingredient::Moves);
        let need =
            Need { moves, clocks, evals: has(Ingredient::Evals), tags: &tags, ..Need::default() };

        let mut ratings = Vec::new();
        if has(Ingredient::Ratings) {
            ratings = batch.read(|block, games| facts::ratings(block, games))?;
        }
        let mut controls = Vec::new();
        if has_control {
            let share = |control: &TimeControl| Arc::new(control.clone());
            controls = batch.read(|block, games| facts::time_controls(block, games, share))?;
        }

        let mut games = Vec::with_capacity(batch.games.len());
        for at in 0..batch.games.len() {
            let mut game = Game::blank();
            batch.fill(at, need, &mut game)?;
            let mut plies: Vec<u32> = match filter.only_matches {
                true => batch.matches(at)?.into_iter().map(|ply| ply as u32).collect(),
                false => {
                    (0..batch.read(|block, games| Ok(block.plies(games[at])))? as u32).collect()
                }
            };
            let control = controls.get_mut(at).and_then(Option::take);
            if let Some(range) = &filter.plies {
                plies.retain(|ply| range.contains(ply));
            }
            if let Some(least) = filter.min_clock {
                let times = MoveTimes { clocks: &game.parsed.clocks, control: control.as_deref() };
                plies.retain(|&ply| times.before(ply as usize).is_none_or(|it| least <= it.into()));
            }
            games.extend((!plies.is_empty()).then(|| GameRows {
                number: game.number(),
                id: game.parsed.head.game_id().map(String::from),
                start: game.parsed.start,
                outcome: game.parsed.outcome,
                ratings: ratings.get(at).copied().unwrap_or_default(),
                control,
                words: game.parsed.words,
                clocks: game.parsed.clocks,
                evals: game.parsed.evals,
                plies,
            }));
        }
        Ok(games)
    }
}

/// Some consecutive rows, as ranges of each game's `plies`.
#[derive(Default)]
pub struct RowChunk {
    pub parts: Vec<(Arc<GameRows>, Range<usize>)>,
    pub rows: usize,
}

impl RowChunk {
    pub fn split(games: Vec<GameRows>) -> Vec<RowChunk> {
        let mut chunks: Vec<RowChunk> = Vec::new();
        for game in games.into_iter().map(Arc::new) {
            for start in (0..game.plies.len()).step_by(CHUNK_ROWS) {
                let part = start..game.plies.len().min(start + CHUNK_ROWS);
                let mut chunk = chunks.pop_if(|last| last.rows < CHUNK_ROWS).unwrap_or_default();
                chunk.rows += part.len();
                chunk.parts.push((Arc::clone(&game), part));
                chunks.push(chunk);
            }
        }
        chunks
    }
}
