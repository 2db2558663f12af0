//! Reads the stored columns of one block for its decoder. Columns that are known to be needed
//! are fetched together, so that a distant storage is asked once.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use super::Archive;
use super::head::{BlockHead, ColumnEntry};
use crate::codec::{ColumnCodec, ColumnId, ColumnSource, Fault, Need, Strings};
use crate::storage::ByteOffset;

pub struct ColumnReader {
    archive: Archive,
    block: usize,
    head: BlockHead,
    first_column: ByteOffset,
    /// For each column of the head's directory.
    states: RefCell<Vec<ColumnState>>,
}

#[derive(Clone, PartialEq)]
enum ColumnState {
    Unread,
    /// The checksum is tested when the column is used.
    Fetched(Vec<u8>),
    /// The decoder has it.
    Used,
}

impl ColumnReader {
    pub fn new(archive: &Archive, block: usize) -> Result<ColumnReader, Fault> {
        let (head, first_column) = archive.head(block)?;
        let states = RefCell::new(vec![ColumnState::Unread; head.directory.len()]);
        Ok(ColumnReader { archive: archive.clone(), block, head, first_column, states })
    }

    fn range(&self, column: &ColumnEntry) -> Range<ByteOffset> {
        self.first_column + column.bytes.start..self.first_column + column.bytes.end
    }
}

/// Whether the decoder is sure to ask for a column. It may ask for others too, as context.
fn is_needed(id: &ColumnId, need: Need<'_>) -> bool {
    match id {
        ColumnId::Offsets | ColumnId::Starts | ColumnId::Problems => true,
        ColumnId::Moves => need.moves,
        ColumnId::Marks => need.marks,
        ColumnId::Clocks => need.clocks,
        ColumnId::Evals => need.evals,
        ColumnId::Layout | ColumnId::Comments => need.layout,
        ColumnId::Heads => need.all_tags || !need.tags.is_empty(),
        ColumnId::Players | ColumnId::Roster => {
            need.wants_tag(b"White") || need.wants_tag(b"Black")
        }
        ColumnId::Ratings => need.wants_tag(b"WhiteElo") || need.wants_tag(b"BlackElo"),
        ColumnId::Tag(name) => need.wants_tag(name),
        _ => false,
    }
}

impl ColumnSource for ColumnReader {
    fn column(&self, id: &ColumnId) -> Result<Option<(ColumnCodec, Vec<u8>)>, Fault> {
        let Some(number) = self.head.directory.iter().position(|column| column.id == *id) else {
            return Ok(None);
        };
        let column = &self.head.directory[number];
        let bytes =
            match std::mem::replace(&mut self.states.borrow_mut()[number], ColumnState::Used) {
                ColumnState::Fetched(bytes) => bytes,
                ColumnState::Unread | ColumnState::Used => {
                    let Range { start, end } = self.range(column);
                    self.archive.storage().read(start, end - start)?
                }
            };
        column.check(&bytes)?;
        Ok(Some((column.codec, bytes)))
    }

    fn prefetch(&self, need: Need<'_>) -> Result<(), Fault> {
        let mut states = self.states.borrow_mut();
        let (ranges, states): (Vec<_>, Vec<_>) = (self.head.directory.iter().zip(&mut *states))
            .filter(|(column, state)| **state == ColumnState::Unread && is_needed(&column.id, need))
            .map(|(column, state)| (self.range(column), state))
            .unzip();
        if !ranges.is_empty() {
            for (state, bytes) in
                states.into_iter().zip(self.archive.storage().read_ranges(&ranges)?)
            {
                *state = ColumnState::Fetched(bytes);
            }
        }
        Ok(())
    }

    fn has_column(&self, id: &ColumnId) -> bool {
        self.head.directory.iter().any(|column| column.id == *id)
    }

    fn name_starts(&self) -> Vec<usize> {
        let group = &self.archive.entries()[self.archive.group_up_to(self.block)];
        group.iter().rev().map(|entry| entry.info.known_names).collect()
    }

    fn names(&self, blocks_back: usize) -> Result<Arc<Strings>, Fault> {
        self.archive.new_names(self.block - blocks_back)
    }
}
