//! Cuts a text into chunks of whole games. Where the cuts fall depends on the text alone,
//! never on how it arrived, and finding one mostly takes a look at a few hundred bytes.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use super::piece::{Buffers, Piece, Pieces};
use super::source::{Origin, Text};
use super::utf16;
use crate::error::{Error, ErrorKind, Result};
use crate::pgn::split::{self, LOOKAHEAD, Splitter};
use crate::pgn::{Encoding, MAX_GAME_BYTES};

/// A chunk is cut at about this length.
pub const CHUNK_BYTES: usize = 4 << 20;
/// A text that shows no game in this much is not PGN.
const PROBE_BYTES: usize = 1 << 20;
/// How far a sure border is looked for, before games are walked one by one.
const REACH: usize = 64 << 10;

/// Some whole games, or all of a text that is blank.
pub struct Chunk {
    pub origin: Arc<Origin>,
    pub encoding: Encoding,
    /// Where it is in its text, as UTF-8.
    pub place: Range<u64>,
    pieces: Vec<Piece>,
    joins: Buffers,
}

impl Chunk {
    /// About how far into its input it ends, if asked as soon as it is cut.
    pub fn position(&self) -> u64 {
        self.origin.position(self.place.end * if self.encoding == Encoding::Bytes { 1 } else { 2 })
    }

    /// Passes the text to `work`, whose result counts only if the input has not changed meanwhile.
    pub fn read<T>(&self, work: impl FnOnce(&[u8]) -> T) -> Result<T> {
        self.pieces.iter().for_each(Piece::prepare);
        let mut joined = self.joins.take();
        let text: &[u8] = match &self.pieces[..] {
            [piece] => piece,
            pieces => {
                pieces.iter().for_each(|piece| joined.extend_from_slice(piece));
                &joined
            }
        };
        // Text that changes under a reader's eyes may well make it panic.
        let result = catch_unwind(AssertUnwindSafe(|| work(text)));
        self.origin.check_unchanged()?;
        if !self.pieces.iter().all(Piece::is_sound) {
            return Err(Error::io(
                &self.origin.name,
                &std::io::Error::from_raw_os_error(libc::EIO),
            ));
        }
        Ok(result.unwrap_or_else(|panic| resume_unwind(panic)))
    }
}

/// The chunks of one text. If its stream is broken, the error comes after all that was decoded.
pub struct Chunks {
    origin: Arc<Origin>,
    encoding: Encoding,
    /// `None` once the text has ended.
    pieces: Option<Pieces>,
    failure: Option<Error>,
    waiting: VecDeque<Piece>,
    waiting_len: usize,
    offset: u64,
    target: usize,
    joins: Buffers,
}

impl Chunks {
    pub fn new(text: Text, target: usize) -> Chunks {
        let (encoding, pieces) = utf16::transcode(text.pieces);
        Chunks {
            origin: text.origin,
            encoding,
            pieces: Some(pieces),
            failure: None,
            waiting: VecDeque::new(),
            waiting_len: 0,
            offset: 0,
            target,
            joins: Buffers::default(),
        }
    }

    /// Reads on until more than `len` bytes wait. Returns whether the text is that long.
    fn exceeds(&mut self, len: usize) -> bool {
        while self.waiting_len <= len
            && let Some(pieces) = &mut self.pieces
        {
            match pieces.next() {
                Some(Ok(piece)) => {
                    self.waiting_len += piece.len();
                    self.waiting.push_back(piece);
                }
                Some(Err(error)) => {
                    (self.pieces, self.failure) = (None, Some(self.origin.explain(&error)))
                }
                None => (self.pieces, self.failure) = (None, self.origin.check_unchanged().err()),
            }
        }
        self.waiting_len > len
    }

    /// As much of a range of the waiting text as there is.
    fn window(&self, Range { mut start, end }: Range<usize>) -> Cow<'_, [u8]> {
        let (mut window, mut len) = (Cow::Borrowed(&[][..]), end - start);
        for piece in &self.waiting {
            let part = piece.get(start..).unwrap_or_default();
            let part = &part[..len.min(part.len())];
            if window.is_empty() {
                window = Cow::Borrowed(part);
            } else if !part.is_empty() {
                window.to_mut().extend_from_slice(part);
            }
            (start, len) = (start.saturating_sub(piece.len()), len - part.len());
        }
        window
    }

    fn check_is_pgn(&mut self) -> Result<()> {
        self.exceeds(PROBE_BYTES);
        let start = self.window(0..PROBE_BYTES);
        if split::holds_game(&start) {
            return Ok(());
        }
        let (is_archive, may_be_blank) =
            (start.starts_with(crate::archive::MAGIC), split::is_blank(&start));
        if may_be_blank
            && !self.exceeds(MAX_GAME_BYTES)
            && split::is_blank(&self.window(0..MAX_GAME_BYTES))
        {
            return Ok(());
        }
        let cause = match is_archive {
            true => "not PGN: it is a p16 archive already",
            false => "not PGN: its first MiB holds neither a tag pair nor a legal first move",
        };
        self.origin.check_unchanged()?;
        Err(self
            .failure
            .take()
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
        if !self.exceeds(target + REACH) {
            return self.waiting_len;
        }
        let found = split::border_in_window(&self.window(target..target + REACH));
        found.map_or_else(|| self.walk_games(target), |border| target + border)
    }

    /// The end of the first game that reaches `target`, or of the last before it if that one is
    /// long. For a game over the limit, enough of it for the reader to see that it is.
    fn walk_games(&mut self, target: usize) -> usize {
        let mut len = target + 2 * LOOKAHEAD;
        loop {
            let is_all = !self.exceeds(len);
            let window = self.window(0..len);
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
                self.failure = Some(Error::at(ErrorKind::BadInput, &self.origin.name, cause));
                (self.pieces, self.waiting_len) = (None, len);
                return len;
            }
            len = (4 * len).min(MAX_GAME_BYTES + 2 * LOOKAHEAD);
        }
    }

    fn take(&mut self, len: usize) -> Chunk {
        let (mut pieces, mut left) = (Vec::new(), len);
        while left > 0
            && let Some(front) = self.waiting.front_mut()
        {
            let piece = front.split_front(left);
            left -= piece.len();
            pieces.extend((!piece.is_empty()).then_some(piece));
            if front.is_empty() {
                self.waiting.pop_front();
            }
        }
        let place = self.offset..self.offset + len as u64;
        (self.offset, self.waiting_len) = (place.end, self.waiting_len - len);
        Chunk {
            origin: Arc::clone(&self.origin),
            encoding: self.encoding,
            place,
            pieces,
            joins: self.joins.clone(),
        }
    }

    fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        if !self.exceeds(0) {
            return self.failure.take().map_or(Ok(None), Err);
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
            (self.pieces, self.waiting_len) = (None, 0);
        }
        next.transpose()
    }
}
