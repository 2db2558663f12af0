//! Renders a block's original text, and checks it against the checksum in the block's head.

use super::{Archive, is_intact};
use crate::codec::{Fault, Need};
use crate::game::ParsedGame;
use crate::pgn::{Encoding, Renderer};

const WRONG_TEXT: Fault = Fault::Corrupt("the text fails its checksum");

impl Archive {
    /// Fills `text` with a block's bytes as the source had them.
    pub(crate) fn block_text(&self, number: usize, text: &mut Vec<u8>) -> Result<(), Fault> {
        self.block_text_with(number, text, |_, _| {})
    }

    /// The same. After each game, `each` is given that game and the text so far, which is UTF-8
    /// where the source was UTF-16.
    #[inline]
    pub(crate) fn block_text_with(
        &self,
        number: usize,
        text: &mut Vec<u8>,
        mut each: impl FnMut(&ParsedGame, &[u8]),
    ) -> Result<(), Fault> {
        let (head, _) = self.head(number)?;
        let len = head.info.extent.source_bytes;
        let mut block = self.block(number)?;
        block.prefetch(Need::ALL);
        text.clear();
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
