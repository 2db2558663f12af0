//! The codec of level `store`, which is frozen: moves are plain .p16 games, and nothing is
//! compressed.
//!
//! The `san` layout can hold only standard games without null moves. Any other game is written as
//! `squares`, and the column ends with a byte for each game that is 1 for those.

use super::block_codec::MoveEncoder;
use super::material::MaterialEncoder;
use super::moves::Moves;
use super::offsets::Offsets;
use super::part::exactly;
use super::tags::TagTable;
use super::{BlockCodec, Column, ColumnCodec, ColumnId, Extent, Fault, Packing};
use crate::game::{ParsedGame, bare};
use crate::rules::Standard;
use crate::word::{Layout, Word};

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
    ) -> Result<Moves, Fault> {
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

pub struct WordDecoder {
    bytes: Vec<u8>,
    layout: Layout,
}

impl WordDecoder {
    /// Passes a game's moves to `each` while it answers `true`.
    #[inline]
    pub fn for_each(
        &self,
        game: usize,
        offsets: &Offsets,
        mut each: impl FnMut(Word) -> bool,
    ) -> Result<(), Fault> {
        let WordDecoder { bytes, layout } = self;
        let is_san = *layout == Layout::San && bytes[bytes.len() - offsets.games() + game] == 0;
        let plies = offsets.plies(game);
        let header_words = game + 1;
        let (words, _) =
            bytes[2 * (plies.start + header_words)..2 * (plies.end + header_words)].as_chunks();
        let mut position = Standard::START;
        for bits in words.iter().map(|&bytes| u16::from_le_bytes(bytes)) {
            let word = if is_san {
                bare::play(&mut position, bits, Layout::San).map_err(Fault::Corrupt)?
            } else {
                Word::from_bits(bits)
            };
            if !each(word) {
                break;
            }
        }
        Ok(())
    }
}
