//! The index: where each block is and what it holds, and the bytes that each column takes.
//! All of it but the mark of a partial archive can be made again from the blocks' heads.

use std::ops::Range;

use super::BlockInfo;
use super::frame::{self, HEADER_LEN, INDEX, Section, TRAILER_LEN, skip_extensions};
use super::head::BlockHead;
use crate::codec::part::{PartReader, write_varint};
use crate::codec::{ColumnId, Fault};
use crate::storage::Storage;

/// The most columns that are totalled, however many tag names the blocks have between them.
const MOST_TOTALS: usize = 256;
const PARTIAL: u8 = 1;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockEntry {
    /// Where the block is in the file.
    pub bytes: Range<u64>,
    pub info: BlockInfo,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BlockTable {
    pub entries: Vec<BlockEntry>,
    pub totals: Vec<(ColumnId, u64)>,
    /// Whether some of the source is known to be missing.
    pub is_partial: bool,
}

impl BlockTable {
    pub fn games(&self) -> u64 {
        self.entries.last().map_or(0, |last| last.info.games().end)
    }

    /// Where the blocks end.
    pub fn end(&self) -> u64 {
        self.entries.last().map_or(HEADER_LEN, |last| last.bytes.end)
    }

    /// Whether the summaries and the dictionaries of names can rule blocks out by players, ratings
    /// and dates. They cover only the usual spellings of those tags, and the totals show whether
    /// any block has another.
    pub fn summaries_cover_tags(&self) -> bool {
        const SUMMARISED: [&[u8]; 6] =
            [b"White", b"Black", b"WhiteElo", b"BlackElo", b"UTCDate", b"Date"];
        // A block has columns for 64 names, and up to four of those are not listed as tags.
        // Past that, a name has no column and so no total.
        const MOST_LISTED_TAGS: usize = 60;
        let names = self.totals.iter().filter_map(|(id, _)| match id {
            ColumnId::Tag(name) => Some(name.as_slice()),
            _ => None,
        });
        let is_respelled = |name: &[u8]| {
            SUMMARISED.iter().any(|&usual| name != usual && name.eq_ignore_ascii_case(usual))
        };
        names.clone().count() < MOST_LISTED_TAGS && !names.clone().any(is_respelled)
    }

    pub fn push(&mut self, bytes: Range<u64>, head: &BlockHead) {
        self.entries.push(BlockEntry { bytes, info: head.info });
        for listing in &head.directory {
            let len = listing.bytes.end - listing.bytes.start;
            match self.totals.iter().position(|(id, _)| *id == listing.id) {
                Some(place) => self.totals[place].1 += len,
                None if self.totals.len() < MOST_TOTALS
                    || !matches!(listing.id, ColumnId::Tag(_)) =>
                {
                    self.totals.push((listing.id.clone(), len));
                }
                None => {}
            }
        }
    }

    /// All that follows the last block.
    pub fn frame(&self) -> Vec<u8> {
        let mut body = vec![u8::from(self.is_partial) * PARTIAL];
        write_varint(self.entries.len() as u64, &mut body);
        for BlockEntry { bytes, info } in &self.entries {
            write_varint(bytes.end - bytes.start, &mut body);
            info.write(&mut body);
        }
        write_varint(self.totals.len() as u64, &mut body);
        for (id, bytes) in &self.totals {
            id.write(&mut body);
            write_varint(*bytes, &mut body);
        }
        [INDEX.frame(&body), frame::trailer(self.end())].concat()
    }

    pub fn read(storage: &dyn Storage) -> Result<BlockTable, Fault> {
        const MISFIT: Fault = Fault::Corrupt("the index does not fit the file");
        let offset = frame::index_offset(storage)?;
        let body = INDEX.read(storage, offset).map_err(|fault| match fault {
            Fault::Corrupt(_) => Fault::Corrupt("the index fails its checksum"),
            other => other,
        })?;
        let mut input = PartReader::new(&body, 0);
        let mut index =
            BlockTable { is_partial: input.byte()? & PARTIAL != 0, ..BlockTable::default() };
        for _ in 0..input.varint()? {
            let end = index.end().checked_add(input.varint()?).ok_or(MISFIT)?;
            let info = BlockInfo::read(&mut input)?;
            let before = index.entries.last().and_then(|last| last.info.place.checked_add(1));
            if info.first_game != index.games() || info.place != 0 && Some(info.place) != before {
                return Err(MISFIT);
            }
            index.entries.push(BlockEntry { bytes: index.end()..end, info });
        }
        for _ in 0..input.varint()? {
            index.totals.push((ColumnId::read(&mut input)?, input.varint()?.min(offset)));
        }
        skip_extensions(input)?;
        let end = offset + Section::OVERHEAD + body.len() as u64 + TRAILER_LEN;
        if index.end() == offset && end == storage.len() { Ok(index) } else { Err(MISFIT) }
    }
}
