//! A block's record of the texts that it was made from. By these records an archive knows which
//! inputs it holds, and where one input's games end and the next one's begin.

use twox_hash::XxHash3_128;

use super::ArchiveReader;
use super::columns::ColumnReader;
use p16_codec::part::{OUT_OF_RANGE, PartReader, write_varint};
use p16_codec::{Column, ColumnCodec, ColumnId, ColumnSource, DecodeResult, Extent};

/// What has become of a segment's text since it was packed. The numbers are in the format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SegmentState {
    /// The segment's games are exactly its text.
    Whole = 0,
    /// Some of its games were removed, but not the last.
    Thinned = 1,
    /// The segment's last game was removed, and perhaps others too.
    EndRemoved = 2,
    /// The last game went on in a longer copy of the input. The games now belong to the next
    /// segment that is not outgrown.
    Outgrown = 3,
}

/// A run of games that came from one text: all of a small file, or about 4 MiB of a large one.
/// Its length, checksum, key and hash describe the text as the input had it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    /// How many of the block's games belong to it.
    pub games: usize,
    pub state: SegmentState,
    pub len: usize,
    pub checksum: u32,
    /// The `start_key` of the text. A block without records has none.
    pub start_key: Option<u32>,
    /// A hash is stored where decoding the text would be slow, or would not give all of it.
    pub hash: Option<u128>,
    /// If some games were removed and some were not: the length and the checksum of what is left.
    pub remainder: Option<(usize, u32)>,
    /// The `game_checksum` of games that were removed, by which a shorter copy of the text is known.
    /// They are dropped if they would take more than a small part of the room.
    pub removed: Vec<u32>,
}

const STATES: [SegmentState; 4] =
    [SegmentState::Whole, SegmentState::Thinned, SegmentState::EndRemoved, SegmentState::Outgrown];
const HAS_HASH: u64 = 4;
const GAMES_SHIFT: u32 = 3;

/// A checksum of a text's first tags and first few moves. A copy that was cut anywhere after
/// those has the same key. Only ASCII counts, so that the lines of UTF-16 are found too.
pub fn start_key(text: &[u8]) -> u32 {
    const MOST_BYTES: usize = 1024;
    const MOVES_BYTES: usize = 48;
    let ascii = text.iter().take(MOST_BYTES).filter(|byte| (1..128).contains(*byte));
    let ascii: Vec<u8> = ascii.copied().collect();
    let mut hasher = crc32fast::Hasher::new();
    for line in ascii.split(|byte| matches!(byte, b'\n' | b'\r')) {
        if line.first().is_some_and(u8::is_ascii_digit) {
            hasher.update(line[..line.len().min(MOVES_BYTES)].trim_ascii_end());
            break;
        }
        hasher.update(line);
    }
    hasher.finalize()
}

/// The checksum of one game's parsed text, without the white space after it.
pub fn game_checksum(text: &[u8]) -> u32 {
    crc32fast::hash(text.trim_ascii_end())
}

impl Segment {
    /// The record of a text that is kept whole, without its hash.
    pub fn whole(text: &[u8], games: usize) -> Segment {
        Segment {
            games,
            state: SegmentState::Whole,
            len: text.len(),
            checksum: crc32fast::hash(text),
            start_key: Some(start_key(text)),
            hash: None,
            remainder: None,
            removed: Vec::new(),
        }
    }

    /// The record of a text that is kept whole, with its hash.
    pub fn hashed(text: &[u8], games: usize) -> Segment {
        Segment { hash: Some(XxHash3_128::oneshot(text)), ..Segment::whole(text, games) }
    }

    pub fn has_removed_games(&self) -> bool {
        matches!(self.state, SegmentState::Thinned | SegmentState::EndRemoved)
    }

    /// Whether it is a text of nothing but white space.
    pub fn is_blank(&self) -> bool {
        self.games == 0 && self.state == SegmentState::Whole
    }

    pub fn encode(segments: &[Segment]) -> Column {
        let mut bytes = Vec::new();
        for segment in segments {
            let has_hash = if segment.hash.is_some() { HAS_HASH } else { 0 };
            let games = (segment.games as u64) << GAMES_SHIFT;
            write_varint(games | has_hash | segment.state as u64, &mut bytes);
            write_varint(segment.len as u64, &mut bytes);
            bytes.extend(segment.checksum.to_le_bytes());
            bytes.extend(segment.start_key.unwrap_or_default().to_le_bytes());
            bytes.extend(segment.hash.iter().flat_map(|hash| hash.to_le_bytes()));
            if let Some((len, checksum)) = segment.remainder {
                write_varint(len as u64, &mut bytes);
                bytes.extend(checksum.to_le_bytes());
            }
            if segment.has_removed_games() {
                write_varint(segment.removed.len() as u64, &mut bytes);
                bytes.extend(segment.removed.iter().flat_map(|checksum| checksum.to_le_bytes()));
            }
        }
        Column { id: ColumnId::Segments, codec: ColumnCodec::RECORDS, bytes }
    }

    fn decode(bytes: &[u8], extent: Extent) -> DecodeResult<Vec<Segment>> {
        let mut input = PartReader::new(bytes, 0);
        let mut segments = Vec::new();
        let mut games_left = extent.games;
        while !input.rest().is_empty() {
            let first = input.varint()?;
            let mut segment = Segment {
                remainder: None,
                removed: Vec::new(),
                games: usize::try_from(first >> GAMES_SHIFT).or(Err(OUT_OF_RANGE))?,
                state: STATES[first as usize % STATES.len()],
                len: input.size()?,
                checksum: u32::from_le_bytes(input.array()?),
                start_key: Some(u32::from_le_bytes(input.array()?)),
                hash: match first & HAS_HASH {
                    0 => None,
                    _ => Some(u128::from_le_bytes(input.array()?)),
                },
            };
            if segment.has_removed_games() && segment.games > 0 {
                segment.remainder = Some((input.size()?, u32::from_le_bytes(input.array()?)));
            }
            for _ in 0..if segment.has_removed_games() { input.varint()? } else { 0 } {
                segment.removed.push(u32::from_le_bytes(input.array()?));
            }
            games_left = games_left.checked_sub(segment.games).ok_or(OUT_OF_RANGE)?;
            let is_valid = (1..=Extent::MAX_SOURCE_BYTES).contains(&segment.len)
                && segment
                    .remainder
                    .is_none_or(|(len, _)| (1..=extent.source_bytes).contains(&len))
                && (segment.state == SegmentState::Whole || segment.hash.is_some())
                && (segment.state != SegmentState::Outgrown || segment.games == 0);
            if !is_valid {
                return Err(OUT_OF_RANGE);
            }
            segments.push(segment);
        }
        if games_left == 0 { Ok(segments) } else { Err(OUT_OF_RANGE) }
    }
}

impl ArchiveReader {
    /// The segments of a block, in order.
    pub fn segments(&self, block: usize) -> DecodeResult<Vec<Segment>> {
        match ColumnReader::new(self, block)?.column(&ColumnId::Segments)? {
            Some((ColumnCodec::RECORDS, bytes)) => {
                Segment::decode(&bytes, self.entries()[block].info.extent)
            }
            Some((codec, _)) => Err(codec.unknown(&ColumnId::Segments)),
            None => Ok(Vec::from_iter(self.whole_block(block)?)),
        }
    }

    /// A block as one segment, which is what a block without records counts as.
    /// `None` if it has no text.
    pub fn whole_block(&self, block: usize) -> DecodeResult<Option<Segment>> {
        let (head, _) = self.head(block)?;
        Ok((head.info.extent.source_bytes > 0).then_some(Segment {
            games: head.info.extent.games,
            state: SegmentState::Whole,
            len: head.info.extent.source_bytes,
            checksum: head.text_checksum,
            start_key: None,
            hash: None,
            remainder: None,
            removed: Vec::new(),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use p16_chess::rules::random::Random;

    #[test]
    fn records_come_back_as_they_were_written() {
        let mut random = Random::new(24);
        let segment = |number: usize| {
            let state = STATES[number % 4];
            let games = if state == SegmentState::Outgrown { 0 } else { random.below(300) };
            let text = vec![number as u8; 1 + random.below(999)];
            let record = if number.is_multiple_of(8) { Segment::whole } else { Segment::hashed };
            let segment = Segment { state, ..record(&text, games) };
            let remainder =
                (segment.has_removed_games() && games > 0).then_some((7, number as u32));
            let removed = vec![9; if segment.has_removed_games() { number % 3 } else { 0 }];
            Segment { remainder, removed, ..segment }
        };
        let segments: Vec<Segment> = (0..40).map(segment).collect();
        let games = segments.iter().map(|segment| segment.games).sum();
        let bytes = Segment::encode(&segments).bytes;
        assert_eq!(
            Segment::decode(&bytes, Extent { games, plies: 0, source_bytes: 9999 }),
            Ok(segments)
        );
        for games in [games - 1, games + 1] {
            assert!(
                Segment::decode(&bytes, Extent { games, plies: 0, source_bytes: 9999 }).is_err()
            );
        }
    }

    #[test]
    fn the_start_key_ends_with_the_first_line_of_moves() {
        let key = |text: &str| start_key(text.as_bytes());
        let game = "\u{FEFF}[Event \"a\"]\n[Round \"1\"]\n\n1. e4 *";
        assert_eq!(key(game), key(&format!("{game}\n\n[Event \"b\"]\n\n1. d4 *\n")));
        assert_ne!(key(game), key(&game.replace("\"1\"", "\"2\"")));
        assert_ne!(key(game), key(&game.replace("e4", "d4")));
    }
}
