//! The text that has been read and is not yet in a chunk, seen as one run whatever its pieces.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::piece::{Piece, Pieces};
use super::source::Origin;
use crate::error::Error;

pub struct Backlog {
    origin: Arc<Origin>,
    /// `None` once the text has ended.
    pieces: Option<Pieces>,
    failure: Option<Error>,
    waiting: VecDeque<Piece>,
    waiting_len: usize,
}

impl Backlog {
    pub fn new(origin: Arc<Origin>, pieces: Pieces) -> Backlog {
        Backlog {
            origin,
            pieces: Some(pieces),
            failure: None,
            waiting: VecDeque::new(),
            waiting_len: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.waiting_len
    }

    /// Reads on until more than `len` bytes wait. Returns whether the text is that long.
    pub fn exceeds(&mut self, len: usize) -> bool {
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
    pub fn window(&self, Range { mut start, end }: Range<usize>) -> Cow<'_, [u8]> {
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

    /// Takes bytes off the front.
    pub fn take(&mut self, len: usize) -> Vec<Piece> {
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
        self.waiting_len -= len;
        pieces
    }

    /// Reads no more, and acts as if the text ended after `len` more bytes.
    pub fn end_at(&mut self, len: usize, failure: Option<Error>) {
        (self.pieces, self.waiting_len, self.failure) = (None, len, failure);
    }

    /// What ended the text early, if anything has.
    pub fn take_failure(&mut self) -> Option<Error> {
        self.failure.take()
    }
}
