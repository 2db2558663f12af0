//! A text before it is cut into chunks. An append passes over the start that its archive holds
//! already, and has only the rest cut.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::origin::{Origin, Text};
use super::slice::{InputOffset, Slice};
use super::stream::Stream;
use super::utf16::{TextSection, text_sections};
use super::{CHUNK_BYTES, Chunks};
use p16_chess::error::{At, Error, ErrorKind, Result};
use p16_chess::pgn::split::{LOOKAHEAD, Splitter};
use p16_chess::pgn::{Encoding, MAX_GAME_BYTES};

/// All lengths here are those of the source's own bytes, for UTF-16 too.
pub struct UncutText {
    origin: Arc<Origin>,
    stream: Stream,
    /// What the last call of `skip` passed over.
    skipped: Vec<Slice>,
}

impl UncutText {
    pub fn new(text: Text) -> UncutText {
        UncutText { origin: text.origin, stream: Stream::new(text.slices), skipped: Vec::new() }
    }

    /// The next `len` bytes, or all that are left.
    pub fn peek(&mut self, len: usize) -> Cow<'_, [u8]> {
        self.stream.peek(len)
    }

    pub fn is_at_end(&mut self) -> bool {
        !self.stream.exceeds(0)
    }

    /// Passes over `len` bytes, and returns how far into the input that leads.
    pub fn skip(&mut self, len: usize) -> Result<InputOffset> {
        self.skipped = self.stream.next_slices(len);
        self.skipped.iter().try_for_each(Slice::check_read).at(&self.origin.name)?;
        Ok(self.stream.position())
    }

    /// Goes back over the last `skip`.
    pub fn unskip(&mut self) {
        self.stream.unread(std::mem::take(&mut self.skipped));
    }

    /// The bytes of the game that has the last of the next `len` bytes. A game starts here.
    pub fn game_reaching(&mut self, len: usize, encoding: Encoding) -> Result<Range<usize>> {
        let mut wanted = len + 4 * LOOKAHEAD;
        while wanted < len + 8 * MAX_GAME_BYTES {
            let window = self.stream.peek(wanted);
            let mut sections = text_sections(&window, encoding).at(&self.origin.name)?;
            let is_all = window.len() < wanted || sections.len() > 1;
            let (_, text) = sections.swap_remove(0);
            let mut splitter = Splitter::new(&text);
            let (mut end, mut game) = (0, 0..0);
            while game.end < len && end < text.len() {
                let start = end;
                end = splitter.game_end(start);
                game = game.end
                    ..game.end + encoding.source(&text[start..end]).map_or(0, |it| it.len());
            }
            // A border close to the window's end might move if more text were seen.
            if is_all || end + LOOKAHEAD <= text.len() {
                return Ok(game);
            }
            wanted += 3 * (wanted - len);
        }
        Err(Error::at(ErrorKind::BadInput, &self.origin.name, "a game is longer than the limit"))
    }

    /// The chunks of all that is left. If some text was passed over, give the encoding of that.
    pub fn into_chunks(self, encoding: Option<Encoding>) -> Chunks {
        let section = match encoding {
            Some(Encoding::Bytes) => TextSection::resumed(self.stream),
            _ => TextSection::new(self.stream),
        };
        let mut chunks = Chunks::of_section(self.origin, section, CHUNK_BYTES);
        chunks.is_known_pgn = encoding.is_some();
        chunks
    }
}
