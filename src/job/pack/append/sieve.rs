//! Divides each input of an append into what the archive holds already and what is new.

use std::collections::BTreeMap;

use super::held::{Chain, HeldTexts, Match, Place};
use crate::input::{CHUNK_BYTES, Chunk, Chunks, Text, UncutText};
use crate::job::edit::Growth;
use p16_chess::error::Result;
use p16_chess::pgn::split::{Splitter, is_blank};
use p16_chess::pgn::{Encoding, count_lines};
use p16_read::Pool;
use p16_read::archive::{ArchiveReader, Segment, SegmentState};

/// A part of a text, in order.
pub enum Part {
    /// So many lines are held, and they end this far into the input.
    Held {
        lines: u64,
        position: u64,
    },
    New(Result<Chunk>),
}

/// How much of one input the archive held.
#[derive(Clone, Copy, Debug, Default)]
pub struct Coverage {
    pub has_held_text: bool,
    pub has_new_text: bool,
    /// Some of the held text's games were removed since. Only a sieve for a proof finds that out.
    pub has_removed_games: bool,
    /// The input has the rest of a game that was removed while it was cut short. That stays out.
    pub ends_removed_game: bool,
}

pub struct Sieve {
    held: HeldTexts,
    is_for_proof: bool,
    is_last_input: bool,
    /// Whether new text is noted, because another text may follow that has it too.
    notes_new_text: bool,
    /// The length of the new chunks so far.
    added_bytes: u64,
    /// What the archive holds of each input so far.
    pub coverage: Vec<Coverage>,
    /// The held texts whose last game went on in an input.
    pub growths: BTreeMap<Place, Growth>,
}

impl Sieve {
    pub fn new(archive: Option<&ArchiveReader>, pool: &Pool) -> Result<Sieve> {
        Ok(Sieve::over(HeldTexts::of(archive, pool, true)?, false))
    }

    /// A sieve that counts a text as held only once it has decoded it.
    pub fn for_proof(archive: &ArchiveReader, pool: &Pool) -> Result<Sieve> {
        Ok(Sieve::over(HeldTexts::of(Some(archive), pool, false)?, true))
    }

    fn over(held: HeldTexts, is_for_proof: bool) -> Sieve {
        let (coverage, growths) = Default::default();
        Sieve {
            held,
            is_for_proof,
            is_last_input: false,
            notes_new_text: false,
            added_bytes: 0,
            coverage,
            growths,
        }
    }

    /// Call this before the texts of each input.
    pub fn start_input(&mut self, is_last: bool) {
        self.is_last_input = is_last;
        self.coverage.push(Coverage::default());
    }

    fn present(&mut self) -> &mut Coverage {
        self.coverage.last_mut().expect("an input was started")
    }

    pub fn sift(&mut self, text: Text, mut each: impl FnMut(Part) -> Result<()>) -> Result<()> {
        self.held.start_text();
        let is_last_text = self.is_last_input && text.origin.is_whole_input;
        self.notes_new_text = !is_last_text && !self.is_for_proof;
        let chunks = match text.packed_bytes {
            0 => self.pass_held_start(UncutText::new(text), &mut each)?,
            _ => Chunks::new(text, CHUNK_BYTES),
        };
        for chunk in chunks {
            each(match chunk {
                Ok(chunk) => self.sift_chunk(chunk)?,
                error => Part::New(error),
            })?;
        }
        Ok(())
    }

    fn note_match(&mut self, number: usize) -> Result<()> {
        self.present().has_held_text = true;
        if self.is_for_proof && !self.held.has_all_games(number)? {
            self.present().has_removed_games = true;
        }
        Ok(())
    }

    /// Passes over held texts for as long as the input goes on with one. Returns the rest.
    fn pass_held_start(
        &mut self,
        mut input: UncutText,
        each: &mut impl FnMut(Part) -> Result<()>,
    ) -> Result<Chunks> {
        let mut chain = Chain::default();
        let mut encoding = None;
        // The text that was matched last, until it is clear that a game ends with it.
        let mut unfinished = None;
        // The lines and the end of what was passed over last. It may yet be read again.
        let mut passed = (0, 0);
        while !input.is_at_end() {
            let len = if let Some(found) = self.held.find(&mut input, &mut chain)? {
                let (number, len) = match found {
                    Match::All(number) => (number, self.held.get(number).record.len),
                    Match::Start(number, len) => (number, len),
                };
                self.note_match(number)?;
                (unfinished, encoding) = (Some(number), Some(self.held.get(number).encoding));
                each(Part::Held { lines: passed.0, position: passed.1 })?;
                len
            } else if let Some(number) = unfinished.take() {
                input.unskip();
                self.finish_game(number, &mut input)?
            } else {
                break;
            };
            let lines = count_lines(&encoding.unwrap_or_default().parsed(&input.peek(len)));
            passed = (lines as u64, input.skip(len)?);
        }
        if encoding.is_some() {
            each(Part::Held { lines: passed.0, position: passed.1 })?;
        }
        Ok(input.into_chunks(encoding))
    }

    /// The input goes on with a held text, and then with something else. Deals with the last game
    /// of that text, which may go on too, and returns how many bytes are now accounted for.
    fn finish_game(&mut self, number: usize, input: &mut UncutText) -> Result<usize> {
        let held = self.held.get(number);
        let (len, encoding, can_grow) = (held.record.len, held.encoding, held.can_grow());
        let game = input.game_reaching(len, encoding)?;
        if game.end <= len {
            return Ok(len);
        }
        let text = input.peek(game.end);
        if can_grow {
            self.grow(number, &text);
            return Ok(game.end);
        }
        // Otherwise the game has another ending than in the archive, which makes it a new one.
        Ok(if is_blank(&encoding.parsed(&text[len..])) { len } else { game.start })
    }

    /// After a difference, a chunk is still held if the archive has a text that equals it.
    /// So an archive that has lost a block gets back just that one.
    fn sift_chunk(&mut self, chunk: Chunk) -> Result<Part> {
        if (chunk.encoding != Encoding::Bytes || self.held.has_len(chunk.len()))
            && let Some(number) = chunk.read_source(|text| self.held.find_equal(text))??
        {
            self.note_match(number)?;
            let lines = chunk.read(count_lines)? as u64;
            return Ok(Part::Held { lines, position: chunk.position() });
        }
        self.present().has_new_text = true;
        if self.notes_new_text {
            chunk.read_source(|text| {
                self.added_bytes += text.len() as u64;
                let has_games = !is_blank(&chunk.encoding.parsed(text));
                // The games are not counted yet. Only a blank text has none.
                let record = Segment::hashed(text, usize::from(has_games));
                self.held.add(record, chunk.encoding, Place::Added { end: self.added_bytes }, text);
            })?;
        }
        Ok(Part::New(Ok(chunk)))
    }

    /// Notes that a held text goes on to be `text`, which ends where a game ends.
    fn grow(&mut self, number: usize, text: &[u8]) {
        self.present().has_new_text = true;
        let held = self.held.get(number);
        let (old, encoding, place) = (held.record.clone(), held.encoding, held.place);
        let mut grown =
            Segment { state: old.state, removed: old.removed, ..Segment::hashed(text, old.games) };
        let mut start = old.len;
        if old.state == SegmentState::EndRemoved {
            start = len_of_old_games(text, old.len, encoding);
            let rest_of_game = encoding.parsed(text.get(old.len..start).unwrap_or_default());
            self.present().ends_removed_game |= !is_blank(&rest_of_game);
            if start < text.len() {
                grown.state = SegmentState::Thinned;
            }
        }
        let empty = || Growth { added: Vec::new(), grown: grown.clone(), outgrown: Vec::new() };
        let growth = self.growths.entry(place).or_insert_with(empty);
        growth.added.extend(&text[start..]);
        growth.grown = grown.clone();
        growth.outgrown.push(self.held.outgrow(number));
        self.held.add(grown, encoding, place, text);
    }
}

/// The length of as many games of `source` as its first `old_len` bytes had by themselves.
fn len_of_old_games(source: &[u8], old_len: usize, encoding: Encoding) -> usize {
    let ends = |text: &[u8]| {
        let mut splitter = Splitter::new(text);
        let next = |&start: &usize| (start < text.len()).then(|| splitter.game_end(start));
        std::iter::successors(Some(0), next).collect::<Vec<_>>()
    };
    let text = encoding.parsed(source);
    let old_games = ends(&encoding.parsed(&source[..old_len])).len() - 1;
    let end = ends(&text).get(old_games).copied().unwrap_or(text.len());
    encoding.source(&text[..end]).map_or(source.len(), |games| games.len())
}
