//! The texts that an archive holds, and the evidence that one of them is some other text.
//! A checksum only proposes a text. A 128-bit hash, or the text itself, then has to agree.

mod search;

pub use search::{Chain, Match};

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use twox_hash::XxHash3_128;

use crate::input::CHUNK_BYTES;
use p16_chess::error::Result;
use p16_chess::pgn::Encoding;
use p16_chess::pgn::split::Splitter;
use p16_read::Pool;
use p16_read::archive::{
    ArchiveReader, GameTexts, Segment, SegmentState, game_checksum, start_key,
};

/// Where the games of a held text are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// In the archive, as this segment of this block.
    Stored { block: usize, segment: usize },
    /// In the text that this run adds, where they end after this many bytes.
    Added { end: u64 },
}

pub struct HeldText {
    pub record: Segment,
    pub encoding: Encoding,
    pub place: Place,
    /// For a text in the archive: its games in its block.
    games: Option<Range<usize>>,
    /// For a text that this run adds: a copy, while there is memory for it.
    copy: Option<Vec<u8>>,
    /// Whether it is no input's text, but what a removal has left of one.
    is_remainder: bool,
}

impl HeldText {
    /// Whether an input may go on with its last game. If another input has done so, or may yet,
    /// a game with a different ending has to be added as a new one.
    pub fn can_grow(&self) -> bool {
        self.record.state != SegmentState::Outgrown && !self.is_remainder
    }
}

/// How much of the text that a run adds is kept at hand, to find shorter copies of it in that run.
const MOST_COPIED_BYTES: usize = 64 << 20;

pub struct HeldTexts {
    archive: Option<ArchiveReader>,
    pool: Pool,
    /// The texts of the archive in order, and then those that this run adds.
    texts: Vec<HeldText>,
    /// The numbers of each block's texts.
    by_block: Vec<Range<usize>>,
    by_len_and_checksum: HashMap<(usize, u32), Vec<usize>>,
    lengths: BTreeSet<usize>,
    by_start_key: HashMap<u32, Vec<usize>>,
    /// For each start key, how many texts were compared in vain.
    misses: HashMap<u32, usize>,
    /// The blocks without records that may start an input, until their start keys are needed.
    unkeyed: Vec<usize>,
    /// The texts that the present file or member has matched. One that has a text twice is not held by
    /// an archive that has it once.
    used: HashSet<usize>,
    copied_bytes: usize,
    last_decoded: Option<(usize, GameTexts)>,
}

impl HeldTexts {
    /// Unless it `trusts_hashes`, only decoding shows that a text is there.
    pub fn of(
        archive: Option<&ArchiveReader>,
        pool: &Pool,
        trusts_hashes: bool,
    ) -> Result<HeldTexts> {
        let mut held = HeldTexts {
            archive: archive.cloned(),
            pool: pool.clone(),
            texts: Vec::new(),
            by_block: Vec::new(),
            by_len_and_checksum: HashMap::new(),
            lengths: BTreeSet::new(),
            by_start_key: HashMap::new(),
            misses: HashMap::new(),
            unkeyed: Vec::new(),
            used: HashSet::new(),
            copied_bytes: 0,
            last_decoded: None,
        };
        let Some(archive) = archive else { return Ok(held) };
        let mut follows_short = true;
        for (block, entry) in archive.entries().iter().enumerate() {
            let records = archive.segments(block).map_err(|error| archive.explain(block, error))?;
            let is_short = entry.info.extent.source_bytes < CHUNK_BYTES;
            let (first, mut games) = (held.texts.len(), 0..0);
            for (segment, mut record) in records.into_iter().enumerate() {
                if record.start_key.is_none() && record.games > 0 && (is_short || follows_short) {
                    held.unkeyed.push(block);
                }
                record.hash.take_if(|_| !trusts_hashes && record.state == SegmentState::Whole);
                games = games.end..games.end + record.games;
                let (encoding, place) = (entry.info.encoding, Place::Stored { block, segment });
                let remainder = record.remainder.map(|(len, checksum)| {
                    let state = SegmentState::Whole;
                    Segment { state, len, checksum, start_key: None, hash: None, ..record.clone() }
                });
                let forms = [(record, false)].into_iter().chain(remainder.map(|it| (it, true)));
                for (record, is_remainder) in forms {
                    let games = Some(games.clone());
                    held.push(HeldText {
                        record,
                        encoding,
                        place,
                        games,
                        copy: None,
                        is_remainder,
                    });
                }
            }
            held.by_block.push(first..held.texts.len());
            follows_short = is_short;
        }
        Ok(held)
    }

    fn push(&mut self, text: HeldText) {
        let Segment { len, checksum, start_key, .. } = text.record;
        let number = self.texts.len();
        self.by_len_and_checksum.entry((len, checksum)).or_default().push(number);
        self.lengths.insert(len);
        if let Some(key) = start_key {
            self.by_start_key.entry(key).or_default().push(number);
        }
        self.texts.push(text);
    }

    /// Takes note of a text that this run adds. It counts from the next file or member on.
    pub fn add(&mut self, record: Segment, encoding: Encoding, place: Place, text: &[u8]) {
        let copy = (self.copied_bytes + text.len() <= MOST_COPIED_BYTES).then(|| text.to_vec());
        self.copied_bytes += copy.as_ref().map_or(0, Vec::len);
        self.used.insert(self.texts.len());
        self.push(HeldText { record, encoding, place, games: None, copy, is_remainder: false });
    }

    /// Marks a text as outgrown, and returns its record.
    pub fn outgrow(&mut self, number: usize) -> Segment {
        let record = &mut self.texts[number].record;
        (record.games, record.state, record.remainder) = (0, SegmentState::Outgrown, None);
        record.removed.clear();
        record.clone()
    }

    pub fn start_text(&mut self) {
        self.used.clear();
    }

    pub fn get(&self, number: usize) -> &HeldText {
        &self.texts[number]
    }

    /// The text that follows one. That of an outgrown text in the archive is its longer copy.
    fn after(&self, number: usize) -> Option<usize> {
        (number + 1..self.texts.len()).find(|&next| self.texts[next].can_grow())
    }

    /// Whether every game of a text that was matched is in the archive.
    pub fn has_all_games(&mut self, number: usize) -> Result<bool> {
        let record = self.texts[number].record.clone();
        if record.state != SegmentState::Outgrown {
            return Ok(!record.has_removed_games());
        }
        let Some(longer) = self.after(number) else { return Ok(false) };
        let start = self.text(longer)?.and_then(|text| text.get(..record.len));
        Ok(start.is_some_and(|start| Some(XxHash3_128::oneshot(start)) == record.hash))
    }

    /// Whether a held text equals `text`, which has its length and checksum.
    fn is(&mut self, number: usize, text: &[u8]) -> Result<bool> {
        if let HeldText { record: Segment { hash: None, .. }, place, .. } = self.texts[number]
            && let Place::Stored { block, .. } = place
        {
            self.hash_blocks_from(block)?;
        }
        Ok(self.texts[number].record.hash == Some(XxHash3_128::oneshot(text)))
    }

    fn starts_with(&mut self, number: usize, start: &[u8]) -> Result<bool> {
        let held = &self.texts[number];
        if !held.record.has_removed_games() {
            return Ok(self.text(number)?.is_some_and(|text| text.starts_with(start)));
        }
        // Each game of `start` must be the next that was kept, or one that was removed.
        let (encoding, removed) =
            (held.encoding, HashSet::<u32>::from_iter(held.record.removed.clone()));
        let Some((texts, kept)) = self.decoded(number)? else { return Ok(false) };
        let mut kept = kept.map(|game| encoding.parsed(texts.of(game..game + 1))).peekable();
        let text = encoding.parsed(start);
        let mut splitter = Splitter::new(&text);
        let mut at = 0;
        while at < text.len() {
            let rest = &text[at..];
            if let Some(game) =
                kept.next_if(|game| rest.starts_with(game) || game.starts_with(rest))
            {
                at += game.len();
                continue;
            }
            let end = splitter.game_end(at);
            if !removed.contains(&game_checksum(&text[at..end])) {
                return Ok(false);
            }
            at = end;
        }
        Ok(true)
    }

    /// The bytes of a held text, if it is whole and at hand.
    fn text(&mut self, number: usize) -> Result<Option<&[u8]>> {
        if self.texts[number].record.state != SegmentState::Whole {
            return Ok(None);
        }
        if self.texts[number].games.is_none() {
            return Ok(self.texts[number].copy.as_deref());
        }
        Ok(self.decoded(number)?.map(|(texts, games)| texts.of(games)))
    }

    /// For a text in the archive: its block, and its games there.
    fn decoded(&mut self, number: usize) -> Result<Option<(&GameTexts, Range<usize>)>> {
        let held = &self.texts[number];
        let (Some(archive), Place::Stored { block, .. }, Some(games)) =
            (&self.archive, held.place, held.games.clone())
        else {
            return Ok(None);
        };
        if self.last_decoded.as_ref().is_none_or(|(decoded, _)| *decoded != block) {
            self.last_decoded = Some((block, decode(archive, block)?));
        }
        Ok(self.last_decoded.as_ref().map(|(_, texts)| (texts, games)))
    }

    /// Decodes a block for the hashes of its texts. The other threads decode the next blocks.
    fn hash_blocks_from(&mut self, first: usize) -> Result<()> {
        let Some(archive) = &self.archive else { return Ok(()) };
        let blocks = first..archive.entries().len().min(first + 2 * self.pool.threads() - 1);
        for (block, texts) in blocks.clone().zip(archive.map_blocks(&self.pool, blocks, decode)) {
            let texts = texts?;
            for held in &mut self.texts[self.by_block[block].clone()] {
                if let Some(games) = held.games.clone().filter(|_| held.record.hash.is_none()) {
                    held.record.hash = Some(XxHash3_128::oneshot(texts.of(games)));
                }
            }
        }
        Ok(())
    }

    fn learn_start_keys(&mut self) -> Result<()> {
        let Some(archive) = self.archive.clone().filter(|_| !self.unkeyed.is_empty()) else {
            return Ok(());
        };
        let key = move |block| {
            let text = archive.first_game_text(block).map_err(|it| archive.explain(block, it));
            text.map(|text| (block, start_key(&text)))
        };
        for result in self.pool.map(std::mem::take(&mut self.unkeyed).into_iter(), key) {
            let (block, key) = result?;
            self.by_start_key.entry(key).or_default().push(self.by_block[block].start);
        }
        Ok(())
    }
}

fn decode(archive: &ArchiveReader, block: usize) -> Result<GameTexts> {
    archive.game_texts(block, |_| {}).map_err(|error| archive.explain(block, error))
}
