//! Decodes zstd. pzstd puts a header with its length before each frame, so such frames are
//! decoded in parallel. From the first that is not like that, the rest is read as one stream.

use std::io::{self, Cursor, Read};

use super::piece::{Buffer, Buffers, Piece, Pieces, read_pieces};
use crate::threads::{Pool, Queue};

const HEADER_START: [u8; 8] = [0x50, 0x2A, 0x4D, 0x18, 4, 0, 0, 0];
const HEADER_LEN: usize = 12;
/// The text of a frame of `pzstd -19`. Larger frames are streamed, to keep memory bounded.
const FRAME_TEXT: usize = 32 << 20;

/// The header that goes before a frame of this length.
pub fn frame_header(len: u32) -> Vec<u8> {
    [&HEADER_START[..], &len.to_le_bytes()].concat()
}

struct Frames {
    stream: Box<dyn Read>,
    /// Each frame with its header, and its text unless it could not be decoded in one go.
    queue: Queue<(Buffer, Option<Buffer>)>,
    /// What was read last, once that was not a whole frame, and the error that stopped it.
    odd_end: Option<(Vec<u8>, Option<io::Error>)>,
    frames: Buffers,
    texts: Buffers,
}

pub fn decode(stream: Box<dyn Read>, pool: &Pool) -> Pieces {
    let queue = pool.queue_of(pool.threads());
    let (frames, texts) = (Buffers::default(), Buffers::default());
    let mut parallel = Some(Frames { stream, queue, odd_end: None, frames, texts });
    let mut serial: Pieces = Box::new(std::iter::empty());
    Box::new(std::iter::from_fn(move || {
        if let Some(frames) = &mut parallel {
            frames.read_ahead();
            match frames.queue.pop() {
                Some((_, Some(text))) => return Some(Ok(Piece::new(text))),
                failed => serial = parallel.take()?.into_stream(failed.map(|(frame, _)| frame)),
            }
        }
        serial.next()
    }))
}

impl Frames {
    fn read_ahead(&mut self) {
        while self.odd_end.is_none() && !self.queue.is_full() {
            let mut frame = self.frames.take();
            match self.read_frame(&mut frame) {
                Ok(true) => {
                    let mut text = self.texts.take();
                    self.queue.push(move || {
                        text.reserve_exact(FRAME_TEXT);
                        let done = zstd::zstd_safe::decompress(&mut *text, &frame[HEADER_LEN..]);
                        (frame, done.is_ok().then_some(text))
                    });
                }
                result => self.odd_end = Some((frame.to_vec(), result.err())),
            }
        }
    }

    /// Whether a header and all of its frame were there.
    fn read_frame(&mut self, frame: &mut Vec<u8>) -> io::Result<bool> {
        self.stream.by_ref().take(HEADER_LEN as u64).read_to_end(frame)?;
        let len = frame.strip_prefix(&HEADER_START).and_then(|len| len.try_into().ok());
        let Some(len) =
            len.map(|len| u32::from_le_bytes(len) as usize).filter(|&len| len <= FRAME_TEXT)
        else {
            return Ok(false);
        };
        frame.reserve(len);
        Ok(self.stream.by_ref().take(len as u64).read_to_end(frame)? == len)
    }

    /// The text of `failed` and of all that follows it.
    fn into_stream(mut self, failed: Option<Buffer>) -> Pieces {
        let waiting = std::iter::from_fn(|| self.queue.pop()).map(|(frame, _)| frame);
        let mut read = Vec::new();
        failed.into_iter().chain(waiting).for_each(|frame| read.extend_from_slice(&frame));
        let (odd_end, error) = self.odd_end.unwrap_or_default();
        read.extend(odd_end);
        if let Some(error) = error {
            return Box::new(std::iter::once(Err(error)));
        }
        if read.is_empty() {
            return Box::new(std::iter::empty());
        }
        // A lone header is a whole skippable frame to zstd, but it promises a frame that is not there.
        if read.len() == HEADER_LEN && read.starts_with(&HEADER_START) {
            let mut next = Vec::new();
            match self.stream.by_ref().take(1).read_to_end(&mut next) {
                Ok(0) => {
                    return Box::new(std::iter::once(Err(io::ErrorKind::UnexpectedEof.into())));
                }
                Ok(_) => read.extend(next),
                Err(error) => return Box::new(std::iter::once(Err(error))),
            }
        }
        let decoder = zstd::Decoder::new(Cursor::new(read).chain(self.stream));
        match decoder.and_then(|mut decoder| decoder.window_log_max(31).map(|()| decoder)) {
            Ok(decoder) => read_pieces(decoder),
            Err(error) => Box::new(std::iter::once(Err(error))),
        }
    }
}
