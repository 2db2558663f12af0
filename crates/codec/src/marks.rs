//! The marks of moves: a byte for each ply, in those games that have any.

use super::offsets::{Offsets, PerPly};
use super::part::{CUT_SHORT, Effort, PartReader, PartWriter};
use super::{Column, ColumnId, DecodeResult, Packing};
use p16_chess::game::Mark;

#[derive(Default)]
pub struct MarkEncoder {
    present: Vec<u8>,
    bytes: Vec<u8>,
}

impl MarkEncoder {
    pub fn push(&mut self, marks: &[Mark]) {
        self.present.push(u8::from(!marks.is_empty()));
        self.bytes.extend(marks.iter().map(|mark| mark.byte()));
    }

    pub fn finish(self, packing: &'static Packing) -> Option<Column> {
        (!self.bytes.is_empty()).then(|| {
            PartWriter::new(packing)
                .numbers(&self.present)
                .byte_list(&self.bytes, Effort::Symbols)
                .finish(ColumnId::Marks)
        })
    }
}

pub fn decode(mut input: PartReader<'_>, offsets: &Offsets) -> DecodeResult<PerPly<Mark>> {
    let present = input.each(offsets.games())?;
    let bytes = input.byte_list(offsets.total())?;
    let mut rest = &bytes[..];
    let mut marks = PerPly::default();
    for (game, present) in present.into_iter().enumerate() {
        if present != 0 {
            let bytes = rest.split_off(..offsets.plies(game).len()).ok_or(CUT_SHORT)?;
            marks.values.extend(bytes.iter().map(|&byte| Mark::from_byte(byte)));
        }
        marks.end_game();
    }
    Ok(marks)
}
