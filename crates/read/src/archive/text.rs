//! Renders a block's original text, and checks it against the checksum in the block's head.

use std::ops::Range;

use super::{ArchiveReader, is_intact};
use p16_chess::game::ParsedGame;
use p16_chess::pgn::{Encoding, Renderer};
use p16_codec::{DecodeError, DecodeResult, Need};

const WRONG_TEXT: DecodeError = DecodeError::Corrupt("the text fails its checksum");

/// A block's bytes as the source had them, divided into games.
#[derive(Default)]
pub struct GameTexts {
    pub text: Vec<u8>,
    /// Where each game ends.
    ends: Vec<usize>,
}

impl GameTexts {
    pub fn games(&self) -> usize {
        self.ends.len()
    }

    /// The text of some games, which are counted from 0. A blank block has text but no games.
    pub fn of(&self, games: Range<usize>) -> &[u8] {
        if self.ends.is_empty() {
            return &self.text;
        }
        let start_of = |game: usize| game.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start_of(games.start)..start_of(games.end)]
    }
}

/// No more than this is set aside for a text on the word of its block's head.
const LONGEST_RESERVED: usize = 8 << 20;
/// Rendering writes a little past the text's end, and the next block may be a little longer.
const SPARE_BYTES: usize = 128 << 10;

impl ArchiveReader {
    /// Decodes a block, and shows each of its games to `each` on the way.
    pub fn game_texts(
        &self,
        number: usize,
        mut each: impl FnMut(&ParsedGame),
    ) -> DecodeResult<GameTexts> {
        let encoding = self.entries()[number].info.encoding;
        let GameTexts { mut text, mut ends } = GameTexts::default();
        let (mut rendered, mut end) = (0, 0);
        self.block_text_with(number, &mut text, |game, text| {
            end += encoding.source(&text[rendered..]).map_or(0, |source| source.len());
            rendered = text.len();
            ends.push(end);
            each(game);
        })?;
        if ends.is_empty() || end == text.len() {
            Ok(GameTexts { text, ends })
        } else {
            Err(WRONG_TEXT)
        }
    }

    /// The start of a block's text: its first game alone. It is not checked.
    pub fn first_game_text(&self, number: usize) -> DecodeResult<Vec<u8>> {
        let (mut game, mut text) = (ParsedGame::default(), Vec::new());
        self.block(number)?.fill(0, Need::ALL, &mut game)?;
        Renderer::default().render(&game, &mut text)?;
        Ok(self.entries()[number].info.encoding.source(&text).ok_or(WRONG_TEXT)?.into_owned())
    }

    /// Fills `text` with a block's bytes as the source had them.
    pub fn block_text(&self, number: usize, text: &mut Vec<u8>) -> DecodeResult<()> {
        self.block_text_with(number, text, |_, _| {})
    }

    /// Like `block_text`. After each game, `each` gets that game and the text so far, which is UTF-8
    /// where the source was UTF-16.
    #[inline]
    pub fn block_text_with(
        &self,
        number: usize,
        text: &mut Vec<u8>,
        mut each: impl FnMut(&ParsedGame, &[u8]),
    ) -> DecodeResult<()> {
        let (head, _) = self.head(number)?;
        let len = head.info.extent.source_bytes;
        let mut block = self.block(number)?;
        block.prefetch(Need::ALL);
        text.clear();
        // Growing by steps could copy the text.
        if text.capacity() < len {
            text.reserve_exact(len.min(LONGEST_RESERVED) + SPARE_BYTES);
        }
        text.extend(block.blank()?);
        let mut renderer = Renderer::default();
        let mut game = ParsedGame::default();
        for position in 0..block.games() {
            block.fill(position, Need::ALL, &mut game)?;
            renderer.render(&game, text)?;
            // As UTF-8, text may be half as long again as it was in UTF-16.
            if text.len() > 2 * len {
                return Err(WRONG_TEXT);
            }
            each(&game, text);
        }
        if head.info.encoding != Encoding::Bytes {
            *text = head.info.encoding.to_utf16(text).ok_or(WRONG_TEXT)?;
        }
        if text.len() == len && is_intact(text, head.text_checksum) {
            Ok(())
        } else {
            Err(WRONG_TEXT)
        }
    }
}
