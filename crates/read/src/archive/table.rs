//! The block table: where each block is and what it holds, and the bytes that each column takes.
//! All of it but the mark of a partial archive can be made again from the blocks' heads.

use std::ops::Range;

use twox_hash::XxHash3_128;

use super::BlockInfo;
use super::frame::{self, HEADER_LEN, Section, TABLE, TRAILER_LEN, skip_extensions};
use super::head::BlockHead;
use super::scan::unless_damaged;
use crate::storage::{ByteOffset, Storage};
use p16_codec::part::{PartReader, write_bytes, write_varint};
use p16_codec::{ColumnId, DecodeError, DecodeResult};

/// The most columns that are totalled, however many tag names the blocks have between them.
const MOST_TOTALS: usize = 256;
/// The bit of the flags that marks an archive as partial.
const PARTIAL: u8 = 1;
/// The code of the extension that holds the digest.
const DIGEST: u8 = 128;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockEntry {
    /// Where the block is in the file.
    pub bytes: Range<ByteOffset>,
    pub info: BlockInfo,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockTable {
    pub entries: Vec<BlockEntry>,
    /// The stored bytes of each column, summed over the blocks.
    pub totals: Vec<(ColumnId, u64)>,
    /// Whether some of the source is known to be missing.
    pub is_partial: bool,
    /// A hash of all heads, and so of the checksums of all columns. The first release stored none.
    pub digest: Option<[u8; 16]>,
}

impl Default for BlockTable {
    fn default() -> BlockTable {
        BlockTable {
            entries: Vec::new(),
            totals: Vec::new(),
            is_partial: false,
            digest: Some(BlockTable::FIRST_DIGEST),
        }
    }
}

impl BlockTable {
    pub(super) const FIRST_DIGEST: [u8; 16] = [0; 16];

    pub(super) fn next_digest(digest: [u8; 16], head: &BlockHead) -> [u8; 16] {
        XxHash3_128::oneshot(&[&digest[..], &head.frame(0)].concat()).to_le_bytes()
    }

    pub fn games(&self) -> u64 {
        self.entries.last().map_or(0, |last| last.info.games().end)
    }

    /// Where the blocks end.
    pub fn end(&self) -> ByteOffset {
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

    pub fn push(&mut self, bytes: Range<ByteOffset>, head: &BlockHead) {
        self.entries.push(BlockEntry { bytes, info: head.info });
        self.digest = self.digest.map(|digest| BlockTable::next_digest(digest, head));
        for column in &head.directory {
            let len = column.bytes.end - column.bytes.start;
            match self.totals.iter().position(|(id, _)| *id == column.id) {
                Some(known) => self.totals[known].1 += len,
                None if self.totals.len() < MOST_TOTALS
                    || !matches!(column.id, ColumnId::Tag(_)) =>
                {
                    self.totals.push((column.id.clone(), len));
                }
                None => {}
            }
        }
    }

    /// The stored table and the trailer: all that follows the last block.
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
        if let Some(digest) = self.digest.filter(|_| !self.entries.is_empty()) {
            body.push(DIGEST);
            write_bytes(&digest, &mut body);
        }
        [TABLE.frame(&body), frame::trailer(self.end())].concat()
    }

    /// The table that the trailer points to. It must account for every byte of the file.
    pub fn read(storage: &dyn Storage) -> DecodeResult<BlockTable> {
        const BROKEN: DecodeError = DecodeError::Corrupt(
            "the block table is corrupt, or several archives are joined end to end",
        );
        let offset = frame::read_trailer(storage, storage.len())?;
        /// Ten times the table of a month. A longer one takes a second request.
        const PREFETCHED_BYTES: u64 = 16 << 20;
        storage.prefetch(std::slice::from_ref(&(offset..offset.saturating_add(PREFETCHED_BYTES))));
        match unless_damaged(BlockTable::read_at(storage, offset))? {
            Some((table, end)) if table.end() == offset && end + TRAILER_LEN == storage.len() => {
                Ok(table)
            }
            _ => Err(BROKEN),
        }
    }

    /// The table at an offset, and the offset at which it ends.
    pub(super) fn read_at(
        storage: &dyn Storage,
        offset: ByteOffset,
    ) -> DecodeResult<(BlockTable, ByteOffset)> {
        const INCONSISTENT: DecodeError =
            DecodeError::Corrupt("the block table contradicts itself");
        let body = TABLE.read(storage, offset)?;
        let mut input = PartReader::new(&body, 0);
        let mut table =
            BlockTable { is_partial: input.byte()? & PARTIAL != 0, ..BlockTable::default() };
        for _ in 0..input.varint()? {
            let end = table.end().checked_add(input.varint()?).ok_or(INCONSISTENT)?;
            let info = BlockInfo::read(&mut input)?;
            let next_place = table.entries.last().and_then(|last| last.info.place.checked_add(1));
            if info.first_game != table.games() || info.place != 0 && Some(info.place) != next_place
            {
                return Err(INCONSISTENT);
            }
            table.entries.push(BlockEntry { bytes: table.end()..end, info });
        }
        for _ in 0..input.varint()? {
            table.totals.push((ColumnId::read(&mut input)?, input.varint()?.min(offset)));
        }
        if !table.entries.is_empty() {
            table.digest = None;
        }
        if input.rest().first() == Some(&DIGEST) {
            input.byte()?;
            table.digest = input.bytes()?.try_into().ok();
        }
        skip_extensions(input)?;
        Ok((table, offset + Section::OVERHEAD + body.len() as u64))
    }
}
