//! The columns of tags. Both players share one column, and so do the ratings. Every other tag has
//! its own, which is coded given the players and at most one related tag.

pub mod guess;
pub mod people;

use super::PACKING;
use super::coder::{RangeDecoder, RangeEncoder};
use crate::offsets::Offsets;
use crate::part::PartWriter;
use crate::source::StoredBlock;
use crate::tags::{SIDES, TagColumn, TagTable};
use crate::{Column, ColumnCodec, ColumnId, DecodeResult, fast1};
use people::RATINGS;

/// The stored column that holds a tag's cells.
fn column_id(column: &TagColumn) -> ColumnId {
    if RATINGS.contains(&&column.name[..]) { ColumnId::Ratings } else { column.id() }
}

/// The columns of all cells, in order of first use.
pub fn encode(table: &TagTable, offsets: &Offsets) -> Vec<Column> {
    let mut columns: Vec<Column> = Vec::new();
    for (place, column) in table.columns.iter().enumerate() {
        let id = column_id(column);
        if columns.iter().any(|column| column.id == id) {
            continue;
        }
        let mut writer = PartWriter::new(&PACKING);
        let coder = RangeEncoder::default();
        let coder = match id {
            ColumnId::Players => people::code_players(coder, table, &mut Default::default()),
            ColumnId::Ratings => {
                for column in RATINGS.iter().filter_map(|name| table.column(name)) {
                    column.write_texts(&mut writer);
                }
                people::code_ratings(coder, table, offsets, &mut Default::default())
            }
            _ => {
                column.write_texts(&mut writer);
                guess::code(coder, table, place, offsets, &mut Vec::new())
            }
        };
        let modelled = writer.finish_with_stream(id, &coder.finish());
        // zstd beats the model on values that repeat in long runs.
        let plain = matches!(modelled.id, ColumnId::Tag(_)).then(|| column.encode(&fast1::PACKING));
        columns.push(
            plain.filter(|plain| plain.bytes.len() < modelled.bytes.len()).unwrap_or(modelled),
        );
    }
    columns
}

/// Fills in the cells of the tag at `place`, and before them those that they were coded from.
pub fn decode(
    table: &mut TagTable,
    place: usize,
    stored: &StoredBlock,
    offsets: &Offsets,
) -> DecodeResult<()> {
    if !table.columns[place].cells.is_empty() {
        return Ok(());
    }
    let id = column_id(&table.columns[place]);
    let (codec, bytes) = stored.required(&id)?;
    let mut input = stored.reader(&bytes);
    let parent = match (codec, &id) {
        (ColumnCodec::MODEL, ColumnId::Players) => {
            let mut cells = Default::default();
            people::code_players(RangeDecoder::new(&bytes), table, &mut cells);
            table.set_cells(SIDES, cells);
            return Ok(());
        }
        (ColumnCodec::MODEL, ColumnId::Ratings) => Some(&b"TimeControl"[..]),
        (ColumnCodec::MODEL, _) => guess::parent_of(&table.columns[place].name),
        (_, ColumnId::Ratings) => return Err(codec.unknown(&id)),
        _ => return table.decode_cells(place, codec, input, stored.extent),
    };
    for name in SIDES.into_iter().chain(parent) {
        if let Some(earlier) = table.place(name) {
            decode(table, earlier, stored, offsets)?;
        }
    }
    if id == ColumnId::Ratings {
        for place in RATINGS.map(|name| table.place(name)).into_iter().flatten() {
            table.columns[place].read_texts(&mut input, stored.extent)?;
        }
        let mut cells = Default::default();
        people::code_ratings(RangeDecoder::new(input.rest()), table, offsets, &mut cells);
        table.set_cells(RATINGS, cells);
    } else {
        table.columns[place].read_texts(&mut input, stored.extent)?;
        let mut cells = Vec::with_capacity(stored.extent.games);
        guess::code(RangeDecoder::new(input.rest()), table, place, offsets, &mut cells);
        table.columns[place].cells = cells;
    }
    Ok(())
}
