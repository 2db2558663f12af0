//! Reads the column of moves at level `store`, which holds plain .p16 games.

use p16_chess::game::bare;
use p16_chess::rules::Standard;
use p16_chess::word::{Layout, Word};

use crate::offsets::Offsets;
use crate::{DecodeError, DecodeResult};

pub struct WordDecoder {
    pub bytes: Vec<u8>,
    pub layout: Layout,
}

impl WordDecoder {
    /// Passes a game's moves to `each` while it answers `true`.
    #[inline]
    pub fn for_each(
        &self,
        game: usize,
        offsets: &Offsets,
        mut each: impl FnMut(Word) -> bool,
    ) -> DecodeResult<()> {
        let WordDecoder { bytes, layout } = self;
        let is_san = *layout == Layout::San && bytes[bytes.len() - offsets.games() + game] == 0;
        let plies = offsets.plies(game);
        let header_words = game + 1;
        let (words, _) =
            bytes[2 * (plies.start + header_words)..2 * (plies.end + header_words)].as_chunks();
        let mut position = Standard::START;
        for bits in words.iter().map(|&bytes| u16::from_le_bytes(bytes)) {
            let word = if is_san {
                bare::play(&mut position, bits, Layout::San).map_err(DecodeError::Corrupt)?
            } else {
                Word::from_bits(bits)
            };
            if !each(word) {
                break;
            }
        }
        Ok(())
    }
}
