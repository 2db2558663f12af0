//! Finds blocks without the block table, by their markers and heads: to continue an unfinished
//! archive, and to see what is left of a damaged one.

use std::io;
use std::ops::Range;

use super::frame::{self, BLOCK, END_MAGIC, HEADER_LEN, MAGIC, TABLE, TRAILER_LEN};
use super::head::BlockHead;
use super::{BlockTable, FinishedBlock};
use crate::storage::{ByteOffset, Storage};
use p16_codec::{DecodeError, DecodeResult};

/// Every marker and magic number has these bytes at or near its start.
const SIGNATURE: &[u8] = b"p16";
/// How much of a file is searched at a time.
const SEARCH_BYTES: u64 = 16 << 10;
/// How much of it a server is asked for at a time.
const PREFETCH_BYTES: u64 = 4 << 20;

/// Reads the structures of an archive at any offset.
pub struct BlockScanner<'a>(pub &'a dyn Storage);

/// A structure whose own checksum holds.
pub(super) enum FoundPart {
    Header,
    Block(FoundBlock),
    /// A block table, whose offsets are counted from its own archive's header.
    Table(BlockTable),
    /// With the offset that it gives for the block table.
    Trailer(ByteOffset),
}

pub(super) struct FoundBlock {
    pub bytes: Range<ByteOffset>,
    pub head: BlockHead,
    /// Whether its columns pass their checksums too.
    pub is_intact: bool,
}

/// `None` for damage. Other faults say nothing against the bytes, and stay errors.
pub(super) fn unless_damaged<T>(result: DecodeResult<T>) -> DecodeResult<Option<T>> {
    match result {
        Err(DecodeError::Corrupt(_)) => Ok(None),
        other => other.map(Some),
    }
}

impl BlockScanner<'_> {
    /// Adds to `table` the blocks from its end up to `end`, if all of them are there and intact,
    /// and returns whether they are. A failed read is an error.
    pub fn extend(&self, table: &mut BlockTable, end: ByteOffset) -> io::Result<bool> {
        let blocks = frame::check_header(self.0, 0).and_then(|()| self.blocks(table.end()..end));
        match blocks {
            Ok(blocks) => blocks.into_iter().for_each(|(bytes, head)| table.push(bytes, &head)),
            Err(DecodeError::Io(kind, cause)) => return Err(io::Error::new(kind, cause)),
            Err(_) => return Ok(false),
        }
        Ok(true)
    }

    /// The intact blocks that fill a range exactly.
    fn blocks(
        &self,
        range: Range<ByteOffset>,
    ) -> DecodeResult<Vec<(Range<ByteOffset>, BlockHead)>> {
        let mut blocks = Vec::new();
        let mut start = range.start;
        while start < range.end {
            let (head, columns) = BlockHead::read(self.0, start)?;
            let FinishedBlock { head, .. } = FinishedBlock::read(self.0, head, columns)?;
            let end = columns + head.payload_len();
            blocks.push((start..end, head));
            start = end;
        }
        if start == range.end {
            Ok(blocks)
        } else {
            Err(DecodeError::Corrupt("a block overruns the range"))
        }
    }

    /// Passes each part of the file to `visit`, with its range, in order. A failed read goes
    /// to `on_failed_read`, and the search continues behind it unless that returns an error.
    pub(super) fn for_each_found_part(
        &self,
        mut visit: impl FnMut(Range<ByteOffset>, FoundPart),
        mut on_failed_read: impl FnMut(DecodeError) -> DecodeResult<()>,
    ) -> DecodeResult<()> {
        let mut from = 0;
        while from < self.0.len() {
            let ahead = from.next_multiple_of(PREFETCH_BYTES) + PREFETCH_BYTES;
            self.0.prefetch(std::slice::from_ref(&(from..ahead)));
            // Windows overlap, so that a marker near the end of one is whole in it.
            let len = (SEARCH_BYTES + END_MAGIC.len() as u64).min(self.0.len() - from);
            let window = match self.0.read(from, len) {
                Ok(window) => window,
                Err(error) => on_failed_read(error.into()).map(|()| Vec::new())?,
            };
            let mut next = from;
            for at in memchr::memmem::find_iter(&window, SIGNATURE) {
                let offset = from + at as u64;
                if offset < next || at as u64 >= SEARCH_BYTES {
                    continue;
                }
                match unless_damaged(self.found_part(&window[at..], offset)) {
                    Ok(Some(Some((bytes, found_part)))) => {
                        // If bytes were dropped from a block's columns, the next starts among them.
                        if !matches!(&found_part, FoundPart::Block(block) if !block.is_intact) {
                            next = bytes.end;
                        }
                        visit(bytes, found_part);
                    }
                    Ok(_) => {}
                    Err(failure @ DecodeError::Io(..)) => on_failed_read(failure)?,
                    Err(unknown) => return Err(unknown),
                }
            }
            from = next.max(from + SEARCH_BYTES);
        }
        Ok(())
    }

    /// The structure whose signature is at `offset`, where the file continues with `bytes`.
    fn found_part(
        &self,
        bytes: &[u8],
        offset: ByteOffset,
    ) -> DecodeResult<Option<(Range<ByteOffset>, FoundPart)>> {
        let end_of_magic = offset + END_MAGIC.len() as u64;
        Ok(Some(if bytes.starts_with(BLOCK.marker) {
            let (head, columns) = BlockHead::read(self.0, offset)?;
            let bytes = offset..columns + head.payload_len();
            // Columns that cannot be read now are tried again, and reported, with the block.
            let is_intact = FinishedBlock::read(self.0, head.clone(), columns).is_ok();
            (bytes.clone(), FoundPart::Block(FoundBlock { bytes, head, is_intact }))
        } else if bytes.starts_with(TABLE.marker) {
            let (table, end) = BlockTable::read_at(self.0, offset)?;
            (offset..end, FoundPart::Table(table))
        } else if bytes.starts_with(END_MAGIC) {
            let table_offset = frame::read_trailer(self.0, end_of_magic)?;
            (end_of_magic - TRAILER_LEN..end_of_magic, FoundPart::Trailer(table_offset))
        } else if bytes.starts_with(&MAGIC[1..]) && offset > 0 {
            frame::check_header(self.0, offset - 1)?;
            (offset - 1..offset - 1 + HEADER_LEN, FoundPart::Header)
        } else {
            return Ok(None);
        }))
    }
}
