//! Cuts a text into chunks of whole games. Where the cuts fall depends on the text alone,
//! never on how it arrived, and finding one mostly takes a look at a few hundred bytes.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use super::backlog::Backlog;
use super::piece::Buffers;
use super::source::{Origin, Text};
use super::{Chunk, utf16};
use crate::error::{Error, ErrorKind, Result};
use crate::pgn::split::{self, LOOKAHEAD, Splitter};
use crate::pgn::{Encoding, MAX_GAME_BYTES};

/// A chunk is cut at about this length.
pub const CHUNK_BYTES: usize = 4 << 20;
/// A text that shows no game in this much is not PGN.
const PROBE_BYTES: usize = 1 << 20;
/// How far a sure border is looked for, before games are walked one by one.
const REACH: usize = 64 << 10;

/// The chunks of one text. If its stream is broken, the error comes after all that was decoded.
pub struct Chunks {
    origin: Arc<Origin>,
    encoding: Encoding,
    backlog: Backlog,
    offset: u64,
    target: usize,
    joins: Buffers,
}

impl Chunks {
    pub fn new(text: Text, target: usize) -> Chunks {
        let (encoding, pieces) = utf16::transcode(text.pieces);
        Chunks {
            backlog: Backlog::new(Arc::clone(&text.origin), pieces),
            origin: text.origin,
            encoding,
            offset: 0,
            target,
            joins: Buffers::default(),
        }
    }

    fn check_is_pgn(&mut self) -> Result<()> {
        self.backlog.exceeds(PROBE_BYTES);
        let start = self.backlog.window(0..PROBE_BYTES);
        if split::holds_game(&start) {
            return Ok(());
        }
        let (is_archive, may_be_blank) =
            (start.starts_with(crate::archive::MAGIC), split::is_blank(&start));
        if may_be_blank
            && !self.backlog.exceeds(MAX_GAME_BYTES)
            && split::is_blank(&self.backlog.window(0..MAX_GAME_BYTES))
        {
            return Ok(());
        }
        let cause = match is_archive {
            true => "not PGN: it is a p16 archive already",
            false => "not PGN: its first MiB holds neither a tag pair nor a legal first move",
        };
        self.origin.check_unchanged()?;
        Err(self
            .backlog
            .take_failure()
            .unwrap_or_else(|| Error::at(ErrorKind::BadInput, &self.origin.name, cause)))
    }

    /// The length of the next chunk.
    fn cut(&mut self) -> usize {
        // What precedes the first game belongs to it, so no border in that text counts.
        let first = if self.offset == 0 { self.walk_games(1) } else { 0 };
        if first >= self.target {
            return first;
        }
        let target = self.target;
        if !self.backlog.exceeds(target + REACH) {
            return self.backlog.len();
        }
        let found = split::border_in_window(&self.backlog.window(target..target + REACH));
        found.map_or_else(|| self.walk_games(target), |border| target + border)
    }

    /// The end of the first game that reaches `target`, or of the last before it if that one is
    /// long. For a game over the limit, enough of it for the reader to see that it is.
    fn walk_games(&mut self, target: usize) -> usize {
        let mut len = target + 2 * LOOKAHEAD;
        loop {
            let is_all = !self.backlog.exceeds(len);
            let window = self.backlog.window(0..len);
            let trusted = if is_all { window.len() } else { len - LOOKAHEAD };
            let (mut splitter, mut end) = (Splitter::new(&window), 0);
            while end < target.min(window.len())
                && let Some(next) = Some(splitter.game_end(end)).filter(|&next| next <= trusted)
            {
                end = next;
            }
            if end > 0 || is_all {
                return end;
            }
            if len > MAX_GAME_BYTES + LOOKAHEAD {
                let cause = "a game is longer than the limit";
                self.backlog
                    .end_at(len, Some(Error::at(ErrorKind::BadInput, &self.origin.name, cause)));
                return len;
            }
            len = (4 * len).min(MAX_GAME_BYTES + 2 * LOOKAHEAD);
        }
    }

    fn take(&mut self, len: usize) -> Chunk {
        let place = self.offset..self.offset + len as u64;
        self.offset = place.end;
        Chunk {
            origin: Arc::clone(&self.origin),
            encoding: self.encoding,
            place,
            pieces: self.backlog.take(len),
            joins: self.joins.clone(),
        }
    }

    fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        if !self.backlog.exceeds(0) {
            return self.backlog.take_failure().map_or(Ok(None), Err);
        }
        if self.offset == 0 {
            self.check_is_pgn()?;
        }
        let len = self.cut();
        Ok(Some(self.take(len)))
    }
}

impl Iterator for Chunks {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Result<Chunk>> {
        let next = catch_unwind(AssertUnwindSafe(|| self.next_chunk()))
            .unwrap_or_else(|panic| self.origin.check_unchanged().map(|()| resume_unwind(panic)));
        if next.is_err() {
            self.backlog.end_at(0, None);
        }
        next.transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::Input;
    use crate::pgn::check::game_ends;
    use crate::rules::random::Random;
    use crate::threads::Pool;

    /// Where the games of a file end, if each chunk is split by itself. And how many chunks.
    fn ends_by_chunks(path: &std::path::Path, target: usize) -> (Vec<usize>, usize) {
        let (mut ends, mut chunks) = (Vec::new(), 0);
        let split = |text| {
            Chunks::new(text, target).try_for_each(|chunk| {
                let chunk = chunk?;
                let start = chunk.place.start as usize;
                ends.extend(chunk.read(game_ends)?.into_iter().map(|end| start + end));
                chunks += 1;
                Ok(())
            })
        };
        Input::open(path).unwrap().each_text(&Pool::new(1).unwrap(), split).unwrap();
        (ends, chunks)
    }

    #[test]
    fn the_games_are_the_same_wherever_chunks_are_cut() {
        let odd_games = include_str!("../../tests/fuzz/seeds.pgn");
        let (mut random, file) = (Random::new(6), tempfile::NamedTempFile::new().unwrap());
        // Without an Event tag there is no sure border, and games are walked one by one.
        for first_tag in ["[Event ", "[Match "] {
            let (source, mut text) = (odd_games.replace("[Event ", first_tag), Vec::new());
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
