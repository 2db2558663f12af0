//! The codec of level `store`, which is frozen: moves are plain .p16 games, and nothing is
//! compressed.
//!
//! The `san` layout can hold only standard games without null moves. Any other game is written as
//! `squares`, and the column ends with a byte for each game that is 1 for those.

use super::block_codec::MoveEncoder;
use super::material::MaterialEncoder;
use super::moves::{Moves, WordDecoder};
use super::offsets::Offsets;
use super::part::exactly;
use super::tags::TagTable;
use super::{BlockCodec, Column, ColumnCodec, ColumnId, DecodeResult, Extent, Packing};
use p16_chess::game::{ParsedGame, bare};
use p16_chess::word::Layout;

pub struct Store(pub Layout);

impl BlockCodec for Store {
    fn packing(&self) -> &'static Packing {
        &Packing::NONE
    }

    fn move_encoder(&self) -> Box<dyn MoveEncoder> {
        Box::new(WordEncoder { layout: self.0, ..WordEncoder::default() })
    }

    fn decode_moves(
        &self,
        codec: ColumnCodec,
        bytes: Vec<u8>,
        extent: Extent,
    ) -> DecodeResult<Moves> {
        if codec != ColumnCodec::WORDS {
            return Err(codec.unknown(&ColumnId::Moves));
        }
        let flags = if self.0 == Layout::San { extent.games } else { 0 };
        let bytes = exactly(2 * (extent.games + extent.plies) + flags, bytes)?;
        Ok(Moves::Words(WordDecoder { bytes, layout: self.0 }))
    }
}

#[derive(Default)]
struct WordEncoder {
    layout: Layout,
    bytes: Vec<u8>,
    /// By game: 1 if only the `squares` layout can hold it.
    as_squares: Vec<u8>,
    material: MaterialEncoder,
}

impl MoveEncoder for WordEncoder {
    fn push(&mut self, game: &ParsedGame) {
        self.material.push(game);
        let is_plain = bare::is_plain(&game.start, &game.words);
        bare::write(game, if is_plain { self.layout } else { Layout::Squares }, &mut self.bytes);
        self.as_squares.push(u8::from(!is_plain));
    }

    fn finish(mut self: Box<Self>, shared: Vec<Column>, _: &Offsets, _: &TagTable) -> Vec<Column> {
        if self.layout == Layout::San {
            self.bytes.append(&mut self.as_squares);
        }
        let moves = Column { id: ColumnId::Moves, codec: ColumnCodec::WORDS, bytes: self.bytes };
        [moves, self.material.finish(&Packing::NONE)].into_iter().chain(shared).collect()
    }
}
