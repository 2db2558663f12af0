//! Finds blocks without the index, by their own heads: to go on with an unfinished archive,
//! and to see what is left of a damaged one.

use std::ops::Range;
use std::path::Path;

use super::frame::{self, BLOCK, HEADER_LEN, TRAILER_LEN};
use super::head::BlockHead;
use super::reader::{explain, not_archive};
use super::{Archive, BlockTable, Sealed};
use crate::codec::Fault;
use crate::error::Result;
use crate::path::display_name;
use crate::storage::Storage;

pub struct Scanner<'a>(pub &'a dyn Storage);

impl Scanner<'_> {
    /// Adds to `index` the blocks from its end up to `end`, if all of them are there and sound.
    pub fn extend(&self, index: &mut BlockTable, end: u64) -> bool {
        let (mut start, mut blocks) = (index.end(), Vec::new());
        while start < end {
            let Ok((head, columns)) = BlockHead::read(self.0, start) else { return false };
            let Ok(Sealed { head, .. }) = Sealed::read(self.0, head, columns) else { return false };
            let bytes = start..columns + head.payload_len();
            start = bytes.end;
            blocks.push((bytes, head));
        }
        let is_sound = start == end && frame::check_header(self.0).is_ok();
        if is_sound {
            blocks.into_iter().for_each(|(bytes, head)| index.push(bytes, &head));
        }
        is_sound
    }

    /// Every block whose head is sound, whether its columns are or not.
    fn heads(&self) -> Result<BlockTable, Fault> {
        let (mut index, mut from) = (BlockTable::default(), 0);
        while let Some(start) = self.next_marker(from)? {
            from = start + 1;
            match BlockHead::read(self.0, start) {
                // A block that is out of order is stray data, such as a repeated piece of the file.
                Ok((head, columns)) if head.info.first_game >= index.games() => {
                    let end = columns + head.payload_len();
                    index.push(start..end, &head);
                    // If bytes were dropped from the columns, the next block starts among them.
                    from = if Sealed::read(self.0, head, columns).is_ok() { end } else { columns };
                }
                Err(unknown @ Fault::Unknown(_)) => return Err(unknown),
                _ => {}
            }
        }
        Ok(index)
    }

    /// Whether what is left of the stored index shows that it did not mark the archive as partial.
    /// The mark shows twice, in its flag and in the checksum, so one damaged byte cannot hide it.
    fn was_whole(&self, rebuilt: &BlockTable) -> bool {
        const START_WITH_FLAG: usize = 12;
        let [whole, partial] =
            [false, true].map(|is_partial| BlockTable { is_partial, ..rebuilt.clone() }.frame());
        let has = |frame: &[u8], place: Range<usize>| {
            let stored = self.0.read(rebuilt.end() + place.start as u64, place.len() as u64);
            stored.is_ok_and(|stored| stored == frame[place])
        };
        let end = whole.len() - TRAILER_LEN as usize;
        has(&whole, end - 4..end) || has(&whole, 0..START_WITH_FLAG) && !has(&partial, end - 4..end)
    }

    fn next_marker(&self, mut from: u64) -> Result<Option<u64>, Fault> {
        const STEP: u64 = 16 << 10;
        while from < self.0.len() {
            let len = (STEP + BLOCK.marker.len() as u64).min(self.0.len() - from);
            // A sector that cannot be read is damage like any other.
            let bytes = self.0.read(from, len).unwrap_or_default();
            if let Some(at) = memchr::memmem::find(&bytes, BLOCK.marker) {
                return Ok(Some(from + at as u64));
            }
            from += STEP;
        }
        Ok(None)
    }
}

/// An archive, opened as far as it can be.
pub struct Survey {
    /// Its index may have gaps, and its blocks are yet to be checked.
    pub archive: Archive,
    /// What is wrong outside the blocks.
    pub flaw: Option<String>,
    /// Whether games may have followed the last block that was found.
    pub is_open_ended: bool,
}

impl Survey {
    pub fn open(path: &Path) -> Result<Survey> {
        Survey::new(Some(path), crate::storage::open(path)?)
    }

    #[cfg(feature = "dev")]
    pub fn of_bytes(bytes: Vec<u8>) -> Result<Survey> {
        Survey::new(None, Box::new(bytes))
    }

    fn new(path: Option<&Path>, storage: Box<dyn Storage>) -> Result<Survey> {
        let name = path.map(display_name).unwrap_or_default();
        let (header, index) = (frame::check_header(&*storage), BlockTable::read(&*storage));
        let faults = [header.as_ref().err(), index.as_ref().err()];
        let fail = |fault| explain(&name, None, fault);
        if let Some(unknown) =
            faults.into_iter().flatten().find(|fault| matches!(fault, Fault::Unknown(_)))
        {
            return Err(fail(unknown.clone()));
        }
        let flaw = faults.into_iter().flatten().next().map(Fault::to_string);
        let (index, is_open_ended) = match index {
            Ok(index) => (index, false),
            Err(_) => {
                let mut index = Scanner(&*storage).heads().map_err(fail)?;
                if index.end() == HEADER_LEN && !frame::has_magic(&*storage).map_err(fail)? {
                    return Err(not_archive(&name));
                }
                let is_closed = frame::index_offset(&*storage) == Ok(index.end())
                    || storage
                        .read(index.end(), 4)
                        .is_ok_and(|marker| marker == frame::INDEX.marker);
                index.is_partial = !Scanner(&*storage).was_whole(&index);
                (index, !is_closed)
            }
        };
        Ok(Survey { archive: Archive::with_index(path, storage, index), flaw, is_open_ended })
    }
}
