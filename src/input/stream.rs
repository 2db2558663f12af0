//! A sequence of pieces seen as one run of bytes, with as much lookahead as a reader asks for.
//!
//! Reading never fails: an error ends the stream, and is kept for [`Stream::failure`]. So a
//! decoder first gives out all that it could decode from the bytes before the error.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::{self, BufRead, Read};
use std::ops::Range;

use super::piece::{InputOffset, Piece, Pieces};

#[derive(Default)]
pub struct Stream {
    /// `None` once they have ended.
    pieces: Option<Pieces>,
    failure: Option<io::Error>,
    /// Fetched and not yet consumed. None is empty.
    buffered: VecDeque<Piece>,
    buffered_len: usize,
    offset: u64,
    position: InputOffset,
}

impl Stream {
    pub fn new(pieces: Pieces) -> Stream {
        Stream { pieces: Some(pieces), ..Stream::default() }
    }

    /// For pieces that start some way into an input.
    pub fn starting_at(offset: InputOffset, pieces: Pieces) -> Stream {
        Stream { offset, position: offset, ..Stream::new(pieces) }
    }

    /// How many bytes have been consumed.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The place in the input that the next byte comes from.
    pub fn position(&self) -> InputOffset {
        self.buffered.front().map_or(self.position, |piece| piece.span().start)
    }

    pub fn buffered_len(&self) -> usize {
        self.buffered_len
    }

    /// Fetches until more than `len` bytes are buffered. Returns whether there are that many.
    pub fn exceeds(&mut self, len: usize) -> bool {
        while self.buffered_len <= len
            && let Some(pieces) = &mut self.pieces
        {
            match pieces.next() {
                Some(Ok(piece)) if piece.is_empty() => {}
                Some(Ok(piece)) => {
                    self.buffered_len += piece.len();
                    self.buffered.push_back(piece);
                }
                end => {
                    self.failure = end.and_then(Result::err);
                    self.pieces = None;
                }
            }
        }
        self.buffered_len > len
    }

    /// As much of a range as is buffered. It is copied only if it lies in several pieces.
    pub fn window(&self, range: Range<usize>) -> Cow<'_, [u8]> {
        let mut window = Cow::Borrowed(&[][..]);
        let mut start = range.start;
        for piece in &self.buffered {
            let missing = range.len() - window.len();
            if missing == 0 {
                break;
            }
            let part = piece.get(start..).unwrap_or_default();
            let part = &part[..missing.min(part.len())];
            if window.is_empty() {
                window = Cow::Borrowed(part);
            } else {
                window.to_mut().extend_from_slice(part);
            }
            start = start.saturating_sub(piece.len());
        }
        window
    }

    /// The next `len` bytes, or all that are left, without consuming them.
    pub fn peek(&mut self, len: usize) -> Cow<'_, [u8]> {
        self.exceeds(len.saturating_sub(1));
        self.window(0..len)
    }

    /// Consumes at least one byte and at most `limit`.
    pub fn next_piece(&mut self, limit: u64) -> Option<Piece> {
        if limit == 0 || !self.exceeds(0) {
            return None;
        }
        let front = self.buffered.front_mut()?;
        let piece = front.split_front(limit.min(front.len() as u64) as usize);
        if front.is_empty() {
            self.buffered.pop_front();
        }
        self.buffered_len -= piece.len();
        self.offset += piece.len() as u64;
        self.position = piece.span().end;
        Some(piece)
    }

    /// Consumes `len` bytes, or all that are left.
    pub fn next_pieces(&mut self, len: usize) -> Vec<Piece> {
        let end = self.offset + len as u64;
        std::iter::from_fn(|| self.next_piece(end - self.offset)).collect()
    }

    /// Puts back pieces that were the last to be consumed.
    pub fn unread(&mut self, pieces: Vec<Piece>) {
        for piece in pieces.into_iter().rev() {
            self.buffered_len += piece.len();
            self.offset -= piece.len() as u64;
            self.buffered.push_front(piece);
        }
    }

    /// Discards `len` bytes. Returns whether there were that many.
    pub fn skip(&mut self, len: u64) -> bool {
        let end = self.offset.saturating_add(len);
        while self.next_piece(end - self.offset).is_some() {}
        self.offset == end
    }

    /// Discards zero bytes, and returns how many.
    pub fn skip_zeros(&mut self) -> u64 {
        let start = self.offset;
        while self.exceeds(0) {
            let zeros = self.buffered[0].iter().take_while(|&&byte| byte == 0).count();
            if self.next_piece(zeros as u64).is_none() {
                break;
            }
        }
        self.offset - start
    }

    /// The error that ended the pieces, once the lookahead has reached it.
    pub fn failure(&self) -> Option<io::Error> {
        self.failure.as_ref().map(|error| match error.raw_os_error() {
            Some(code) => io::Error::from_raw_os_error(code),
            None => io::Error::new(error.kind(), error.to_string()),
        })
    }

    /// All that has not been consumed.
    pub fn into_pieces(self) -> Pieces {
        let buffered = self.buffered.into_iter().map(Ok);
        Box::new(buffered.chain(self.pieces.into_iter().flatten()).chain(self.failure.map(Err)))
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(piece) = self.next_piece(buffer.len() as u64) else { return Ok(0) };
        buffer[..piece.len()].copy_from_slice(&piece);
        Ok(piece.len())
    }
}

impl BufRead for Stream {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        Ok(if self.exceeds(0) { &self.buffered[0] } else { &[] })
    }

    fn consume(&mut self, len: usize) {
        self.skip(len as u64);
    }
}
