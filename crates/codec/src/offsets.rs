//! The offset table: each game's plies and result, which are the fields of its header word.
//! Sums of the plies lead to any game's place in the other columns.

use std::ops::Range;

use super::part::{OUT_OF_RANGE, PartReader, PartWriter};
use super::{Column, ColumnId, DecodeResult, Extent, Packing};
use p16_chess::game::ParsedGame;
use p16_chess::word::Outcome;

#[derive(Debug, Default)]
pub struct Offsets {
    /// By game, the plies up to its end.
    ends: Vec<u32>,
    outcomes: Vec<u8>,
}

impl Offsets {
    pub fn push(&mut self, game: &ParsedGame) {
        self.ends.push((self.total() + game.words.len()) as u32);
        self.outcomes.push(game.outcome as u8);
    }

    pub fn games(&self) -> usize {
        self.ends.len()
    }

    pub fn total(&self) -> usize {
        self.ends.last().map_or(0, |&end| end as usize)
    }

    /// A game's plies, counted from the block's first.
    #[inline]
    pub fn plies(&self, game: usize) -> Range<usize> {
        game.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[game] as usize
    }

    #[inline]
    pub fn outcome(&self, game: usize) -> Outcome {
        Outcome::from_bits(self.outcomes[game])
    }

    pub fn encode(&self, packing: &'static Packing) -> Column {
        // The winner usually moved last, so the result shares a number with the parity of the
        // plies.
        let halves: Vec<u32> =
            (0..self.games()).map(|game| self.plies(game).len() as u32 / 2).collect();
        let ends: Vec<u8> = (0..self.games())
            .map(|game| self.outcomes[game] * 2 + (self.plies(game).len() % 2) as u8)
            .collect();
        PartWriter::new(packing).numbers(&halves).numbers(&ends).finish(ColumnId::Offsets)
    }

    pub fn decode(mut input: PartReader<'_>, extent: Extent) -> DecodeResult<Offsets> {
        let halves = input.each(extent.games)?;
        let ends = input.each(extent.games)?;
        let mut total = 0u64;
        let add = |(&half, &end): (&u64, &u64)| {
            total = total.saturating_add(half.saturating_mul(2) | end & 1);
            total as u32
        };
        let offsets = Offsets {
            ends: halves.iter().zip(&ends).map(add).collect(),
            outcomes: ends.iter().map(|end| (end >> 1) as u8).collect(),
        };
        if total == extent.plies as u64 { Ok(offsets) } else { Err(OUT_OF_RANGE) }
    }
}

/// A value for each ply, for those games that have any.
#[derive(Debug)]
pub struct PerPly<T> {
    pub values: Vec<T>,
    /// By game, the values up to its end.
    ends: Vec<u32>,
}

impl<T> Default for PerPly<T> {
    fn default() -> PerPly<T> {
        PerPly { values: Vec::new(), ends: Vec::new() }
    }
}

impl<T: Copy> PerPly<T> {
    /// Gives the values added since the last call to the next game.
    pub fn end_game(&mut self) {
        self.ends.push(self.values.len() as u32);
    }

    /// Empty for a game with none, and for every game if the column is not there.
    #[inline]
    pub fn of(&self, game: usize) -> &[T] {
        let Some(&end) = self.ends.get(game) else { return &[] };
        &self.values
            [game.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..end as usize]
    }

    pub fn push_game(&mut self, values: &[T]) {
        self.values.extend_from_slice(values);
        self.end_game();
    }

    /// Adds a game whose values are yet to be set.
    pub fn push_room(&mut self, len: usize, filler: T) -> &mut [T] {
        let start = self.values.len();
        self.values.resize(start + len, filler);
        self.end_game();
        &mut self.values[start..]
    }
}
