//! The codec `fast-1`, which is frozen: a byte for each move, a vocabulary of tag values, and zstd.
//! Its tables are in `crates/codec/data/fast-1`, and `docs/internals/format.md` specifies it.

pub mod vocabulary;

use super::block_codec::MoveEncoder;
use super::material::MaterialEncoder;
use super::moves::{Moves, RankDecoder, RankEncoder};
use super::offsets::Offsets;
use super::part::{PartReader, Vocabulary};
use super::tags::TagTable;
use super::{BlockCodec, Column, ColumnCodec, ColumnId, DecodeResult, Extent, Packing};
use p16_chess::game::ParsedGame;

pub const PACKING: Packing = Packing {
    uses_zstd: true,
    vocabulary: Vocabulary { word: vocabulary::word, number: vocabulary::number },
    ..Packing::NONE
};

pub struct Fast1;

impl BlockCodec for Fast1 {
    fn packing(&self) -> &'static Packing {
        &PACKING
    }

    fn move_encoder(&self) -> Box<dyn MoveEncoder> {
        Box::<Fast1Encoder>::default()
    }

    fn decode_moves(
        &self,
        codec: ColumnCodec,
        bytes: Vec<u8>,
        extent: Extent,
    ) -> DecodeResult<Moves> {
        if codec != ColumnCodec::PARTS {
            return Err(codec.unknown(&ColumnId::Moves));
        }
        RankDecoder::new(PartReader::of_column(&bytes, extent, &PACKING), extent).map(Moves::Ranks)
    }
}

#[derive(Default)]
struct Fast1Encoder {
    ranks: RankEncoder,
    material: MaterialEncoder,
}

impl MoveEncoder for Fast1Encoder {
    fn push(&mut self, game: &ParsedGame) {
        self.ranks.push(&game.words, self.material.push(game));
    }

    fn finish(self: Box<Self>, shared: Vec<Column>, _: &Offsets, _: &TagTable) -> Vec<Column> {
        let own = [self.ranks.finish(&PACKING), self.material.finish(&PACKING)];
        own.into_iter().chain(shared).collect()
    }
}
