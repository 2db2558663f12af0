//! Divides each input of an append into what the archive holds already and what is new.

use std::collections::BTreeMap;

use super::held::{HeldTexts, Match, Place};
use crate::archive::{Archive, Segment, SegmentState};
use crate::error::Result;
use crate::input::{CHUNK_BYTES, Chunk, Chunks, Text, UncutText};
use crate::job::edit::Growth;
use crate::pgn::split::{Splitter, is_blank};
use crate::pgn::{Encoding, count_lines};
use crate::threads::Pool;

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
    /// Whether new text is noted, because another input follows that may have it too.
    notes_new_text: bool,
    /// The length of the new chunks so far.
    added_bytes: u64,
    /// Of each input so far.
    pub coverage: Vec<Coverage>,
    /// The held texts whose last game went on in an input.
    pub growths: BTreeMap<Place, Growth>,
}

impl Sieve {
    pub fn new(archive: Option<&Archive>, pool: &Pool) -> Result<Sieve> {
        Ok(Sieve::over(HeldTexts::of(archive, pool, true)?, false))
    }

    /// A sieve that counts a text as held only once it has decoded it.
    pub fn for_proof(archive: &Archive, pool: &Pool) -> Result<Sieve> {
        Ok(Sieve::over(HeldTexts::of(Some(archive), pool, false)?, true))
    }

    fn over(held: HeldTexts, is_for_proof: bool) -> Sieve {
        let (coverage, growths) = Default::default();
        Sieve { held, is_for_proof, notes_new_text: false, added_bytes: 0, coverage, growths }
    }

    /// Call this before the texts of each input.
    pub fn start_input(&mut self, is_last: bool) {
        self.held.start_input();
        self.notes_new_text = !is_last && !self.is_for_proof;
        self.coverage.push(Coverage::default());
    }

    fn present(&mut self) -> &mut Coverage {
        self.coverage.last_mut().expect("an input was started")
    }

    pub fn sift(&mut self, text: Text, mut each: impl FnMut(Part) -> Result<()>) -> Result<()> {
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
        let mut last = None;
        let mut last_lines = 0;
        while !input.is_at_end()
            && let Some(found) = self.held.find(&mut input, last)?
        {
            let (number, len) = match found {
                Match::All(number) => (number, self.held.get(number).record.len),
                Match::Start(number, len) => (number, len),
            };
            self.note_match(number)?;
            // The lines of each text count only once it is clear that it need not be read again.
            let lines = count_lines(&self.held.get(number).encoding.parsed(&input.peek(len)));
            let lines = std::mem::replace(&mut last_lines, lines as u64);
            each(Part::Held { lines, position: input.skip(len)? })?;
            last = Some(number);
        }
        let Some(last) = last.filter(|_| !input.is_at_end()) else {
            return Ok(input.into_chunks());
        };
        let held = self.held.get(last);
        let (len, can_grow) = (held.record.len, held.can_grow());
        let (games, rest) = input.into_skipped_games(held.encoding)?;
        let text = games.read_source(<[u8]>::to_vec)?;
        if text.len() > len && !can_grow {
            each(self.sift_chunk(games)?)?;
            return Ok(rest);
        }
        if text.len() > len {
            self.grow(last, &text);
        }
        let lines = games.read(count_lines)? as u64;
        each(Part::Held { lines, position: games.position() }).map(|()| rest)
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
        let (old, encoding, place) = (held.record, held.encoding, held.place);
        let mut grown = Segment { state: old.state, ..Segment::hashed(text, old.games) };
        let mut start = old.len;
        if old.state == SegmentState::EndRemoved {
            start = len_of_old_games(text, old.len, encoding);
            let rest_of_game = encoding.parsed(text.get(old.len..start).unwrap_or_default());
            self.present().ends_removed_game |= !is_blank(&rest_of_game);
            if start < text.len() {
                grown.state = SegmentState::Thinned;
            }
        }
        let empty = || Growth { added: Vec::new(), grown, outgrown: Vec::new() };
        let growth = self.growths.entry(place).or_insert_with(empty);
        growth.added.extend(&text[start..]);
        growth.grown = grown;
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
