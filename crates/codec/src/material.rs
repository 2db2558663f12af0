//! The column of final material, by which a search skips games that never lose enough pieces.
//! A game's byte is the pieces that White lacks of 16, times 16, plus those that Black lacks.

use super::part::{Effort, PartWriter};
use super::{Column, ColumnId, Packing};
use p16_chess::game::ParsedGame;
use p16_chess::rules::{RankKey, Variant, cpu};
use p16_chess::word::Color;

/// In place of a game's byte: nothing is known.
const UNKNOWN: u8 = 255;

/// White's pieces and Black's at the end of a game, or 0 where that is not known.
#[inline]
pub fn fewest_pieces(column: &[u8], game: usize) -> [u32; 2] {
    match column.get(game) {
        None | Some(&UNKNOWN) => [0, 0],
        Some(missing) => [missing >> 4, missing & 15].map(|missing| 16 - u32::from(missing)),
    }
}

#[derive(Default)]
pub struct MaterialEncoder {
    bytes: Vec<u8>,
    rank_keys: Vec<RankKey>,
}

impl MaterialEncoder {
    /// Adds a game, and returns the `RankKey` of each move. Those are the reader's if it has left
    /// them in the trace. Otherwise one replay gives both them and the material.
    pub fn push<'a>(&'a mut self, game: &'a ParsedGame) -> &'a [RankKey] {
        let traced = &game.trace.rank_keys;
        let pieces = game.trace.last_pieces.filter(|_| traced.len() == game.words.len());
        let (rank_keys, pieces) = if let Some(pieces) = pieces {
            (traced, pieces)
        } else {
            let mut board = game.start.board();
            self.rank_keys.clear();
            cpu::tuned(
                #[inline(always)]
                || {
                    self.rank_keys
                        .extend(game.words.iter().map(|&word| RankKey::play(&mut board, word)))
                },
            );
            (&self.rank_keys, [Color::White, Color::Black].map(|side| board.color(side).count()))
        };
        self.bytes.push(match (game.start.variant, pieces) {
            (Variant::Crazyhouse, _) => UNKNOWN,
            (_, [white @ 1..=16, black @ 1..=16]) => ((16 - white) << 4 | (16 - black)) as u8,
            _ => UNKNOWN,
        });
        rank_keys
    }

    pub fn finish(&self, packing: &'static Packing) -> Column {
        PartWriter::new(packing).byte_list(&self.bytes, Effort::Noise).finish(ColumnId::Material)
    }
}
