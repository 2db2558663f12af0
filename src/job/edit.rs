//! Encodes a stored block again: with some games removed, with a game that has grown, or just
//! read afresh. The records of its segments follow, so the archive still knows its inputs.

use std::collections::BTreeMap;
use std::ops::Range;

use super::block_builder::{BlockBuilder, read_games};
use super::problems::{Findings, GameError};
use crate::input::text_sections;
use p16_chess::game::ParsedGame;
use p16_chess::pgn::{Encoding, count_lines};
use p16_codec::DecodeResult;
use p16_read::archive::{ArchiveReader, GameTexts, Segment, SegmentState, game_checksum};

/// A segment keeps the checksums of this many removed games, and one more for each game that stays.
const FREE_CHECKSUMS: usize = 16;

/// How a segment's text went on in a longer copy of its input, up to the end of a game.
#[derive(Clone, Debug)]
pub struct Growth {
    /// The bytes to add to the segment's last game. If that game was removed, they are whole games.
    pub added: Vec<u8>,
    /// The record of the longer text.
    pub grown: Segment,
    /// The records of the shorter texts, the oldest first.
    pub outgrown: Vec<Segment>,
}

/// What is to change in one block.
#[derive(Clone, Debug, Default)]
pub struct Edit {
    /// The games to remove, counted from 0 in the block, in rising order.
    pub removed: Vec<u16>,
    /// By the number of the segment in the block.
    pub growths: BTreeMap<usize, Growth>,
    /// Whether the text is parsed again. Otherwise each game stays the game that it was read as.
    pub reads_afresh: bool,
}

impl Edit {
    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.growths.is_empty() && !self.reads_afresh
    }

    fn removes(&self, game: usize) -> bool {
        self.removed.binary_search(&(game as u16)).is_ok()
    }
}

/// A block that is decoded, and ready to be encoded again.
pub struct DecodedBlock {
    encoding: Encoding,
    segments: Vec<Segment>,
    texts: GameTexts,
    /// The list is empty if the games are to be read afresh.
    games: Vec<ParsedGame>,
    edit: Edit,
}

impl DecodedBlock {
    pub fn new(
        archive: &ArchiveReader,
        block: usize,
        segments: Vec<Segment>,
        edit: Edit,
    ) -> DecodeResult<DecodedBlock> {
        let mut games = Vec::new();
        let keep = |game: &ParsedGame| games.extend((!edit.reads_afresh).then(|| game.clone()));
        let texts = archive.game_texts(block, keep)?;
        let encoding = archive.entries()[block].info.encoding;
        Ok(DecodedBlock { encoding, segments, texts, games, edit })
    }

    /// Adds the edited block to `builder`. Only games that are parsed again can be problems here.
    pub fn encode(&self, builder: &mut BlockBuilder) -> Result<Findings, GameError> {
        let mut found = Findings::default();
        let mut first = 0;
        for (number, segment) in self.segments.iter().enumerate() {
            let games = first..first + segment.games;
            first = games.end;
            let is_whole = segment.state == SegmentState::Whole;
            let more = match is_whole && (self.edit.reads_afresh || segment.games == 0) {
                true => self.read_whole(self.texts.of(games), builder),
                false => self.carry_over(segment, games, self.edit.growths.get(&number), builder),
            };
            found.extend(more.map_err(|error| found.place(error))?);
        }
        Ok(found)
    }

    /// What was stored as UTF-16 may have other text joined to it, which is then read as such.
    fn read_whole(&self, source: &[u8], builder: &mut BlockBuilder) -> Result<Findings, GameError> {
        if self.encoding == Encoding::Bytes {
            return builder.push_text(source, self.encoding);
        }
        let mut found = Findings::default();
        let sections = text_sections(source, self.encoding).expect("memory can be read");
        for (encoding, text) in sections {
            found.extend(builder.push_text(&text, encoding).map_err(|error| found.place(error))?);
        }
        Ok(found)
    }

    /// Adds the games that stay of a segment, one by one, so that none runs into its new neighbour.
    fn carry_over(
        &self,
        segment: &Segment,
        games: Range<usize>,
        growth: Option<&Growth>,
        builder: &mut BlockBuilder,
    ) -> Result<Findings, GameError> {
        let mut kept: Vec<usize> = games.clone().filter(|&game| !self.edit.removes(game)).collect();
        let mut record = segment.clone();
        if kept.len() < games.len() {
            if segment.state == SegmentState::Whole {
                record = Segment::hashed(self.texts.of(games.clone()), 0);
            }
            for game in games.clone().filter(|&game| self.edit.removes(game)) {
                let text = self.encoding.parsed(self.texts.of(game..game + 1));
                record.removed.push(game_checksum(&text));
            }
            record.removed.truncate(kept.len() + FREE_CHECKSUMS);
            let ends_removed =
                segment.state == SegmentState::EndRemoved || self.edit.removes(games.end - 1);
            record.state =
                if ends_removed { SegmentState::EndRemoved } else { SegmentState::Thinned };
        }
        let mut grown_text = Vec::new();
        if let Some(growth) = growth {
            let last = kept.pop_if(|_| segment.state != SegmentState::EndRemoved);
            grown_text.extend(last.map_or(&[][..], |last| self.texts.of(last..last + 1)));
            grown_text.extend(&growth.added);
            for outgrown in &growth.outgrown {
                builder.push_games(&[], &[], self.encoding, Some(outgrown.clone()))?;
            }
            record = growth.grown.clone();
        }

        let mut found = Findings::default();
        let mut source = Vec::new();
        let mut parsed = Vec::new();
        let mut parse = |text: &[u8], found: &mut Findings| {
            let text = self.encoding.parsed(text);
            let more = read_games(&text, |game, _| {
                parsed.push(game.clone());
                Ok(())
            });
            more.map_err(|error| found.place(error)).map(|more| found.extend(more))
        };
        for &game in &kept {
            let text = self.texts.of(game..game + 1);
            source.extend_from_slice(text);
            if self.edit.reads_afresh {
                parse(text, &mut found)?;
            } else {
                found.games += 1;
                found.lines += count_lines(text) as u64;
            }
        }
        parse(&grown_text, &mut found)?;
        source.extend(grown_text);
        let decoded = kept.iter().filter_map(|&game| self.games.get(game));
        let games: Vec<&ParsedGame> = decoded.chain(&parsed).collect();
        let record = Some(record).filter(|record| record.state != SegmentState::Whole);
        builder.push_games(&games, &source, self.encoding, record).map(|()| found)
    }
}
