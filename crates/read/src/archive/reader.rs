//! An open archive. Opening reads the header and the block table, and a block is read when asked for.

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::{fmt, io};

use super::columns::ColumnReader;
use super::head::BlockHead;
use super::names::NameCache;
use super::{BlockEntry, BlockTable, FinishedBlock, GameNumber, Info, frame};
use crate::storage::{ByteOffset, Storage};
use p16_chess::error::{Error, ErrorKind, Result};
use p16_codec::{
    Block, ColumnId, ColumnSource, DecodeError, DecodeResult, Need, Strings, decode_names,
};

/// Ends every message about damage.
pub const SALVAGE_HINT: &str = "salvage keeps the intact games";

/// A `.p16a` archive, open for reading. Clones are cheap and share the file.
#[derive(Clone)]
pub struct ArchiveReader(Arc<Shared>);

struct Shared {
    name: String,
    storage: Box<dyn Storage>,
    table: BlockTable,
    /// Whether the table numbers the games of several joined archives through, unlike their heads.
    is_renumbered: bool,
    summaries_cover_tags: bool,
    names: NameCache,
    fingerprint: OnceLock<u128>,
}

impl fmt::Debug for ArchiveReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Archive").field("name", &self.0.name).field("games", &self.len()).finish()
    }
}

impl ArchiveReader {
    /// The number of games.
    pub fn len(&self) -> u64 {
        self.0.table.games()
    }

    /// Whether there are no games.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// What is inside, and where the bytes go.
    pub fn info(&self) -> Info {
        Info::new(&self.0.table, self.0.storage.len())
    }

    /// Checks the block table. Messages call the archive by `name`.
    pub fn new(name: &str, storage: Box<dyn Storage>) -> Result<ArchiveReader> {
        let table = match frame::has_magic(&*storage) {
            Ok(false) => return Err(not_archive(name)),
            known => known
                .and_then(|_| frame::check_header(&*storage, 0))
                .and_then(|()| BlockTable::read(&*storage)),
        };
        let table = table.map_err(|error| explain(name, &*storage, None, error))?;
        Ok(ArchiveReader::with_table(name, storage, table, false))
    }

    /// The block table may have gaps, if it was made from what is left of a damaged file.
    pub fn with_table(
        name: &str,
        storage: Box<dyn Storage>,
        table: BlockTable,
        is_renumbered: bool,
    ) -> ArchiveReader {
        let summaries_cover_tags = table.summaries_cover_tags();
        ArchiveReader(Arc::new(Shared {
            name: name.to_owned(),
            storage,
            table,
            is_renumbered,
            summaries_cover_tags,
            names: NameCache::default(),
            fingerprint: OnceLock::new(),
        }))
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn storage(&self) -> &dyn Storage {
        &*self.0.storage
    }

    pub(super) fn names(&self) -> &NameCache {
        &self.0.names
    }

    pub(super) fn known_fingerprint(&self) -> &OnceLock<u128> {
        &self.0.fingerprint
    }

    /// A function that gives the archive for as long as something else keeps it open.
    pub fn downgrade(&self) -> impl Fn() -> Option<ArchiveReader> + Send + use<> {
        let shared = Arc::downgrade(&self.0);
        move || shared.upgrade().map(ArchiveReader)
    }

    pub fn table(&self) -> &BlockTable {
        &self.0.table
    }

    /// See `BlockTable::summaries_cover_tags`.
    pub fn summaries_cover_tags(&self) -> bool {
        self.0.summaries_cover_tags
    }

    pub fn entries(&self) -> &[BlockEntry] {
        &self.0.table.entries
    }

    /// Whether the two are clones of one reader.
    pub fn is(&self, other: &ArchiveReader) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The block that holds a game.
    pub fn block_of(&self, game: GameNumber) -> usize {
        self.entries().partition_point(|entry| entry.info.games().end <= game.zero_based())
    }

    /// Gives a block's fault the archive's name and the games affected.
    pub fn explain(&self, block: usize, error: DecodeError) -> Error {
        explain(self.name(), self.storage(), Some(self.entries()[block].info.games()), error)
    }

    /// Gives a fault that belongs to no one block the archive's name.
    pub fn explain_whole(&self, error: DecodeError) -> Error {
        explain(self.name(), self.storage(), None, error)
    }

    /// A block's head, checked against the block table, and the offset of its first column.
    pub(super) fn head(&self, block: usize) -> DecodeResult<(BlockHead, ByteOffset)> {
        let entry = &self.entries()[block];
        self.prefetch_head(block, 0);
        let (mut head, columns) = BlockHead::read(self.storage(), entry.bytes.start)?;
        if self.0.is_renumbered {
            head.info.first_game = entry.info.first_game;
        }
        if head.info != entry.info || columns + head.payload_len() != entry.bytes.end {
            return Err(DecodeError::Corrupt("a block is not the one that the block table lists"));
        }
        Ok((head, columns))
    }

    /// A block as it is stored, with every byte checked.
    pub fn sealed(&self, block: usize) -> DecodeResult<FinishedBlock> {
        let (head, columns) = self.head(block)?;
        FinishedBlock::read(self.storage(), head, columns)
    }

    /// Opens a block. Its columns are read when they are first used.
    pub fn block(&self, block: usize) -> DecodeResult<Block> {
        let info = self.entries()[block].info;
        let columns = ColumnReader::new(self, block)?;
        columns.prefetch(Need::default());
        Block::open(Box::new(columns), info.method, info.extent, &info.summary)
    }

    /// The names that a block adds to its group's dictionary.
    pub fn new_names(&self, block: usize) -> DecodeResult<Arc<Strings>> {
        self.0.names.get(block, || {
            match ColumnReader::new(self, block)?.column(&ColumnId::Names)? {
                Some((codec, bytes)) => {
                    let info = &self.entries()[block].info;
                    decode_names(info.method, codec, &bytes, info.extent)
                }
                None => Ok(Strings::default()),
            }
        })
    }

    /// The blocks of a block's group, up to and including itself.
    pub fn group_up_to(&self, block: usize) -> Range<usize> {
        let entries = self.entries();
        let follows = |&later: &usize| {
            let (before, after) = (&entries[later - 1], &entries[later]);
            // Across a gap there is no telling whether two blocks are of one group.
            before.bytes.end == after.bytes.start
                && before.info.place.checked_add(1) == Some(after.info.place)
        };
        block - (1..=block).rev().take_while(follows).count()..block + 1
    }
}

pub(super) fn not_archive(name: &str) -> Error {
    Error::at(ErrorKind::NotArchive, name, "not a p16 archive")
}

/// `games` are those affected, counted from 0.
pub(super) fn explain(
    name: &str,
    storage: &dyn Storage,
    games: Option<Range<u64>>,
    error: DecodeError,
) -> Error {
    if let DecodeError::Corrupt(_) = error
        && let Err(error) = storage.check_unchanged()
    {
        return Error::io(name, &error);
    }
    let place = match games {
        Some(games) if !games.is_empty() => {
            format!("{name}: games {}-{}", games.start + 1, games.end)
        }
        _ => name.to_owned(),
    };
    match error {
        DecodeError::Corrupt(_) => {
            Error::at(ErrorKind::Damaged, place, format_args!("damaged: {error}; {SALVAGE_HINT}"))
        }
        DecodeError::Unknown(_) => Error::at(ErrorKind::Unsupported, place, error),
        DecodeError::Io(kind, cause) => Error::io(place, &io::Error::new(kind, cause)),
    }
}
