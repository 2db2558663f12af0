//! Where a block's stored columns come from, and how they are opened for decoding.

use std::sync::Arc;

use super::part::PartReader;
use super::{BlockCodec, ColumnCodec, ColumnId, DecodeError, DecodeResult, Extent, Need, Strings};

pub const MISSING: DecodeError = DecodeError::Corrupt("a column is missing");

/// Where a block's stored columns come from.
pub trait ColumnSource: Send {
    /// A column's bytes, checked against their checksum. `None` if the block has no such column.
    fn column(&self, id: &ColumnId) -> DecodeResult<Option<(ColumnCodec, Vec<u8>)>>;

    /// Hints that these columns will be read.
    fn prefetch(&self, need: Need<'_>);

    fn has_column(&self, id: &ColumnId) -> bool;

    /// For this block and then for each earlier one of its group, going back: the number that
    /// its first new name has in the group's dictionary.
    fn name_starts(&self) -> Vec<usize>;

    /// The new names of one of those blocks.
    fn names(&self, blocks_back: usize) -> DecodeResult<Arc<Strings>>;
}

/// A block's columns, with what is needed to decode them.
pub struct StoredBlock {
    pub source: Box<dyn ColumnSource>,
    pub codec: &'static dyn BlockCodec,
    pub extent: Extent,
}

/// The value in a slot, which is filled the first time.
#[inline]
pub fn get_or_load<T>(
    slot: &mut Option<T>,
    load: impl FnOnce() -> DecodeResult<T>,
) -> DecodeResult<&mut T> {
    match slot {
        Some(value) => Ok(value),
        None => Ok(slot.insert(load()?)),
    }
}

impl StoredBlock {
    pub fn reader<'a>(&self, bytes: &'a [u8]) -> PartReader<'a> {
        PartReader::of_column(bytes, self.extent, self.codec.packing())
    }
    /// A column that the block must have.
    pub fn required(&self, id: &ColumnId) -> DecodeResult<(ColumnCodec, Vec<u8>)> {
        self.source.column(id)?.ok_or(MISSING)
    }

    /// Decodes a column of parts. One that the block lacks gives the default.
    pub fn parts<T: Default>(
        &self,
        id: ColumnId,
        decode: impl FnOnce(PartReader<'_>) -> DecodeResult<T>,
    ) -> DecodeResult<T> {
        match self.source.column(&id)? {
            None => Ok(T::default()),
            Some((ColumnCodec::PARTS, bytes)) => decode(self.reader(&bytes)),
            Some((unknown, _)) => Err(unknown.unknown(&id)),
        }
    }
}
