//! The head of a block: what the block holds, and a directory of the columns that follow it.

use std::ops::Range;

use super::frame::{BLOCK, Section, skip_extensions};
use super::{GameNumber, is_intact};
use crate::storage::{ByteOffset, Storage};
use p16_chess::pgn::Encoding;
use p16_codec::part::{OUT_OF_RANGE, PartReader, write_varint};
use p16_codec::{
    Column, ColumnCodec, ColumnId, DecodeError, DecodeResult, Extent, Method, Summary,
};

/// A bound on game numbers, so that sums of them cannot overflow.
pub(super) const MOST_GAMES: u64 = 1 << 62;

/// What a block's head and the block table both say of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockInfo {
    pub method: Method,
    pub encoding: Encoding,
    /// The block's position in its group, from 0.
    pub place: u8,
    /// How many games the archive has before it.
    pub first_game: u64,
    pub extent: Extent,
    pub problems: usize,
    /// How many names the earlier blocks of its group added.
    pub known_names: usize,
    pub summary: Summary,
}

impl BlockInfo {
    /// The block's games, counted from 0.
    pub fn games(&self) -> Range<u64> {
        self.first_game..self.first_game + self.extent.games as u64
    }

    /// The number in the archive of a game that is counted from 0 in this block.
    pub fn game_number(&self, game: usize) -> GameNumber {
        GameNumber::from_zero_based(self.first_game + game as u64)
    }

    /// How many of this block's games come before a game of the archive.
    pub fn games_before(&self, game: GameNumber) -> usize {
        game.zero_based().saturating_sub(self.first_game).min(self.extent.games as u64) as usize
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend(self.method.bytes());
        out.extend([self.encoding as u8, self.place]);
        write_varint(self.first_game, out);
        let Extent { games, plies, source_bytes } = self.extent;
        for number in [games, plies, source_bytes, self.problems, self.known_names] {
            write_varint(number as u64, out);
        }
        self.summary.write(out);
    }

    pub fn read(input: &mut PartReader<'_>) -> DecodeResult<BlockInfo> {
        let method = Method::from_bytes(input.array()?)?;
        let encoding = usize::from(input.byte()?);
        let unknown = || DecodeError::Unknown(format!("text encoding {encoding}"));
        let info = BlockInfo {
            method,
            encoding: *Encoding::ALL.get(encoding).ok_or_else(unknown)?,
            place: input.byte()?,
            first_game: input.varint()?,
            extent: Extent {
                games: input.size()?,
                plies: input.size()?,
                source_bytes: input.size()?,
            },
            problems: input.size()?,
            known_names: input.size()?,
            summary: Summary::read(input)?,
        };
        let is_valid = info.extent.is_possible()
            && info.first_game < MOST_GAMES
            && info.problems <= info.extent.games
            && info.known_names <= usize::from(info.place) * 2 * Extent::MAX_GAMES;
        if is_valid { Ok(info) } else { Err(OUT_OF_RANGE) }
    }
}

/// One column in a block's directory.
#[derive(Clone, Debug)]
pub struct ColumnEntry {
    pub id: ColumnId,
    pub codec: ColumnCodec,
    /// Counted from the end of the head.
    pub bytes: Range<u64>,
    checksum: u32,
}

impl ColumnEntry {
    pub fn check(&self, bytes: &[u8]) -> DecodeResult<()> {
        is_intact(bytes, self.checksum)
            .then_some(())
            .ok_or(DecodeError::Corrupt("a column fails its checksum"))
    }
}

#[derive(Clone, Debug)]
pub struct BlockHead {
    pub info: BlockInfo,
    /// The checksum of the block's text as the source had it.
    pub text_checksum: u32,
    pub directory: Vec<ColumnEntry>,
}

impl BlockHead {
    /// The length of all columns.
    pub fn payload_len(&self) -> u64 {
        self.directory.last().map_or(0, |last| last.bytes.end)
    }

    /// The framed head of a block at `offset`. The first column then starts at an even offset,
    /// so that a program can take plain words straight from a map of the file.
    pub fn frame(&self, offset: ByteOffset) -> Vec<u8> {
        let mut body = Vec::new();
        self.info.write(&mut body);
        body.extend(self.text_checksum.to_le_bytes());
        write_varint(self.directory.len() as u64, &mut body);
        for column in &self.directory {
            column.id.write(&mut body);
            body.push(column.codec.0);
            write_varint(column.bytes.end - column.bytes.start, &mut body);
            body.extend(column.checksum.to_le_bytes());
        }
        // A zero is the extension that stands for padding.
        body.resize(body.len() + (offset as usize + body.len()) % 2, 0);
        BLOCK.frame(&body)
    }

    /// The head at an offset, and the offset of its first column.
    pub fn read(
        storage: &dyn Storage,
        offset: ByteOffset,
    ) -> DecodeResult<(BlockHead, ByteOffset)> {
        let body = BLOCK.read(storage, offset)?;
        let mut input = PartReader::new(&body, 0);
        let info = BlockInfo::read(&mut input)?;
        let text_checksum = u32::from_le_bytes(input.array()?);
        let mut head = BlockHead { info, text_checksum, directory: Vec::new() };
        for _ in 0..input.varint()? {
            let id = ColumnId::read(&mut input)?;
            let codec = ColumnCodec(input.byte()?);
            if id.is_unknown_and_needed() {
                return Err(DecodeError::Unknown(id.name()));
            }
            let len = u32::try_from(input.varint()?).or(Err(OUT_OF_RANGE))?;
            let bytes = head.payload_len()..head.payload_len() + u64::from(len);
            head.directory.push(ColumnEntry {
                id,
                codec,
                bytes,
                checksum: u32::from_le_bytes(input.array()?),
            });
        }
        skip_extensions(input)?;
        Ok((head, offset + Section::OVERHEAD + body.len() as u64))
    }
}

/// A block in its stored form. It can be written anywhere in any archive, together with its group.
pub struct FinishedBlock {
    pub head: BlockHead,
    /// The columns, back to back.
    pub payload: Vec<u8>,
}

impl FinishedBlock {
    pub fn new(info: BlockInfo, text_checksum: u32, columns: Vec<Column>) -> FinishedBlock {
        let mut payload = Vec::with_capacity(columns.iter().map(|column| column.bytes.len()).sum());
        let append = |Column { id, codec, bytes }| {
            let start = payload.len() as u64;
            payload.extend_from_slice(&bytes);
            ColumnEntry {
                id,
                codec,
                bytes: start..payload.len() as u64,
                checksum: crc32fast::hash(&bytes),
            }
        };
        let directory = columns.into_iter().map(append).collect();
        FinishedBlock { head: BlockHead { info, text_checksum, directory }, payload }
    }

    /// The columns that follow a head, checked against their checksums.
    pub fn read(
        storage: &dyn Storage,
        head: BlockHead,
        offset: ByteOffset,
    ) -> DecodeResult<FinishedBlock> {
        let sealed = FinishedBlock { payload: storage.read(offset, head.payload_len())?, head };
        sealed.columns().try_for_each(|(column, bytes)| column.check(bytes))?;
        Ok(sealed)
    }

    pub fn columns(&self) -> impl Iterator<Item = (&ColumnEntry, &[u8])> {
        self.head.directory.iter().map(|column| {
            (column, &self.payload[column.bytes.start as usize..column.bytes.end as usize])
        })
    }
}
