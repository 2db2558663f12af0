//! Sorts the parts of a damaged file into the archives that they belong to. There is one,
//! unless archives were joined end to end. Repeated stretches of the file are left out.

use std::ops::Range;

use super::frame::{END_MAGIC, HEADER_LEN, MAGIC, TABLE, TRAILER_LEN};
use super::scan::{FoundBlock, FoundPart};
use super::{BlockEntry, BlockTable};
use crate::storage::{ByteOffset, Storage};

/// No block with a game is shorter, so fewer unexplained bytes than this hide no game.
const SHORTEST_BLOCK: u64 = 64;

/// What was found of one archive.
#[derive(Default)]
pub struct JoinedArchive {
    /// Where its header is, or should be.
    start: ByteOffset,
    blocks: Vec<FoundBlock>,
    /// The stored block table, and where it is.
    table: Option<(ByteOffset, BlockTable)>,
    /// The offset that its trailer gives for the block table.
    trailer: Option<ByteOffset>,
    /// Where its table or its trailer shows that it ends.
    end: Option<ByteOffset>,
    /// Where its first trailer ends. That is before `end` if a table or a trailer follows it.
    first_end: Option<ByteOffset>,
    /// A header after its last block, though it had not ended: another archive's, or a stray copy.
    next_header: Option<ByteOffset>,
}

/// The blocks of one archive, and what is known about those that were not found.
pub struct Inventory {
    /// With offsets in the file. There may be gaps.
    pub entries: Vec<BlockEntry>,
    /// The games that it is known to have had.
    pub games: u64,
    /// Whether it may have had more.
    pub is_open_ended: bool,
    /// Whether it was or may have been marked as partial, or blocks are missing.
    pub is_partial: bool,
}

/// The archives of a file, in order. The last is the one that parts are added to.
#[derive(Default)]
pub struct JoinedArchives {
    finished: Vec<JoinedArchive>,
    current: JoinedArchive,
}

impl JoinedArchives {
    pub fn add(&mut self, bytes: Range<ByteOffset>, found_part: FoundPart) {
        match found_part {
            FoundPart::Header if self.current.end.is_some() => {
                // Bytes between two archives may be the remains of a third.
                if let Some(end) = self.current.end.filter(|&end| end < bytes.start) {
                    self.begin(end);
                }
                self.begin(bytes.start);
            }
            FoundPart::Header if bytes.start > 0 => self.current.next_header = Some(bytes.start),
            FoundPart::Header => {}
            FoundPart::Block(block) => self.add_block(block),
            FoundPart::Table(table) => {
                if self.current.has_ended_before(bytes.start, &table) {
                    self.begin_next();
                }
                self.current.table = Some((bytes.start, table));
                self.current.end = Some(bytes.end + TRAILER_LEN);
            }
            FoundPart::Trailer(table_offset) => {
                // A second trailer far behind the first is all that is left of another archive.
                if self.current.end.is_some_and(|end| bytes.start >= end + SHORTEST_BLOCK) {
                    self.begin_next();
                }
                self.current.trailer = Some(table_offset);
                self.current.first_end.get_or_insert(bytes.end);
                self.current.end = Some(bytes.end);
            }
        }
    }

    fn add_block(&mut self, block: FoundBlock) {
        let archive = &mut self.current;
        let first_game = block.head.info.first_game;
        let in_order = archive.blocks.partition_point(|it| it.head.info.games().end <= first_game);
        // The blocks that were found before it, yet hold the same or later games.
        let overlapped = &archive.blocks[in_order..];
        let follows_border = archive.next_header.is_some() || archive.end.is_some();
        let is_copy = overlapped.iter().any(|other| {
            (other.head.info, other.head.text_checksum)
                == (block.head.info, block.head.text_checksum)
        });
        if overlapped.is_empty() {
            let is_unlisted =
                archive.table.as_ref().is_some_and(|(_, table)| !lists(table, &block));
            if is_unlisted || follows_border && first_game == 0 {
                self.begin_next();
            }
        } else if follows_border && (block.is_intact || !is_copy) {
            self.begin_next();
        } else if overlapped.iter().all(|other| !other.is_intact)
            && (is_copy || overlapped[0].head.info.first_game > first_game)
        {
            // The overlapped blocks were stray copies of heads.
            archive.blocks.truncate(in_order);
        } else if is_copy {
            return;
        } else {
            self.begin_next();
        }
        // What seemed to end the archive before this block was a stray copy.
        let JoinedArchive { start, mut blocks, .. } = std::mem::take(&mut self.current);
        blocks.push(block);
        self.current = JoinedArchive { start, blocks, ..JoinedArchive::default() };
    }

    /// Begins an archive whose first part is not its header.
    fn begin_next(&mut self) {
        let archive = &self.current;
        self.begin(archive.next_header.or(archive.end).unwrap_or(archive.blocks_end()));
    }

    fn begin(&mut self, start: ByteOffset) {
        let next = JoinedArchive { start, ..JoinedArchive::default() };
        self.finished.push(std::mem::replace(&mut self.current, next));
    }

    /// Whether nothing of an archive was found, but perhaps a header.
    pub fn is_empty(&self) -> bool {
        self.finished.is_empty() && self.current.blocks.is_empty() && self.current.end.is_none()
    }

    pub fn into_inventories(mut self, storage: &dyn Storage) -> Vec<Inventory> {
        self.finished.push(self.current);
        let starts =
            self.finished.iter().skip(1).map(|archive| archive.start).chain([storage.len()]);
        self.finished
            .iter()
            .zip(starts)
            .map(|(archive, next)| archive.inventory(storage, next))
            .collect()
    }
}

/// Whether a table has an entry that describes a block, at any offset.
fn lists(table: &BlockTable, block: &FoundBlock) -> bool {
    let info = block.head.info;
    let first = table.entries.partition_point(|entry| entry.info.first_game < info.first_game);
    let candidates = table.entries[first..].iter().map(|entry| entry.info);
    candidates.take_while(|it| it.first_game == info.first_game).any(|it| it == info)
}

/// Whether the file has these bytes at an offset. A failed read proves nothing, so it is `false`.
fn has_bytes(storage: &dyn Storage, offset: ByteOffset, bytes: &[u8]) -> bool {
    storage.read(offset, bytes.len() as u64).is_ok_and(|stored| stored == bytes)
}

impl JoinedArchive {
    /// Whether a table at an offset is that of a later archive, of which no block was found.
    fn has_ended_before(&self, offset: ByteOffset, table: &BlockTable) -> bool {
        let Some(end) = self.end else { return false };
        match &self.table {
            // An equal table is a stray copy, unless there is room for its blocks.
            Some((_, own)) => own != table || offset.saturating_sub(table.end()) >= end,
            None => self.blocks.iter().any(|block| !lists(table, block)),
        }
    }

    fn blocks_end(&self) -> ByteOffset {
        self.blocks.last().map_or(self.start + HEADER_LEN, |last| last.bytes.end)
    }

    /// `limit` is where the next archive starts, or the file ends.
    fn inventory(&self, storage: &dyn Storage, limit: ByteOffset) -> Inventory {
        let mut found = BlockTable::default();
        self.blocks.iter().for_each(|block| found.push(block.bytes.clone(), &block.head));
        let mut inventory = match &self.table {
            Some((offset, table)) if self.blocks.iter().all(|block| lists(table, block)) => {
                let entries = self.entries_in_place(*offset, table).unwrap_or(found.entries);
                let is_partial = table.is_partial || entries.len() != table.entries.len();
                Inventory { entries, games: table.games(), is_open_ended: false, is_partial }
            }
            table => {
                let end = self.blocks_end();
                let is_closed =
                    self.trailer.is_some_and(|offset| end.checked_sub(self.start) == Some(offset))
                        || has_bytes(storage, end, TABLE.marker);
                Inventory {
                    games: found.games(),
                    // A table that does not list these blocks is that of a lost archive.
                    is_open_ended: table.is_some()
                        || !is_closed
                        || self.next_header.is_some() && self.end.is_none(),
                    is_partial: !was_complete(storage, end, &found),
                    entries: found.entries,
                }
            }
        };
        // What follows the trailer may be the remains of another archive.
        if let Some(end) = self.end.filter(|&end| end < limit) {
            inventory.is_open_ended |= limit - end >= SHORTEST_BLOCK
                || has_bytes(storage, end, &MAGIC[..1])
                || self.trailer.is_some()
                    && has_bytes(storage, limit - END_MAGIC.len() as u64, END_MAGIC);
        }
        inventory.is_open_ended |= self.has_foreign_end(storage);
        inventory
    }

    /// Whether a second end follows its trailer, and is not proved to be a copy of the first.
    /// Only a digest, or the table's checksum over one, tells archives of the same shape apart.
    fn has_foreign_end(&self, storage: &dyn Storage) -> bool {
        let Some((first_end, end)) = self.first_end.zip(self.end) else { return false };
        let len = end.saturating_sub(first_end);
        let has_digest = self.table.as_ref().is_some_and(|(_, table)| table.digest.is_some());
        let is_copy =
            |start| storage.read(start, len).is_ok_and(|own| has_bytes(storage, first_end, &own));
        let reaches_checksum = len >= TRAILER_LEN + size_of::<u32>() as u64;
        len > 0
            && !(has_digest && reaches_checksum && first_end.checked_sub(len).is_some_and(is_copy))
    }

    /// The stored table's entries with offsets in the file, unless bytes were added or dropped.
    /// They are better than the blocks that were found, since they include those without a head.
    fn entries_in_place(&self, offset: ByteOffset, table: &BlockTable) -> Option<Vec<BlockEntry>> {
        let start = offset.checked_sub(table.end())?;
        let shift = |entry: &BlockEntry| BlockEntry {
            bytes: start + entry.bytes.start..start + entry.bytes.end,
            info: entry.info,
        };
        let entries: Vec<BlockEntry> = table.entries.iter().map(shift).collect();
        let is_in_place = |block: &FoundBlock| {
            entries.binary_search_by_key(&block.bytes.start, |entry| entry.bytes.start).is_ok()
        };
        (start >= self.start && self.blocks.iter().all(is_in_place)).then_some(entries)
    }
}

/// Whether the damaged table at `offset` shows that it listed just these blocks and was not marked
/// as partial. The mark shows twice, in its flag and in the checksum, so one bad byte cannot hide it.
fn was_complete(storage: &dyn Storage, offset: ByteOffset, found: &BlockTable) -> bool {
    /// The marker, the length, the flags and the first bytes after them.
    const START: Range<usize> = 0..12;
    let has = |frame: &[u8], range: &Range<usize>| {
        has_bytes(storage, offset + range.start as u64, &frame[range.clone()])
    };
    // The first release stored no digest.
    [found.digest, None].into_iter().any(|digest| {
        let [complete, partial] = [false, true]
            .map(|is_partial| BlockTable { is_partial, digest, ..found.clone() }.frame());
        let end = complete.len() - TRAILER_LEN as usize;
        let checksum = end - size_of::<u32>()..end;
        has(&complete, &checksum) || has(&complete, &START) && !has(&partial, &checksum)
    })
}
