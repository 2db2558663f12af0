//! An open archive. Opening reads the header and the index, and a block is read when asked for.

use std::fmt;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::head::BlockHead;
use super::names::NameCache;
use super::{BlockEntry, BlockTable, GameNumber, Info, Sealed, frame};
use crate::codec::{Block, ColumnCodec, ColumnId, ColumnSource, Fault, Strings, decode_names};
use crate::error::{Error, ErrorKind, Result};
use crate::path::display_name;
use crate::storage::Storage;

/// A `.p16a` archive, open for reading. Clones are cheap and share the file.
#[derive(Clone)]
pub struct Archive(Arc<Shared>);

struct Shared {
    name: String,
    path: Option<PathBuf>,
    storage: Box<dyn Storage>,
    index: BlockTable,
    summaries_cover_tags: bool,
    names: NameCache,
}

impl fmt::Debug for Archive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Archive").field("name", &self.0.name).field("games", &self.len()).finish()
    }
}

impl Archive {
    /// Opens a file. It checks the index, and leaves the games to be checked as they are read.
    pub fn open(path: impl AsRef<Path>) -> Result<Archive> {
        Archive::new(Some(path.as_ref()), crate::storage::open(path.as_ref())?)
    }

    /// Opens an archive that is in memory.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Archive> {
        Archive::new(None, Box::new(bytes))
    }

    /// The number of games.
    pub fn len(&self) -> u64 {
        self.0.index.games()
    }

    /// Whether there are no games.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// What is inside, and where the bytes go.
    pub fn info(&self) -> Info {
        Info::new(&self.0.index, self.0.storage.len())
    }

    fn new(path: Option<&Path>, storage: Box<dyn Storage>) -> Result<Archive> {
        let index = match frame::has_magic(&*storage) {
            Ok(false) => return Err(not_archive(&name_of(path))),
            known => known
                .and_then(|_| frame::check_header(&*storage))
                .and_then(|()| BlockTable::read(&*storage)),
        };
        let index = index.map_err(|fault| explain(&name_of(path), None, fault))?;
        Ok(Archive::with_index(path, storage, index))
    }

    /// The index may have gaps, if it was made from what is left of a damaged file.
    pub(super) fn with_index(
        path: Option<&Path>,
        storage: Box<dyn Storage>,
        index: BlockTable,
    ) -> Archive {
        let (name, path) = (name_of(path), path.map(Path::to_owned));
        let summaries_cover_tags = index.summaries_cover_tags();
        Archive(Arc::new(Shared {
            name,
            path,
            storage,
            index,
            summaries_cover_tags,
            names: NameCache::default(),
        }))
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    pub(crate) fn name(&self) -> &str {
        &self.0.name
    }

    pub(crate) fn storage(&self) -> &dyn Storage {
        &*self.0.storage
    }

    pub(crate) fn table(&self) -> &BlockTable {
        &self.0.index
    }

    /// See `BlockTable::summaries_cover_tags`.
    pub(crate) fn summaries_cover_tags(&self) -> bool {
        self.0.summaries_cover_tags
    }

    pub(crate) fn entries(&self) -> &[BlockEntry] {
        &self.0.index.entries
    }

    /// The block that holds a game.
    pub(crate) fn block_of(&self, game: GameNumber) -> usize {
        self.entries().partition_point(|entry| entry.info.games().end <= game.zero_based())
    }

    /// Gives a block's fault the archive's name and the games affected.
    pub(crate) fn explain(&self, block: usize, fault: Fault) -> Error {
        explain(self.name(), Some(self.entries()[block].info.games()), fault)
    }

    pub(super) fn head(&self, block: usize) -> Result<(BlockHead, u64), Fault> {
        let entry = &self.entries()[block];
        let (head, columns) = BlockHead::read(self.storage(), entry.bytes.start)?;
        if head.info != entry.info || columns + head.payload_len() != entry.bytes.end {
            return Err(Fault::Corrupt("a block is not the one that the index lists"));
        }
        Ok((head, columns))
    }

    /// A block as it is stored, with every byte checked.
    pub(crate) fn sealed(&self, block: usize) -> Result<Sealed, Fault> {
        let (head, columns) = self.head(block)?;
        Sealed::read(self.storage(), head, columns)
    }

    fn source(&self, block: usize) -> Result<BlockSource, Fault> {
        let (head, columns) = self.head(block)?;
        Ok(BlockSource { archive: self.clone(), block, head, columns })
    }

    pub(crate) fn block(&self, block: usize) -> Result<Block, Fault> {
        let info = self.entries()[block].info;
        Block::open(Box::new(self.source(block)?), info.method, info.extent)
    }

    /// The names that a block adds to its group's dictionary.
    pub(crate) fn new_names(&self, block: usize) -> Result<Arc<Strings>, Fault> {
        self.0.names.get(block, || match self.source(block)?.column(&ColumnId::Names)? {
            Some((codec, bytes)) => {
                let info = &self.entries()[block].info;
                decode_names(info.method, codec, &bytes, info.extent)
            }
            None => Ok(Strings::default()),
        })
    }

    /// The blocks of a block's group, up to and with itself.
    pub(crate) fn group_up_to(&self, block: usize) -> Range<usize> {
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

fn name_of(path: Option<&Path>) -> String {
    path.map_or("archive in memory".to_owned(), display_name)
}

pub(super) fn not_archive(name: &str) -> Error {
    Error::at(ErrorKind::NotArchive, name, "not a p16 archive")
}

/// `games` are those affected, counted from 0.
pub(super) fn explain(name: &str, games: Option<Range<u64>>, fault: Fault) -> Error {
    let place = match games {
        Some(games) if !games.is_empty() => {
            format!("{name}: games {}-{}", games.start + 1, games.end)
        }
        _ => name.to_owned(),
    };
    match fault {
        Fault::Corrupt(_) => Error::at(ErrorKind::Damaged, place, format_args!("damaged: {fault}")),
        Fault::Unknown(_) => Error::at(ErrorKind::Unsupported, place, fault),
        Fault::Io(_) => Error::at(ErrorKind::Io(io::ErrorKind::Other), place, fault),
    }
}

struct BlockSource {
    archive: Archive,
    block: usize,
    head: BlockHead,
    /// The offset of the first column.
    columns: u64,
}

impl ColumnSource for BlockSource {
    fn column(&self, id: &ColumnId) -> Result<Option<(ColumnCodec, Vec<u8>)>, Fault> {
        let Some(listing) = self.head.directory.iter().find(|listing| listing.id == *id) else {
            return Ok(None);
        };
        let Range { start, end } = listing.bytes;
        let bytes = self.archive.storage().read(self.columns + start, end - start)?;
        listing.check(&bytes)?;
        Ok(Some((listing.codec, bytes)))
    }

    fn name_starts(&self) -> Vec<usize> {
        let group = &self.archive.entries()[self.archive.group_up_to(self.block)];
        group.iter().rev().map(|entry| entry.info.known_names).collect()
    }

    fn names(&self, blocks_back: usize) -> Result<Arc<Strings>, Fault> {
        self.archive.new_names(self.block - blocks_back)
    }
}
