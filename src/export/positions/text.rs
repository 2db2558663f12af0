//! Rows of positions as lines of text: FEN, EPD, CSV or JSON.

use super::PositionTable;
use super::columns::Values;
use super::games::RowChunk;
use super::row::Row;
use crate::export::csv::CsvLines;
use crate::export::jsonl::{write_seconds, write_text};
use crate::rules::Replay;

/// Appends a value as JSON has it, but for the quotes around `Values::Text`. `None` is null.
fn write_value(values: Values, row: &Row<'_>, out: &mut Vec<u8>) -> Option<()> {
    let mut digits = itoa::Buffer::new();
    let text = match values {
        Values::Text(write) => return write(row, out),
        Values::UserText(text) => return text(row).map(|text| write_text(text, out)),
        Values::Seconds(millis) => return millis(row).map(|millis| write_seconds(millis, out)),
        Values::Bool(value) => ["false", "true"][usize::from(value(row)?)],
        Values::UInt16(number) => digits.format(number(row)?),
        Values::Int32(number) => digits.format(number(row)?),
        Values::Int64(number) => digits.format(number(row)),
        Values::Bitboard(squares) => digits.format(squares(row.board()).by_rank()),
    };
    out.extend_from_slice(text.as_bytes());
    Some(())
}

impl PositionTable {
    /// A line for each position, as `write` gives it.
    pub(super) fn lines(&self, chunk: &RowChunk, write: impl Fn(&Replay, &mut Vec<u8>)) -> Vec<u8> {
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
                if let Values::UserText(text) = column.values {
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
                let quote = matches!(column.values, Values::Text(_)).then_some(b'"');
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
