//! The codec `best-1`: a range coder under models of play, clocks, players and tags.
//!
//! **This folder is frozen.** Its source and the tables in `crates/codec/data/best-1` are the only specification
//! of its streams, and one changed weight makes every old archive unreadable. It may be made
//! faster, but never different. A better model is a new folder: see `docs/internals/models.md`.
//!
//! Outside this folder, the meaning of a stream rests on:
//! - `rules`: the first position of a FEN, the legal moves in every variant, `Board`, `AttackMap`,
//!   `attacks` and `lanes::Reach`;
//! - the stored forms of `Word`, `Outcome`, `Clock`, `PackedEval` and `Mark`;
//! - the shared format: `part`, `notes::Cursor`, and `Kind`, `Cell` and `decimal` in `tags`;
//! - `fast1`: its vocabulary, and its columns wherever they are smaller.
//!
//! `tests.rs` pins all of that by digests of what the models decode, and seals this folder's
//! source.

pub mod annotations;
pub mod coder;
mod columns;
mod lines;
mod mixer;
pub mod moves;
pub mod net;
pub mod openings;
pub mod spelling;
pub mod tables;
mod tags;
#[cfg(test)]
pub mod tests;

use super::block_codec::MoveEncoder;
use super::moves::{Moves, RankDecoder};
use super::offsets::Offsets;
use super::part::PartReader;
use super::source::StoredBlock;
use super::tags::{OpeningTag, TagTable};
use super::{
    BlockCodec, Column, ColumnCodec, ColumnId, DecodeResult, Extent, Packing, Strings, fast1,
    players,
};
use crate::notes::LineCoder;
use p16_chess::game::ParsedGame;
use p16_chess::word::Word;

const PACKING: Packing =
    Packing { searches_deeply: true, byte_model: Some(mixer::BYTE_MODEL), ..fast1::PACKING };

pub struct Best1;

impl BlockCodec for Best1 {
    fn packing(&self) -> &'static Packing {
        &PACKING
    }

    fn move_encoder(&self) -> Box<dyn MoveEncoder> {
        Box::new(columns::Best1Encoder::new())
    }

    fn decode_moves(
        &self,
        codec: ColumnCodec,
        bytes: Vec<u8>,
        extent: Extent,
    ) -> DecodeResult<Moves> {
        let input = PartReader::of_column(&bytes, extent, &PACKING);
        match codec {
            ColumnCodec::MODEL => {
                Ok(Moves::Modelled(Box::new(columns::Best1Decoder::new(input, extent)?)))
            }
            ColumnCodec::PARTS => RankDecoder::new(input, extent).map(Moves::Ranks),
            codec => Err(codec.unknown(&ColumnId::Moves)),
        }
    }

    fn line_encoder(&self, game: &ParsedGame) -> Option<Box<dyn LineCoder>> {
        lines::encoder(game)
    }

    fn line_decoder<'a>(
        &self,
        game: &ParsedGame,
        bytes: &'a [u8],
    ) -> Option<Box<dyn LineCoder + 'a>> {
        lines::decoder(game, bytes)
    }

    fn guess_opening(&self, tag: OpeningTag, moves: &[Word]) -> Vec<&'static [u8]> {
        openings::guesses(tag, moves)
    }

    fn encode_tags(&self, table: &TagTable, offsets: &Offsets) -> Vec<Column> {
        tags::encode(table, offsets)
    }

    fn decode_tag(
        &self,
        table: &mut TagTable,
        place: usize,
        stored: &StoredBlock,
        offsets: &Offsets,
    ) -> DecodeResult<()> {
        tags::decode(table, place, stored, offsets)
    }

    fn encode_names(&self, names: &Strings) -> Column {
        let plain = players::encode_plain_names(names, &PACKING);
        let modelled = spelling::encode_names(names);
        if modelled.bytes.len() < plain.bytes.len() { modelled } else { plain }
    }

    fn decode_names(
        &self,
        codec: ColumnCodec,
        input: PartReader<'_>,
        extent: Extent,
    ) -> DecodeResult<Strings> {
        match codec {
            ColumnCodec::MODEL => spelling::decode_names(input, extent),
            codec => players::decode_plain_names(codec, input, extent),
        }
    }
}
