//! Reads the stored columns of one block for its decoder.

use std::ops::Range;
use std::sync::Arc;

use super::head::{BlockHead, ColumnEntry};
use super::{ArchiveReader, ColumnSet};
use crate::storage::ByteOffset;
use p16_codec::{ColumnCodec, ColumnId, ColumnSource, DecodeResult, Need, Strings};

pub struct ColumnReader {
    archive: ArchiveReader,
    block: usize,
    head: BlockHead,
    first_column: ByteOffset,
}

impl ColumnReader {
    pub fn new(archive: &ArchiveReader, block: usize) -> DecodeResult<ColumnReader> {
        let (head, first_column) = archive.head(block)?;
        Ok(ColumnReader { archive: archive.clone(), block, head, first_column })
    }

    fn range(&self, column: &ColumnEntry) -> Range<ByteOffset> {
        self.first_column + column.bytes.start..self.first_column + column.bytes.end
    }

    pub fn prefetch_where(&self, is_wanted: impl Fn(&ColumnId) -> bool) {
        let wanted = self.head.directory.iter().filter(|column| is_wanted(&column.id));
        self.archive.storage().prefetch(&wanted.map(|it| self.range(it)).collect::<Vec<_>>());
    }
}

impl ColumnSource for ColumnReader {
    fn column(&self, id: &ColumnId) -> DecodeResult<Option<(ColumnCodec, Vec<u8>)>> {
        let Some(column) = self.head.directory.iter().find(|column| column.id == *id) else {
            return Ok(None);
        };
        let Range { start, end } = self.range(column);
        let bytes = self.archive.storage().read(start, end - start)?;
        column.check(&bytes)?;
        Ok(Some((column.codec, bytes)))
    }

    fn prefetch(&self, need: Need<'_>) {
        if self.archive.is_remote() {
            let columns = ColumnSet::from(need);
            self.prefetch_where(|id| columns.contains(id, &self.head.info));
            self.archive.prefetch_earlier_names(self.block, &columns);
        }
    }

    fn has_column(&self, id: &ColumnId) -> bool {
        self.head.directory.iter().any(|column| column.id == *id)
    }

    fn name_starts(&self) -> Vec<usize> {
        let group = &self.archive.entries()[self.archive.group_up_to(self.block)];
        group.iter().rev().map(|entry| entry.info.known_names).collect()
    }

    fn names(&self, blocks_back: usize) -> DecodeResult<Arc<Strings>> {
        self.archive.new_names(self.block - blocks_back)
    }
}
