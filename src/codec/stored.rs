//! The stored side of a block: where its columns come from, and how each is first decoded.

use std::sync::Arc;

use super::modelled::Notes;
use super::offsets::PerPly;
use super::part::PartReader;
use super::{Codec, ColumnId, Extent, Fault, Method, Strings};

pub const MISSING: Fault = Fault::Corrupt("a column is missing");

/// Where a block's stored columns come from.
pub trait ColumnSource: Send {
    /// A column's bytes, checked against their checksum. `None` if the block has no such column.
    fn column(&self, id: &ColumnId) -> Result<Option<(Codec, Vec<u8>)>, Fault>;

    /// For this block and then for each earlier one of its group, going back: the number that
    /// its first new name has in the group's dictionary.
    fn name_starts(&self) -> Vec<usize>;

    /// The new names of one of those blocks.
    fn names(&self, blocks_back: usize) -> Result<Arc<Strings>, Fault>;
}

/// A column with a value for each ply, in either codec.
pub enum NoteColumn<T> {
    Plain(PerPly<T>),
    Modelled(Notes<T>),
}

pub struct Stored {
    pub source: Box<dyn ColumnSource>,
    pub method: Method,
    pub extent: Extent,
}

/// The value in a slot, which is filled the first time.
#[inline]
pub fn once<T>(
    slot: &mut Option<T>,
    load: impl FnOnce() -> Result<T, Fault>,
) -> Result<&mut T, Fault> {
    match slot {
        Some(value) => Ok(value),
        None => Ok(slot.insert(load()?)),
    }
}

impl Stored {
    /// A column that the block must have.
    pub fn needed(&self, id: &ColumnId) -> Result<(Codec, Vec<u8>), Fault> {
        self.source.column(id)?.ok_or(MISSING)
    }

    /// Decodes a column of parts. One that the block lacks gives the default.
    pub fn parts<T: Default>(
        &self,
        id: ColumnId,
        decode: impl FnOnce(PartReader<'_>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        match self.source.column(&id)? {
            None => Ok(T::default()),
            Some((Codec::PARTS, bytes)) => {
                decode(PartReader::new(&bytes, self.extent.longest_part()))
            }
            Some((unknown, _)) => Err(unknown.unknown(&id)),
        }
    }

    /// `lists` is how many the column has if it is modelled.
    pub fn notes<T: Copy + Default>(
        &self,
        id: ColumnId,
        lists: usize,
        decode: impl FnOnce(PartReader<'_>) -> Result<PerPly<T>, Fault>,
    ) -> Result<NoteColumn<T>, Fault> {
        match self.source.column(&id)? {
            None => Ok(NoteColumn::Plain(PerPly::default())),
            Some((Codec::PARTS, bytes)) => {
                decode(PartReader::new(&bytes, self.extent.longest_part())).map(NoteColumn::Plain)
            }
            Some((Codec::MODEL, bytes)) => {
                Notes::new(&bytes, lists, self.extent).map(NoteColumn::Modelled)
            }
            Some((unknown, _)) => Err(unknown.unknown(&id)),
        }
    }
}
