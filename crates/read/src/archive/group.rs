//! Assigns blocks to groups, which share a dictionary of player names. A block goes from
//! `UngroupedBlock` to `GroupedBlock` in order, and from there to `FinishedBlock` on any thread.

use std::sync::{Arc, Mutex, PoisonError};

use super::{ArchiveReader, BlockInfo, FinishedBlock};
use p16_chess::pgn::Encoding;
use p16_codec::{
    Column, ColumnId, DecodeResult, Dictionary, EncodedGames, Extent, Method, Players,
    encode_roster,
};

/// A group is full with this many blocks, or this much text or names.
const GROUP_BLOCKS: u8 = 32;
const GROUP_TEXT: usize = 160 << 20;
const GROUP_NAMES: usize = 4 << 20;

/// An encoded block that belongs to no group yet.
pub struct UngroupedBlock {
    pub encoded: EncodedGames,
    pub method: Method,
    pub encoding: Encoding,
    pub source_bytes: usize,
    pub text_checksum: u32,
}

impl UngroupedBlock {
    /// A block of `text`, which is not UTF-16.
    pub fn new(encoded: EncodedGames, method: Method, text: &[u8]) -> UngroupedBlock {
        let (source_bytes, text_checksum) = (text.len(), crc32fast::hash(text));
        UngroupedBlock { encoded, method, encoding: Encoding::Bytes, source_bytes, text_checksum }
    }
}

impl ArchiveReader {
    /// Takes a stored block out of its group, so that it can join another. No game is decoded.
    pub fn ungrouped(&self, block: usize) -> DecodeResult<UngroupedBlock> {
        let stored = self.sealed(block)?;
        let BlockInfo { method, encoding, extent, problems, summary, .. } = stored.head.info;
        let columns = stored
            .columns()
            .filter(|(entry, _)| !matches!(entry.id, ColumnId::Roster | ColumnId::Names))
            .map(|(entry, bytes)| Column {
                id: entry.id.clone(),
                codec: entry.codec,
                bytes: bytes.to_vec(),
            });
        let players = Players::new(self.block(block)?.player_names()?);
        let Extent { games, plies, source_bytes } = extent;
        let encoded =
            EncodedGames { columns: columns.collect(), players, games, plies, problems, summary };
        let text_checksum = stored.head.text_checksum;
        Ok(UngroupedBlock { encoded, method, encoding, source_bytes, text_checksum })
    }
}

#[derive(Default)]
pub struct Grouper {
    dictionary: Arc<Mutex<Dictionary>>,
    method: Method,
    blocks: u8,
    text: usize,
    /// The length of each block's distinct names, summed.
    names: usize,
}

impl Grouper {
    /// Gives a block its place in a group, and returns the step that adds its players to the dictionary.
    /// Those steps may run on another thread, in the order in which they were made.
    pub fn place(&mut self, block: UngroupedBlock) -> impl FnOnce() -> GroupedBlock + Send + use<> {
        if block.method != self.method || self.blocks == u8::MAX {
            self.end_group();
            self.method = block.method;
        }
        let EncodedGames { games, plies, problems, summary, .. } = block.encoded;
        let mut info = BlockInfo {
            method: block.method,
            encoding: block.encoding,
            place: self.blocks,
            first_game: 0,
            extent: Extent { games, plies, source_bytes: block.source_bytes },
            problems,
            known_names: 0,
            summary,
        };
        self.blocks += 1;
        self.text += block.source_bytes;
        self.names += block.encoded.players.names.bytes().len();
        let dictionary = Arc::clone(&self.dictionary);
        move || {
            let mut dictionary = dictionary.lock().unwrap_or_else(PoisonError::into_inner);
            if info.place == 0 {
                dictionary.clear();
            }
            info.known_names = dictionary.len();
            GroupedBlock { info, back_references: dictionary.admit(&block.encoded.players), block }
        }
    }

    /// Returns whether the group ended. If so, later blocks depend on none before them.
    pub fn end_group_if_full(&mut self) -> bool {
        let is_full =
            self.blocks >= GROUP_BLOCKS || self.text >= GROUP_TEXT || self.names >= GROUP_NAMES;
        if is_full {
            self.end_group();
        }
        is_full
    }

    pub fn end_group(&mut self) {
        self.blocks = 0;
        self.text = 0;
        self.names = 0;
    }
}

/// A block whose players are in its group's dictionary.
pub struct GroupedBlock {
    info: BlockInfo,
    /// For each player, how far back the name is in the dictionary, or 0 if it is new.
    back_references: Vec<u32>,
    block: UngroupedBlock,
}

impl GroupedBlock {
    /// Encodes the block's player names, which completes it.
    pub fn seal(self) -> FinishedBlock {
        let mut columns = self.block.encoded.columns;
        columns.extend(encode_roster(
            &self.block.encoded.players.names,
            &self.back_references,
            self.info.method,
        ));
        FinishedBlock::new(self.info, self.block.text_checksum, columns)
    }
}
