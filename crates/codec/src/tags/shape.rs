//! The shapes of a block's tag sections, and the column that stores them with each game's choice.

use super::{TagColumn, TagTable};
use crate::id::{coded_name, name_code};
use crate::part::{Effort, OUT_OF_RANGE, PartReader, PartWriter, write_bytes};
use crate::strings::FirstUse;
use crate::{Column, ColumnId, DecodeResult, Extent, Packing, Strings};
use p16_chess::game::TagTemplate;

/// The most tag names of a block that get a column. It bounds the size of a `TagTable`.
pub const MAX_COLUMNS: usize = 64;
/// A longer name gets no column. It bounds the size of a block's directory.
const MAX_NAME_LEN: usize = 64;

// What starts each slot of a stored shape. Any other byte is the code of a known name,
// for a tag written in the usual way that has a column.
const END: u8 = 0;
const LITERAL: u8 = 1;
const LITERAL_INLINE: u8 = 2;

/// Where a slot's value comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SlotValue {
    Column(u8),
    /// For a name's second use in one game, and for names that get no column.
    Inline(Vec<u8>),
}

/// A frame, and a source for each of its slots.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    pub frame: TagTemplate,
    pub sources: Vec<SlotValue>,
    /// Whether the frame `has_comment`.
    pub has_comment: bool,
}

fn usual_lead(slot: usize) -> &'static [u8] {
    if slot == 0 { b"[" } else { b"\"]\n[" }
}

const USUAL_MIDDLE: &[u8] = b" \"";

/// The place of a name's column, which is added if there is none and there is room.
pub fn column_for(name: &[u8], columns: &mut Vec<TagColumn>) -> Option<u8> {
    if name.len() > MAX_NAME_LEN {
        return None;
    }
    let place = columns.iter().position(|column| column.name == name).unwrap_or(columns.len());
    if place == columns.len() && place < MAX_COLUMNS {
        columns.push(TagColumn::new(name));
    }
    (place < MAX_COLUMNS).then_some(place as u8)
}

impl Shape {
    /// The values that the shape itself holds for a name.
    pub fn inline(&self, name: &[u8]) -> impl Iterator<Item = &[u8]> {
        self.frame.slots.iter().zip(&self.sources).filter_map(move |(&slot, source)| match source {
            SlotValue::Inline(value) if self.frame.name(slot) == name => Some(&value[..]),
            _ => None,
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        let mut written = 0;
        let text = &self.frame.text;
        for (number, (&slot, source)) in self.frame.slots.iter().zip(&self.sources).enumerate() {
            let lead = &text[written..slot.name_start as usize];
            let name = self.frame.name(slot);
            let middle = &text[slot.name_end as usize..slot.gap as usize];
            let usual =
                name_code(name).filter(|_| lead == usual_lead(number) && middle == USUAL_MIDDLE);
            let (kind, texts) = match (source, usual) {
                (SlotValue::Column(_), Some(code)) => (code, &[][..]),
                (SlotValue::Column(_), None) => (LITERAL, &[lead, name, middle][..]),
                (SlotValue::Inline(value), _) => (LITERAL_INLINE, &[lead, name, middle, value][..]),
            };
            out.push(kind);
            texts.iter().for_each(|text| write_bytes(text, &mut out));
            written = slot.gap as usize;
        }
        out.push(END);
        out.extend_from_slice(&text[written..]);
        out
    }

    /// Adds an empty column for each name that needs one.
    pub fn from_bytes(bytes: &[u8], columns: &mut Vec<TagColumn>) -> DecodeResult<Shape> {
        let mut input = PartReader::new(bytes, 0);
        let mut shape = Shape::default();
        // A bit for each column that the shape has used.
        let mut used = 0u64;
        loop {
            let kind = input.byte()?;
            let (lead, name, middle) = match kind {
                END => break,
                LITERAL | LITERAL_INLINE => (input.bytes()?, input.bytes()?, input.bytes()?),
                code => (
                    usual_lead(shape.sources.len()),
                    coded_name(code).ok_or(OUT_OF_RANGE)?,
                    USUAL_MIDDLE,
                ),
            };
            shape.frame.push(&[lead, name, middle].concat(), lead.len()..lead.len() + name.len());
            shape.sources.push(if kind == LITERAL_INLINE {
                SlotValue::Inline(input.bytes()?.to_vec())
            } else {
                let column = column_for(name, columns)
                    .filter(|column| used >> column & 1 == 0)
                    .ok_or(OUT_OF_RANGE)?;
                used |= 1 << column;
                SlotValue::Column(column)
            });
        }
        shape.frame.text.extend_from_slice(input.rest());
        shape.has_comment = shape.frame.has_comment();
        Ok(shape)
    }
}

impl TagTable {
    pub fn encode_shapes(&self, packing: &'static Packing) -> Column {
        let mut shapes = Strings::default();
        let mut first_use = FirstUse::default();
        self.shapes.iter().for_each(|shape| shapes.push(&shape.to_bytes()));
        let references: Vec<u64> =
            self.shape_of.iter().map(|&shape| first_use.reference(shape.into())).collect();
        PartWriter::new(packing)
            .strings(&shapes, Effort::Prose)
            .numbers(&references)
            .finish(ColumnId::TagShapes)
    }

    /// A table whose columns have no cells yet.
    pub fn decode_shapes(mut input: PartReader<'_>, extent: Extent) -> DecodeResult<TagTable> {
        let mut table = TagTable::default();
        let mut first_use = FirstUse::default();
        for bytes in input.strings(extent.games)?.iter() {
            table.shapes.push(Shape::from_bytes(bytes, &mut table.columns)?);
        }
        table.shape_of = input
            .each(extent.games)?
            .into_iter()
            .map(|reference| first_use.number(reference) as u32)
            .collect();
        Ok(table)
    }
}
