//! The code for the move of a branch: its word, and its SAN without the square that the word holds.

use super::bits::{BitReader, BitWriter};
use p16_chess::rules::San;
use p16_chess::word::Word;

const WORD_BITS: u32 = 14;
const END: u8 = b'.';
/// Stands for the two letters of the square that the move goes to.
const TARGET: u8 = b'*';
/// All that SAN is made of. The common symbols come first, since those get the short codes.
const SYMBOLS: &[u8] = b".*NBxQRO-+decfbgahK@P=#12345678";
const MOST_SYMBOLS: usize = 7;

/// `None` is the end of the game.
pub fn write(next: Option<(Word, San)>, bits: &mut BitWriter) {
    let mut text = Vec::new();
    if let Some((word, san)) = next {
        text.extend(&san.padded()[..san.len()]);
        if let Some(at) = text.windows(2).position(|pair| pair == word.to().name()) {
            text.splice(at..at + 2, [TARGET]);
        }
    }
    for symbol in text.into_iter().chain([END]) {
        let number = SYMBOLS.iter().position(|&known| known == symbol);
        bits.golomb(number.expect("SAN has no other symbols") as u64, 1);
    }
    next.iter().for_each(|(word, _)| bits.fixed(word.bits().into(), WORD_BITS));
}

pub fn read(bits: &mut BitReader<'_>) -> Option<Option<(Word, San)>> {
    let mut text = Vec::new();
    loop {
        match *SYMBOLS.get(bits.golomb(1)? as usize)? {
            END if text.is_empty() => return Some(None),
            END => break,
            _ if text.len() == MOST_SYMBOLS => return None,
            symbol => text.push(symbol),
        }
    }
    let word = Word::from_bits(bits.fixed(WORD_BITS)? as u16);
    if let Some(at) = text.iter().position(|&symbol| symbol == TARGET) {
        text.splice(at..=at, word.to().name());
    }
    Some(Some((word, San::new(&text))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use p16_chess::rules::random::Random;
    use p16_chess::rules::{Rules, Variant};

    #[test]
    fn the_moves_of_every_variant_come_back() {
        let mut random = Random::new(26);
        let mut moves = vec![None, Some((Word::NULL, San::new(b"--")))];
        for variant in Variant::ALL[..9].repeat(4) {
            let start = random.start(variant);
            let mut position = start.position().unwrap();
            let words = random.words(&start, 300).into_iter();
            moves.extend(words.map(|word| Some((word, position.play(word).unwrap()))));
        }
        let mut writer = BitWriter::default();
        moves.iter().for_each(|&next| write(next, &mut writer));
        let bytes = writer.finish();
        let mut reader = BitReader::new(&bytes);
        moves.into_iter().for_each(|next| assert_eq!(read(&mut reader), Some(next)));
    }
}
