//! What a codec must provide, and what it may replace of the columns that all levels share.
//! These traits are called once for a block, a column or a game, and never for a ply.

use p16_chess::game::ParsedGame;
use p16_chess::word::Word;

use super::moves::Moves;
use super::notes::LineCoder;
use super::offsets::Offsets;
use super::part::PartReader;
use super::source::StoredBlock;
use super::tags::{OpeningTag, TagTable};
use super::{Column, ColumnCodec, DecodeResult, Extent, Packing, Strings, players};

/// One released way to store a block. The default methods give the shared form of each column.
pub trait BlockCodec: Sync {
    /// How the parts of its columns are compressed.
    fn packing(&self) -> &'static Packing;

    fn move_encoder(&self) -> Box<dyn MoveEncoder>;

    fn decode_moves(
        &self,
        codec: ColumnCodec,
        bytes: Vec<u8>,
        extent: Extent,
    ) -> DecodeResult<Moves>;

    /// The model for the lines of moves in one game's notes. With none, they take a byte a move.
    fn line_encoder(&self, _game: &ParsedGame) -> Option<Box<dyn LineCoder>> {
        None
    }

    fn line_decoder<'a>(
        &self,
        _game: &ParsedGame,
        _bytes: &'a [u8],
    ) -> Option<Box<dyn LineCoder + 'a>> {
        None
    }

    /// The likely values of a tag, given the moves from the usual position, the likeliest first.
    /// A value in this list is stored as its place there.
    fn guess_opening(&self, _tag: OpeningTag, _moves: &[Word]) -> Vec<&'static [u8]> {
        Vec::new()
    }

    /// The columns that hold the cells of all tags.
    fn encode_tags(&self, tags: &TagTable, _offsets: &Offsets) -> Vec<Column> {
        tags.encode_cells(self.packing())
    }

    /// Fills in the cells of the tag at `place`, which has none yet. It may fill in others too.
    fn decode_tag(
        &self,
        tags: &mut TagTable,
        place: usize,
        stored: &StoredBlock,
        _offsets: &Offsets,
    ) -> DecodeResult<()> {
        let (codec, bytes) = stored.required(&tags.columns[place].id())?;
        tags.decode_cells(place, codec, stored.reader(&bytes), stored.extent)
    }

    /// The column of the players' names that a block adds to its group.
    fn encode_names(&self, names: &Strings) -> Column {
        players::encode_plain_names(names, self.packing())
    }

    fn decode_names(
        &self,
        codec: ColumnCodec,
        input: PartReader<'_>,
        extent: Extent,
    ) -> DecodeResult<Strings> {
        players::decode_plain_names(codec, input, extent)
    }
}

/// Encodes the moves of one block.
pub trait MoveEncoder: Send {
    fn push(&mut self, game: &ParsedGame);

    /// All columns of the block: the moves first, then `shared`. It may swap one of those for a
    /// smaller form that its `ModelDecoder` reads.
    fn finish(
        self: Box<Self>,
        shared: Vec<Column>,
        offsets: &Offsets,
        tags: &TagTable,
    ) -> Vec<Column>;
}
