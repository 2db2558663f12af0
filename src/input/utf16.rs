//! Passes UTF-16 on as UTF-8, and finds where it ends.
//! Plain text that is joined to UTF-16 would otherwise be read as Chinese characters, so a text
//! is a sequence of sections, each in one encoding.

use std::cell::Cell;
use std::io::{self, Read};
use std::rc::Rc;

use super::format::InputFormat;
use super::slice::{Buffers, Slice};
use super::stream::Stream;
use p16_chess::pgn::{Encoding, split};

/// UTF-16 is converted in steps of fixed size, so sections do not depend on how it arrives.
const STEP_BYTES: usize = 256 << 10;
/// How much is looked at to tell whether something else starts at a place.
const SAMPLE_BYTES: usize = 4 << 10;
/// The length of the sample for the test that is made at every line and every `1.` among other characters.
const LINE_SAMPLE_BYTES: usize = 512;
/// So many printable bytes in a row are not UTF-16.
const PLAIN_RUN_BYTES: usize = 256;

/// A part of a text that is in one encoding. One that is not UTF-16 runs to the text's end.
pub struct TextSection {
    pub encoding: Encoding,
    /// As UTF-8, if it was UTF-16.
    pub text: Stream,
    /// What follows the section, once `text` has been read to its end.
    rest: Rc<Cell<Option<Stream>>>,
}

impl TextSection {
    pub fn new(mut source: Stream) -> TextSection {
        let encoding = Encoding::detect(&source.peek(Encoding::SIGN_LEN));
        TextSection::in_encoding(source, encoding)
    }

    /// The rest of a section that is not UTF-16.
    pub fn resumed(text: Stream) -> TextSection {
        TextSection { encoding: Encoding::Bytes, text, rest: Rc::default() }
    }

    fn in_encoding(source: Stream, encoding: Encoding) -> TextSection {
        let rest = Rc::default();
        let slices = match encoding {
            Encoding::Bytes => source.into_slices(),
            _ => Box::new(Transcoder {
                encoding,
                start: source.offset(),
                source: Some(source),
                rest: Rc::clone(&rest),
                buffers: Buffers::default(),
            }),
        };
        TextSection { encoding, text: Stream::new(slices), rest }
    }

    /// The next section, once this one has been read to its end.
    pub fn following(&self) -> Option<TextSection> {
        self.rest.take().map(TextSection::new)
    }
}

/// The sections of a text in memory that starts in `encoding`, with UTF-16 as UTF-8.
pub fn text_sections(text: &[u8], encoding: Encoding) -> io::Result<Vec<(Encoding, Vec<u8>)>> {
    let mut source = Buffers::default().take();
    source.extend_from_slice(text);
    let span = 0..source.len() as u64;
    let source = Stream::new(Box::new(std::iter::once(Ok(Slice::new(source, span)))));
    let mut next = Some(TextSection::in_encoding(source, encoding));
    let mut sections = Vec::new();
    while let Some(mut section) = next {
        let mut text = Vec::new();
        section.text.read_to_end(&mut text)?;
        sections.push((section.encoding, text));
        next = section.following();
    }
    Ok(sections)
}

struct Transcoder {
    encoding: Encoding,
    /// Where the section starts in `source`.
    start: u64,
    /// It moves to `rest` at the end of the section.
    source: Option<Stream>,
    rest: Rc<Cell<Option<Stream>>>,
    buffers: Buffers,
}

impl Iterator for Transcoder {
    type Item = io::Result<Slice>;

    fn next(&mut self) -> Option<io::Result<Slice>> {
        let source = self.source.as_mut()?;
        if !source.exceeds(0) {
            return self.source.take()?.failure().map(Err);
        }
        let position = source.position();
        // The first code unit always belongs to the section, so none is empty.
        let search_from = if source.offset() == self.start { 2 } else { 0 };
        let window = source.peek(STEP_BYTES + SAMPLE_BYTES);
        let end = section_end(&window, search_from, self.encoding);
        let is_last = end.is_some() || window.len() <= STEP_BYTES;
        let step = &window[..end.unwrap_or(window.len().min(STEP_BYTES))];
        let mut text = self.buffers.take();
        let used = self.encoding.to_utf8(step, is_last, &mut text);
        let read = source.next_slices(used).iter().try_for_each(Slice::check_read);
        let span = position..source.position();
        if end.is_some() {
            self.rest.set(self.source.take());
        }
        Some(read.map(|()| Slice::new(text, span)))
    }
}

/// The first place in a step where something other than this UTF-16 starts.
fn section_end(window: &[u8], from: usize, encoding: Encoding) -> Option<usize> {
    let mut follows_ascii = true;
    for at in (from..STEP_BYTES.min(window.len().saturating_sub(1))).step_by(2) {
        if ascii([window[at], window[at + 1]], encoding).is_some() {
            follows_ascii = true;
            continue;
        }
        let sample = &window[at..window.len().min(at + SAMPLE_BYTES)];
        // After an odd number of bytes, even the same byte order needs a new section.
        if starts_with_mark(&sample[1..]) {
            return Some(at + 1);
        }
        if is_other_byte_order(sample, encoding)
            || follows_ascii && (is_plain_text(sample) || is_binary_format(sample))
        {
            return Some(at);
        }
        // Plain prose may have passed for UTF-16, so a game is looked for at every byte.
        if let Some(start) = (at..at + 2).find(|&start| starts_plain_game(window, start)) {
            return Some(start);
        }
        follows_ascii = false;
    }
    None
}

/// The printable ASCII character or white space that a code unit stands for.
fn ascii(unit: [u8; 2], encoding: Encoding) -> Option<u8> {
    let [low, high] = if encoding == Encoding::Utf16Be { [unit[1], unit[0]] } else { unit };
    (high == 0 && is_printable(low)).then_some(low)
}

fn is_printable(byte: u8) -> bool {
    byte.is_ascii_graphic() || byte.is_ascii_whitespace()
}

/// Whether a byte order mark is followed by ASCII in that order.
fn starts_with_mark(sample: &[u8]) -> bool {
    matches!(sample, [0xFF, 0xFE, _, 0, _, 0, _, 0, ..] | [0xFE, 0xFF, 0, _, 0, _, 0, _, ..])
}

fn is_other_byte_order(sample: &[u8], encoding: Encoding) -> bool {
    const MIN_UNITS: usize = 7;
    let other = if encoding == Encoding::Utf16Be { Encoding::Utf16Le } else { Encoding::Utf16Be };
    if starts_with_mark(sample) {
        return Encoding::detect(sample) == other;
    }
    // U+3000, the ideographic space, is a swapped `0`, and does come in long runs.
    let is_swapped = |unit: &&[u8; 2]| ascii(**unit, other).is_some_and(|letter| letter != b'0');
    sample.as_chunks().0.iter().take(MIN_UNITS).take_while(is_swapped).count() == MIN_UNITS
}

fn is_binary_format(sample: &[u8]) -> bool {
    // A last character or two must not pass for a signature that is cut short.
    sample.len() >= 8 && InputFormat::detect(sample) != InputFormat::Plain
}

/// Whether the bytes before the next zero are PGN in a one-byte encoding. A few characters of
/// UTF-16 can look like a move by chance, so more evidence is asked for.
fn is_plain_text(sample: &[u8]) -> bool {
    let run = &sample[..memchr::memchr(0, sample).unwrap_or(sample.len())];
    let printable = run.iter().take_while(|&&byte| is_printable(byte)).count();
    let contains = |part: &[u8]| run.windows(part.len()).any(|window| window == part);
    let has_evidence = printable >= 12 || contains(b"1.") || contains(b"\"]");
    printable >= PLAIN_RUN_BYTES || has_evidence && split::holds_game(run)
}

/// Whether a tag pair or a first move in a one-byte encoding starts at a place. This is asked
/// throughout Chinese text, so only a tag in its standard form counts.
fn starts_plain_game(window: &[u8], start: usize) -> bool {
    let sample = &window[start..window.len().min(start + LINE_SAMPLE_BYTES)];
    let before = |first: u8, second: u8| {
        &sample[..memchr::memchr2(first, second, sample).unwrap_or(sample.len())]
    };
    if let [b'[', rest @ ..] = sample {
        let name = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        return name > 1
            && rest[name..].starts_with(b" \"")
            && memchr::memmem::find(before(0, b'\n'), b"\"]").is_some();
    }
    let starts_line = matches!(window[..start].last(), Some(b'\n' | b'\r'));
    (starts_line || sample.starts_with(b"1.")) && is_plain_text(before(0, b'['))
}
