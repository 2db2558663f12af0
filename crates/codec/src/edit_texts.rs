//! The texts of a block's edits, which are mostly comments and side lines. A block stores them as
//! text in the column `comments`, or as data in `notes` and `lines`, whichever is smaller.

use super::layout::Layouts;
use super::notes::{NoteDecoder, NoteEncoder};
use super::part::{Effort, OUT_OF_RANGE, PartWriter};
use super::source::{StoredBlock, get_or_load};
use super::{BlockCodec, Column, ColumnId, DecodeResult, Strings};
use p16_chess::game::ParsedGame;
use p16_chess::game::style::Edit;

/// More text than this, which takes a giant game, stays text. That bounds the encoder's memory.
const MOST_BYTES_AS_DATA: usize = 6 << 20;
/// Up to this much text, both forms are always tried.
const FEW_BYTES: usize = 256 << 10;

pub struct EditTextEncoder {
    codec: &'static dyn BlockCodec,
    texts: Strings,
    notes: Option<Box<NoteEncoder>>,
    stays_text: bool,
}

impl EditTextEncoder {
    pub fn new(codec: &'static dyn BlockCodec) -> EditTextEncoder {
        let stays_text = !codec.packing().uses_zstd;
        EditTextEncoder { codec, texts: Strings::default(), notes: None, stays_text }
    }

    #[inline]
    pub fn push(&mut self, game: &ParsedGame) {
        if game.edits.len() == 0 {
            return;
        }
        game.edits.iter().for_each(|edit| self.texts.push(edit.text));
        let new = || Box::new(NoteEncoder::new(self.codec));
        self.stays_text = self.stays_text
            || self.texts.bytes().len() > MOST_BYTES_AS_DATA
            || self.notes.get_or_insert_with(new).push(game).is_none();
    }

    pub fn finish(self) -> Vec<Column> {
        let Some(notes) = self.notes.filter(|_| !self.stays_text) else {
            return as_text(&self.texts, self.codec);
        };
        let (len, left) = (self.texts.bytes().len(), notes.template_bytes());
        if left > len {
            return as_text(&self.texts, self.codec);
        }
        let as_data = notes.finish();
        // To compress the text as well would double the work, and it seldom wins if most of it fits.
        if len > FEW_BYTES && left < len / 8 {
            return as_data;
        }
        // A column's entry in the directory takes about 8 bytes.
        let size =
            |columns: &Vec<Column>| columns.iter().map(|it| it.bytes.len() + 8).sum::<usize>();
        std::cmp::min_by_key(as_text(&self.texts, self.codec), as_data, size)
    }
}

fn as_text(texts: &Strings, codec: &dyn BlockCodec) -> Vec<Column> {
    let column = || {
        PartWriter::new(codec.packing()).strings(texts, Effort::Prose).finish(ColumnId::Comments)
    };
    (texts.len() > 0).then(column).into_iter().collect()
}

pub enum EditTexts {
    Text(Strings),
    /// The lines are read only once a game needs them. They have a text for each game with edits.
    Data(Box<NoteDecoder>, Option<Strings>),
}

impl EditTexts {
    pub fn load(stored: &StoredBlock) -> DecodeResult<EditTexts> {
        let extent = stored.extent;
        let notes =
            stored.parts(ColumnId::Notes, |input| NoteDecoder::new(input, extent).map(Some))?;
        Ok(match notes {
            Some(notes) => EditTexts::Data(Box::new(notes), None),
            None => EditTexts::Text(
                stored.parts(ColumnId::Comments, |mut input| input.strings(3 * extent.plies))?,
            ),
        })
    }

    /// Adds a game's edits to `parsed`. If they are `Data`, it must have its words, clocks and evaluations.
    pub fn fill(
        &mut self,
        (stored, layouts): (&StoredBlock, &Layouts),
        game: usize,
        parsed: &mut ParsedGame,
    ) -> DecodeResult<()> {
        let Some((first, places)) = layouts.edits(game) else { return Ok(()) };
        match self {
            EditTexts::Text(texts) => {
                (first..).zip(places).try_for_each(|(number, (ply, piece))| {
                    let text = texts.get(number).ok_or(OUT_OF_RANGE)?;
                    parsed.edits.push(Edit { ply, piece, text });
                    Ok(())
                })
            }
            EditTexts::Data(notes, lines) => {
                let load = || {
                    stored.parts(ColumnId::Lines, |mut input| input.strings(stored.extent.games))
                };
                let bytes = get_or_load(lines, load)?.get(layouts.edited_before(game));
                let new_moves = (bytes.unwrap_or_default(), stored.codec);
                let mut edits = std::mem::take(&mut parsed.edits);
                let filled = notes.fill((first, places), parsed, new_moves, &mut edits);
                parsed.edits = edits;
                filled
            }
        }
    }
}
