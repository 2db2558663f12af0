//! What a worker does with games: encode them as blocks. Several small texts may share a block.
//! Each is read by itself and gets a record of its own, so no game runs from one into the next.

use std::sync::Arc;

use super::problems::{Findings, GameError, NAMED_PROBLEMS};
use crate::index_builder::{KnownLines, write_line};
use crate::input::CHUNK_BYTES;
use p16_chess::game::ParsedGame;
use p16_chess::pgn::{Encoding, GameSpan, ParseError, Reader, count_lines};
use p16_codec::{EncodedGames, Encoder, Extent, Method};
use p16_read::archive::{Segment, UngroupedBlock};

/// At a level that is slow to decode, a text of this length gets a hash in its record. An append
/// can then tell that it holds the text without decoding it.
const HASHED_BYTES: usize = 32 << 10;

/// Reads the games of a text, and passes each to `each` with its place. An error of `each` is
/// one of that game.
pub fn read_games(
    text: &[u8],
    mut each: impl FnMut(&ParsedGame, GameSpan) -> Result<(), ParseError>,
) -> Result<Findings, GameError> {
    // Counting first draws the text into the cache faster than the scanner would.
    let mut found = Findings { lines: count_lines(text) as u64, ..Findings::default() };
    let mut reader = Reader::new(text);
    let mut game = ParsedGame::default();
    loop {
        let refused = |refusal| GameError::refusal(refusal, text, found.games);
        let Some(place) = reader.read(&mut game).map_err(refused)? else { return Ok(found) };
        each(&game, place).map_err(refused)?;
        if let Some(cause) = game.problem.as_ref().filter(|_| found.problems.len() < NAMED_PROBLEMS)
        {
            let line = (count_lines(&text[..place.start]) + place.problem_line) as u64;
            found.problems.push(GameError { game: found.games, line, cause: cause.clone() });
        }
        found.games += 1;
    }
}

pub struct BlockBuilder {
    method: Method,
    finished: Vec<UngroupedBlock>,
    known_lines: Option<Arc<KnownLines>>,
    // The block that is being filled.
    /// Its moves, if there are `known_lines` to add them to.
    lines: Vec<u8>,
    encoding: Encoding,
    encoder: Option<Encoder>,
    segments: Vec<Segment>,
    source_bytes: usize,
    checksum: crc32fast::Hasher,
}

impl BlockBuilder {
    pub fn new(method: Method) -> BlockBuilder {
        BlockBuilder {
            method,
            finished: Vec::new(),
            known_lines: None,
            lines: Vec::new(),
            encoding: Encoding::Bytes,
            encoder: None,
            segments: Vec::new(),
            source_bytes: 0,
            checksum: crc32fast::Hasher::new(),
        }
    }

    /// Leaves the moves of its blocks for an index.
    pub fn with_known_lines(self, known_lines: Option<Arc<KnownLines>>) -> BlockBuilder {
        BlockBuilder { known_lines: known_lines.filter(|known| known.takes(self.method)), ..self }
    }

    /// Parses a text of whole games, and adds it. `text` is UTF-8 if the source was UTF-16.
    pub fn push_text(&mut self, text: &[u8], encoding: Encoding) -> Result<Findings, GameError> {
        self.make_room(encoding, 1, text.len());
        let (mut start, mut games) = (0, 0);
        let found = read_games(text, |game, place| {
            self.push(game);
            games += 1;
            let is_full = self.games() == Extent::MAX_GAMES;
            if is_full || place.end == text.len() {
                let source = encoding.source(&text[start..place.end]);
                self.record_whole(&source.ok_or(ParseError::Inexact(start))?, games);
                (start, games) = (place.end, 0);
            }
            if is_full {
                self.end_block(None);
            }
            Ok(())
        })?;
        if found.games == 0 {
            let inexact = || GameError::refusal(ParseError::Inexact(0), text, 0);
            self.end_block(None);
            self.record_whole(&encoding.source(text).ok_or_else(inexact)?, 0);
            self.end_block(Some(EncodedGames::blank(text, self.method)));
        }
        Ok(found)
    }

    /// Adds games that are parsed already, as one segment. `source` is their text as the input
    /// had it. They need a `record` unless they are all of the text that they came from.
    pub fn push_games(
        &mut self,
        games: &[&ParsedGame],
        source: &[u8],
        encoding: Encoding,
        record: Option<Segment>,
    ) -> Result<(), GameError> {
        if games.len() > Extent::MAX_GAMES {
            let cause = format!("a block would have more than {} games", Extent::MAX_GAMES);
            return Err(GameError { game: 0, line: 0, cause });
        }
        self.make_room(encoding, games.len(), source.len());
        games.iter().for_each(|game| self.push(game));
        match record {
            None => self.record_whole(source, games.len()),
            Some(record) => {
                self.checksum.update(source);
                self.source_bytes += source.len();
                let remainder =
                    (!games.is_empty()).then(|| (source.len(), crc32fast::hash(source)));
                self.segments.push(Segment { games: games.len(), remainder, ..record });
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Vec<UngroupedBlock> {
        self.end_block(None);
        self.finished
    }

    fn push(&mut self, game: &ParsedGame) {
        self.encoder.get_or_insert_with(|| Encoder::new(self.method)).push(game);
        if self.known_lines.is_some() {
            write_line(&game.words, &mut self.lines);
        }
    }

    fn games(&self) -> usize {
        self.encoder.as_ref().map_or(0, Encoder::games)
    }

    /// Ends the block if it cannot take this much more. Callers plan blocks of the usual length,
    /// so the limit on bytes only guards against texts that have grown.
    fn make_room(&mut self, encoding: Encoding, games: usize, bytes: usize) {
        if encoding != self.encoding
            || self.games() + games > Extent::MAX_GAMES
            || self.source_bytes > 0 && self.source_bytes + bytes > 4 * CHUNK_BYTES
        {
            self.end_block(None);
            self.encoding = encoding;
        }
    }

    fn record_whole(&mut self, source: &[u8], games: usize) {
        let is_hashed = self.method.is_slow_to_decode() && source.len() >= HASHED_BYTES;
        let segment = if is_hashed { Segment::hashed } else { Segment::whole }(source, games);
        let len = source.len() as u64;
        self.checksum.combine(&crc32fast::Hasher::new_with_initial_len(segment.checksum, len));
        self.source_bytes += source.len();
        self.segments.push(segment);
    }

    /// `blank` is the content of a block that has text but no games.
    fn end_block(&mut self, blank: Option<EncodedGames>) {
        if self.segments.is_empty() {
            return;
        }
        let mut encoded = self.encoder.take().map(Encoder::finish).or(blank).unwrap_or_default();
        encoded.columns.push(Segment::encode(&std::mem::take(&mut self.segments)));
        let block = UngroupedBlock {
            encoded,
            method: self.method,
            encoding: self.encoding,
            source_bytes: std::mem::take(&mut self.source_bytes),
            text_checksum: std::mem::take(&mut self.checksum).finalize(),
        };
        self.known_lines.iter().for_each(|known| known.add(&block, self.lines.clone()));
        self.lines.clear();
        self.finished.push(block);
    }
}

/// The blocks of one text that is not UTF-16.
pub fn encode_text(text: &[u8], method: Method) -> Result<Vec<UngroupedBlock>, GameError> {
    let mut builder = BlockBuilder::new(method);
    builder.push_text(text, Encoding::Bytes).map(|_| builder.finish())
}
