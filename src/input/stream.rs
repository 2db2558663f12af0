//! A sequence of slices seen as one run of bytes, with as much lookahead as a reader asks for.
//!
//! Reading never fails: an error ends the stream, and is kept for [`Stream::failure`]. So a
//! decoder first gives out all that it could decode from the bytes before the error.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::{self, BufRead, Read};
use std::ops::Range;

use super::slice::{InputOffset, Slice, Slices};

#[derive(Default)]
pub struct Stream {
    /// `None` once they have ended.
    slices: Option<Slices>,
    failure: Option<io::Error>,
    /// Fetched and not yet consumed. None is empty.
    buffered: VecDeque<Slice>,
    buffered_len: usize,
    offset: u64,
    position: InputOffset,
}

impl Stream {
    pub fn new(slices: Slices) -> Stream {
        Stream { slices: Some(slices), ..Stream::default() }
    }

    /// For slices that start some way into an input.
    pub fn starting_at(offset: InputOffset, slices: Slices) -> Stream {
        Stream { offset, position: offset, ..Stream::new(slices) }
    }

    /// How many bytes have been consumed.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The place in the input that the next byte comes from.
    pub fn position(&self) -> InputOffset {
        self.buffered.front().map_or(self.position, |slice| slice.span().start)
    }

    pub fn buffered_len(&self) -> usize {
        self.buffered_len
    }

    /// Fetches until more than `len` bytes are buffered. Returns whether there are that many.
    pub fn exceeds(&mut self, len: usize) -> bool {
        while self.buffered_len <= len
            && let Some(slices) = &mut self.slices
        {
            match slices.next() {
                Some(Ok(slice)) if slice.is_empty() => {}
                Some(Ok(slice)) => {
                    self.buffered_len += slice.len();
                    self.buffered.push_back(slice);
                }
                end => {
                    self.failure = end.and_then(Result::err);
                    self.slices = None;
                }
            }
        }
        self.buffered_len > len
    }

    /// As much of a range as is buffered. It is copied only if it lies in several slices.
    pub fn window(&self, range: Range<usize>) -> Cow<'_, [u8]> {
        let mut window = Cow::Borrowed(&[][..]);
        let mut start = range.start;
        for slice in &self.buffered {
            let missing = range.len() - window.len();
            if missing == 0 {
                break;
            }
            let part = slice.get(start..).unwrap_or_default();
            let part = &part[..missing.min(part.len())];
            if window.is_empty() {
                window = Cow::Borrowed(part);
            } else {
                window.to_mut().extend_from_slice(part);
            }
            start = start.saturating_sub(slice.len());
        }
        window
    }

    /// The next `len` bytes, or all that are left, without consuming them.
    pub fn peek(&mut self, len: usize) -> Cow<'_, [u8]> {
        self.exceeds(len.saturating_sub(1));
        self.window(0..len)
    }

    /// Consumes at least one byte and at most `limit`.
    pub fn next_slice(&mut self, limit: u64) -> Option<Slice> {
        if limit == 0 || !self.exceeds(0) {
            return None;
        }
        let front = self.buffered.front_mut()?;
        let slice = front.split_front(limit.min(front.len() as u64) as usize);
        if front.is_empty() {
            self.buffered.pop_front();
        }
        self.buffered_len -= slice.len();
        self.offset += slice.len() as u64;
        self.position = slice.span().end;
        Some(slice)
    }

    /// Consumes `len` bytes, or all that are left.
    pub fn next_slices(&mut self, len: usize) -> Vec<Slice> {
        let end = self.offset + len as u64;
        std::iter::from_fn(|| self.next_slice(end - self.offset)).collect()
    }

    /// Puts back slices that were the last to be consumed.
    pub fn unread(&mut self, slices: Vec<Slice>) {
        for slice in slices.into_iter().rev() {
            self.buffered_len += slice.len();
            self.offset -= slice.len() as u64;
            self.buffered.push_front(slice);
        }
    }

    /// Discards `len` bytes. Returns whether there were that many.
    pub fn skip(&mut self, len: u64) -> bool {
        let end = self.offset.saturating_add(len);
        while self.next_slice(end - self.offset).is_some() {}
        self.offset == end
    }

    /// Discards zero bytes, and returns how many.
    pub fn skip_zeros(&mut self) -> u64 {
        let start = self.offset;
        while self.exceeds(0) {
            let zeros = self.buffered[0].iter().take_while(|&&byte| byte == 0).count();
            if self.next_slice(zeros as u64).is_none() {
                break;
            }
        }
        self.offset - start
    }

    /// The error that ended the slices, once the lookahead has reached it.
    pub fn failure(&self) -> Option<io::Error> {
        self.failure.as_ref().map(|error| match error.raw_os_error() {
            Some(code) => io::Error::from_raw_os_error(code),
            None => io::Error::new(error.kind(), error.to_string()),
        })
    }

    /// All that has not been consumed.
    pub fn into_slices(self) -> Slices {
        let buffered = self.buffered.into_iter().map(Ok);
        Box::new(buffered.chain(self.slices.into_iter().flatten()).chain(self.failure.map(Err)))
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(slice) = self.next_slice(buffer.len() as u64) else { return Ok(0) };
        buffer[..slice.len()].copy_from_slice(&slice);
        Ok(slice.len())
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
