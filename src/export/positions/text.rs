//! Rows of positions as lines of text: FEN, EPD, CSV or JSON.

use super::PositionTable;
use super::columns::PositionValues;
use super::games::RowChunk;
use super::row::PositionRow;
use crate::export::csv::CsvLines;
use crate::export::jsonl::{write_seconds, write_text};
use p16_chess::rules::FullPosition;

/// Appends a value as JSON has it, but for the quotes around `PositionValues::Text`. `None` is null.
fn write_value(values: PositionValues, row: &PositionRow<'_>, out: &mut Vec<u8>) -> Option<()> {
    let mut digits = itoa::Buffer::new();
    let text = match values {
        PositionValues::Text(write) => return write(row, out),
        PositionValues::UserText(text) => return text(row).map(|text| write_text(text, out)),
        PositionValues::Seconds(millis) => {
            return millis(row).map(|millis| write_seconds(millis, out));
        }
        PositionValues::Bool(value) => ["false", "true"][usize::from(value(row)?)],
        PositionValues::UInt16(number) => digits.format(number(row)?),
        PositionValues::Int32(number) => digits.format(number(row)?),
        PositionValues::Int64(number) => digits.format(number(row)),
        PositionValues::Bitboard(squares) => digits.format(squares(row.board()).by_rank()),
    };
    out.extend_from_slice(text.as_bytes());
    Some(())
}

impl PositionTable {
    /// A line for each position, as `write` gives it.
    pub(super) fn lines(
        &self,
        chunk: &RowChunk,
        write: impl Fn(&FullPosition, &mut Vec<u8>),
    ) -> Vec<u8> {
        let mut out = Vec::with_capacity(72 * chunk.rows);
        self.for_each_row(chunk, |row| {
            write(row.position, &mut out);
            out.push(b'\n');
        });
        out
    }

    pub(super) fn csv(&self, chunk: &RowChunk) -> Vec<u8> {
        let mut lines = CsvLines::new();
        let mut field = Vec::new();
        self.for_each_row(chunk, |row| {
            for column in &self.columns {
                if let PositionValues::UserText(text) = column.values {
                    // These lines may go to a terminal.
                    let text = text(row).unwrap_or_default().replace(char::is_control, "\u{FFFD}");
                    lines.push_text(text.as_bytes());
                } else {
                    field.clear();
                    write_value(column.values, row, &mut field);
                    lines.push(&field);
                }
            }
            lines.end_row();
        });
        lines.finish()
    }

    pub(super) fn jsonl(&self, chunk: &RowChunk) -> Vec<u8> {
        let mut out = Vec::new();
        self.for_each_row(chunk, |row| {
            for (at, column) in self.columns.iter().enumerate() {
                out.extend_from_slice(if at == 0 { b"{\"" } else { b",\"" });
                out.extend_from_slice(column.name.as_bytes());
                out.extend_from_slice(b"\":");
                let start = out.len();
                let quote = matches!(column.values, PositionValues::Text(_)).then_some(b'"');
                out.extend(quote);
                if write_value(column.values, row, &mut out).is_some() {
                    out.extend(quote);
                } else {
                    out.truncate(start);
                    out.extend_from_slice(b"null");
                }
            }
            out.extend_from_slice(b"}\n");
        });
        out
    }
}
