//! A text before it is cut into chunks. An append passes over the start that its archive holds
//! already, and has only the rest cut.

use std::borrow::Cow;
use std::sync::Arc;

use super::origin::{Origin, Text};
use super::piece::{InputOffset, Piece};
use super::stream::Stream;
use super::utf16::TextSection;
use super::{CHUNK_BYTES, Chunk, Chunks};
use crate::error::{At, Result};
use crate::pgn::Encoding;

/// All lengths here are those of the source's own bytes, for UTF-16 too.
pub struct UncutText {
    origin: Arc<Origin>,
    stream: Stream,
    /// What the last call of `skip` passed over.
    skipped: Vec<Piece>,
}

impl UncutText {
    pub fn new(text: Text) -> UncutText {
        UncutText { origin: text.origin, stream: Stream::new(text.pieces), skipped: Vec::new() }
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
        self.skipped = self.stream.next_pieces(len);
        self.skipped.iter().try_for_each(Piece::check_read).at(&self.origin.name)?;
        Ok(self.stream.position())
    }

    /// The chunks of all that is left.
    pub fn into_chunks(self) -> Chunks {
        Chunks::of_section(self.origin, TextSection::new(self.stream), CHUNK_BYTES)
    }

    /// Goes back over the last `skip`, which began at a game. Returns the games that start in
    /// those bytes, and the chunks of the rest. The last of the games may reach further than they.
    pub fn into_skipped_games(mut self, encoding: Encoding) -> Result<(Chunk, Chunks)> {
        let source_len = self.skipped.iter().map(|piece| piece.len()).sum();
        self.stream.unread(self.skipped);
        let mut len = source_len;
        if encoding != Encoding::Bytes {
            let mut text = Vec::new();
            let used = encoding.to_utf8(&self.stream.peek(source_len), false, &mut text);
            // The bytes may end in the middle of a letter.
            len = text.len() + usize::from(used < source_len);
        }
        let section = TextSection::in_encoding(self.stream, encoding);
        let mut chunks = Chunks::of_section(self.origin, section, CHUNK_BYTES);
        Ok((chunks.games_within(len)?, chunks))
    }
}
