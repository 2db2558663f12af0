//! Decodes zstd. pzstd puts a header with its length before each frame, so such frames are
//! decoded in parallel. From the first that is not like that, the rest is decoded serially.

use super::decompress::{self};
use super::format::{Compression, PZSTD_HEADER_LEN, PZSTD_HEADER_START};
use super::slice::{Backing, Buffer, Buffers, InputOffset, Slice, Slices, join};
use super::stream::Stream;
use p16_read::{Pool, Queue};

/// The text of a frame of `pzstd -19`. Larger frames are streamed, to keep memory bounded.
const MAX_FRAME_BYTES: usize = 32 << 20;

/// The header that goes before a frame of this length. It is a skippable frame: its magic number,
/// its length of 4, and then those 4 bytes.
pub fn frame_header(len: u32) -> Vec<u8> {
    [&PZSTD_HEADER_START[..], &len.to_le_bytes()].concat()
}

/// The text of all of `source`, which starts with zstd.
pub fn decode(source: Stream, pool: &Pool) -> Slices {
    let mut parallel = Some(ParallelDecoder {
        source,
        queue: pool.queue_of(pool.threads()),
        frame_buffers: Buffers::default(),
        text_buffers: Buffers::default(),
    });
    let mut serial: Slices = Box::new(std::iter::empty());
    Box::new(std::iter::from_fn(move || {
        if let Some(decoder) = &mut parallel {
            decoder.read_ahead();
            match decoder.queue.pop() {
                Some(PzstdFrame { text: Some(text), .. }) => return Some(Ok(text)),
                failed => serial = parallel.take()?.into_serial(failed),
            }
        }
        serial.next()
    }))
}

struct PzstdFrame {
    /// The header and the frame.
    stored: Vec<Slice>,
    /// `None` if it is corrupt or too large.
    text: Option<Slice>,
}

struct FrameText {
    text: Buffer,
    start: Option<(InputOffset, Vec<u8>)>,
}

impl Backing for FrameText {
    fn bytes(&self) -> &[u8] {
        &self.text
    }

    fn frame_start(&self) -> Option<&(InputOffset, Vec<u8>)> {
        self.start.as_ref()
    }
}

struct ParallelDecoder {
    source: Stream,
    queue: Queue<PzstdFrame>,
    frame_buffers: Buffers,
    text_buffers: Buffers,
}

impl ParallelDecoder {
    fn read_ahead(&mut self) {
        while !self.queue.is_full()
            && let Some(len) = self.next_frame_len()
        {
            let start = self.source.position();
            let stored = self.source.next_slices(len);
            let span = start..self.source.position();
            let mut scratch = self.frame_buffers.take();
            let mut text = self.text_buffers.take();
            self.queue.push(move || {
                text.reserve_exact(MAX_FRAME_BYTES);
                let frame = &join(&stored, &mut scratch)[PZSTD_HEADER_LEN..];
                let is_decoded = zstd::zstd_safe::decompress(&mut *text, frame).is_ok();
                let text = FrameText { text, start: stored[0].sha256_state() };
                PzstdFrame { stored, text: is_decoded.then(|| Slice::new(text, span)) }
            });
        }
    }

    /// The length of the next header and its frame, if all of both is there.
    fn next_frame_len(&mut self) -> Option<usize> {
        let header = self.source.peek(PZSTD_HEADER_LEN);
        let len =
            u32::from_le_bytes(header.strip_prefix(&PZSTD_HEADER_START)?.try_into().ok()?) as usize;
        (len <= MAX_FRAME_BYTES && self.source.exceeds(PZSTD_HEADER_LEN + len - 1))
            .then_some(PZSTD_HEADER_LEN + len)
    }

    /// The text of `failed` and of all that follows it.
    fn into_serial(mut self, failed: Option<PzstdFrame>) -> Slices {
        let frames = failed.into_iter().chain(std::iter::from_fn(|| self.queue.pop()));
        self.source.unread(frames.flat_map(|frame| frame.stored).collect());
        decompress::decode(self.source, Compression::Zstd)
    }
}
