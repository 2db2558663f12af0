//! Cuts a text into chunks of whole games. Where the cuts fall depends on the text alone,
//! never on how it arrived, and finding one mostly takes a look at a few hundred bytes.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use super::format::InputFormat;
use super::origin::{Origin, Text};
use super::selection::PROBE_BYTES;
use super::slice::Buffers;
use super::stream::Stream;
use super::utf16::TextSection;
use super::{Chunk, json};
use p16_chess::error::{Error, ErrorKind, Result};
use p16_chess::pgn::MAX_GAME_BYTES;
use p16_chess::pgn::split::{self, LOOKAHEAD, Splitter};

/// A chunk is cut at about this length.
pub const CHUNK_BYTES: usize = 4 << 20;
/// How far an unmistakable start of a game is looked for, before games are walked one by one.
const BORDER_SEARCH_BYTES: usize = 64 << 10;

/// The chunks of one text. If its stream is broken, the error comes after all that was decoded.
pub struct Chunks {
    origin: Arc<Origin>,
    /// The part of the text that is being cut. A chunk never spans two encodings.
    section: TextSection,
    /// How much of the text is in chunks already, as UTF-8.
    offset: u64,
    target_len: usize,
    /// Whether the last chunk ended inside a game that is over the limit.
    has_overlong_game: bool,
    has_failed: bool,
    /// Whether the text goes on from games that were read, so that its start need not be one.
    pub(super) is_known_pgn: bool,
    scratch: Buffers,
}

impl Chunks {
    pub fn new(text: Text, target_len: usize) -> Chunks {
        let mut source = Stream::new(text.slices);
        source.skip(text.packed_bytes);
        let section = match text.packed_bytes {
            0 => TextSection::new(source),
            // Only text that is not UTF-16 has restart points.
            _ => TextSection::resumed(source),
        };
        Chunks { offset: text.packed_bytes, ..Chunks::of_section(text.origin, section, target_len) }
    }

    pub(super) fn of_section(
        origin: Arc<Origin>,
        section: TextSection,
        target_len: usize,
    ) -> Chunks {
        Chunks {
            origin,
            section,
            offset: 0,
            target_len,
            has_overlong_game: false,
            has_failed: false,
            is_known_pgn: false,
            scratch: Buffers::default(),
        }
    }

    fn refusal(&self, cause: impl std::fmt::Display) -> Error {
        Error::at(ErrorKind::BadInput, &self.origin.name, cause)
    }

    /// Fails if the input has changed, or if reading it has met an error.
    fn check_stream(&self) -> Result<()> {
        match self.section.text.failure() {
            Some(error) => Err(self.origin.explain(&error)),
            None => self.origin.check_unchanged(),
        }
    }

    /// Checks the start of a section.
    fn check_is_pgn(&mut self) -> Result<()> {
        let follows_utf16 = self.offset > 0;
        let text = &mut self.section.text;
        let start = text.peek(PROBE_BYTES);
        let format = InputFormat::detect(&start);
        if follows_utf16 && format != InputFormat::Plain {
            let format = format.name();
            return Err(self.refusal(format_args!("{format} data is joined to its UTF-16 text")));
        }
        // A JSON export may quote whole games, which must not pass for the file's own.
        if let Some(advice) = json::advice(&start) {
            return Err(self.refusal(format_args!("not PGN: it is JSON; {advice}")));
        }
        if split::holds_game(&start) {
            return Ok(());
        }
        let is_archive = start.starts_with(p16_read::archive::MAGIC);
        if split::is_blank(&start)
            && !text.exceeds(MAX_GAME_BYTES)
            && split::is_blank(&text.window(0..MAX_GAME_BYTES))
        {
            return Ok(());
        }
        self.check_stream()?;
        Err(self.refusal(if follows_utf16 {
            "not PGN: its UTF-16 text is followed by other data that holds no game"
        } else if is_archive {
            "not PGN: it is a p16 archive already; merge joins archives, and repack changes their level"
        } else {
            "not PGN: its first MiB holds neither a tag pair nor a legal first move"
        }))
    }

    /// The length of the next chunk.
    fn cut(&mut self) -> usize {
        let target = self.target_len;
        // Text before the first game belongs to that game, so no border in it counts.
        let first_end = if self.section.text.offset() == 0 { self.walk_games(1) } else { 0 };
        if first_end >= target || self.has_overlong_game {
            return first_end;
        }
        let text = &mut self.section.text;
        if !text.exceeds(target + BORDER_SEARCH_BYTES) {
            return text.buffered_len();
        }
        let found = split::border_in_window(&text.window(target..target + BORDER_SEARCH_BYTES));
        found.map_or_else(|| self.walk_games(target), |border| target + border)
    }

    /// The end of the first game that reaches `target`, or of the last before it if that one is
    /// long. For a game over the limit, enough of it for the parser to see that it is.
    fn walk_games(&mut self, target: usize) -> usize {
        let mut len = target + 2 * LOOKAHEAD;
        loop {
            let is_all = !self.section.text.exceeds(len);
            let window = self.section.text.window(0..len);
            // A border close to the window's end might move if more text were seen.
            let trusted = if is_all { window.len() } else { len - LOOKAHEAD };
            let mut splitter = Splitter::new(&window);
            let mut end = 0;
            while end < target.min(window.len())
                && let Some(next) = Some(splitter.game_end(end)).filter(|&next| next <= trusted)
            {
                end = next;
            }
            if end > 0 || is_all {
                return end;
            }
            if len > MAX_GAME_BYTES + LOOKAHEAD {
                self.has_overlong_game = true;
                return len;
            }
            len = (4 * len).min(MAX_GAME_BYTES + 2 * LOOKAHEAD);
        }
    }

    fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        if self.has_overlong_game {
            return Err(self.refusal("a game is longer than the limit"));
        }
        while !self.section.text.exceeds(0) {
            self.check_stream()?;
            let Some(next) = self.section.following() else { return Ok(None) };
            self.section = next;
        }
        if self.section.text.offset() == 0 && !std::mem::take(&mut self.is_known_pgn) {
            self.check_is_pgn()?;
        }
        let len = self.cut();
        // A cut near a failed download is not where a whole one would have it.
        if self.section.text.failure().is_some() {
            self.origin.input.check_download()?;
        }
        let place = self.offset..self.offset + len as u64;
        self.offset = place.end;
        Ok(Some(Chunk {
            origin: Arc::clone(&self.origin),
            encoding: self.section.encoding,
            place,
            slices: self.section.text.next_slices(len),
            scratch: self.scratch.clone(),
        }))
    }
}

impl Iterator for Chunks {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Result<Chunk>> {
        if self.has_failed {
            return None;
        }
        // A mapped text that changes while it is read can make the splitter panic.
        let next = catch_unwind(AssertUnwindSafe(|| self.next_chunk()))
            .unwrap_or_else(|panic| self.origin.check_unchanged().map(|()| resume_unwind(panic)));
        self.has_failed = next.is_err();
        next.transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::Input;
    use p16_chess::pgn::check::game_ends;
    use p16_chess::rules::random::Random;

    /// Where the games of a file end, if each chunk is split by itself. And how many chunks.
    fn ends_by_chunks(path: &std::path::Path, target: usize) -> (Vec<usize>, usize) {
        let mut ends = Vec::new();
        let mut chunks = 0;
        let split = |text| {
            Chunks::new(text, target).try_for_each(|chunk| {
                let chunk = chunk?;
                let start = chunk.place.start as usize;
                ends.extend(chunk.read(game_ends)?.into_iter().map(|end| start + end));
                chunks += 1;
                Ok(())
            })
        };
        Input::open(path).unwrap().each_text(&crate::threads::pool(1).unwrap(), split).unwrap();
        (ends, chunks)
    }

    #[test]
    fn the_games_are_the_same_wherever_chunks_are_cut() {
        let odd_games = include_str!("../../tests/fuzz/seeds.pgn");
        let mut random = Random::new(6);
        let file = tempfile::NamedTempFile::new().unwrap();
        // Without an Event tag there is no sure border, and games are walked one by one.
        for first_tag in ["[Event ", "[Match "] {
            let source = odd_games.replace("[Event ", first_tag);
            let mut text = Vec::new();
            while text.len() < 5 * LOOKAHEAD {
                text.extend(
                    source.bytes().skip(random.below(source.len())).take(random.below(999)),
                );
            }
            std::fs::write(file.path(), &text).unwrap();
            for target in [700, 3001, 20_000, 150_000] {
                let (ends, chunks) = ends_by_chunks(file.path(), target);
                assert!(chunks > 3 && ends == game_ends(&text), "{first_tag} at {target}");
            }
        }
    }
}
