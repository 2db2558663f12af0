//! Moves in UCI as keys of one fixed dictionary. Parquet's writer then hashes each text once, and
//! not once for every ply.

use std::sync::{Arc, LazyLock};

use arrow_array::builder::StringBuilder;
use arrow_array::types::UInt16Type;
use arrow_array::{ArrayRef, DictionaryArray};

use p16_chess::game::{ParsedGame, decode_text, uci};
use p16_chess::rules;
use p16_chess::word::{MOVE_BITS, Word};

/// A key is a word, with this bit set if the move promotes.
const PROMOTES: u16 = MOVE_BITS + 1;

static TEXTS: LazyLock<ArrayRef> = LazyLock::new(|| {
    let mut texts = StringBuilder::new();
    let mut text = Vec::new();
    for key in 0..2 * PROMOTES {
        text.clear();
        rules::uci::write(Word::from_bits(key), key & PROMOTES != 0, &mut text);
        texts.append_value(decode_text(&text));
    }
    Arc::new(texts.finish())
});

pub fn push_keys(game: &ParsedGame, keys: &mut Vec<u16>) {
    let mut place = keys.len();
    keys.extend(game.words.iter().map(|word| word.bits()));
    uci::for_each(game, |_, promotes| {
        if promotes {
            keys[place] |= PROMOTES;
        }
        place += 1;
    });
}

pub fn array(keys: Vec<u16>) -> DictionaryArray<UInt16Type> {
    DictionaryArray::new(keys.into(), Arc::clone(&TEXTS))
}

#[cfg(test)]
mod tests {
    use arrow_array::StringArray;

    use super::*;
    use p16_chess::rules::Variant;
    use p16_chess::rules::random::Random;

    #[test]
    fn keys_stand_for_the_texts_that_are_written_one_by_one() {
        let mut random = Random::new(5);
        for round in 0..90 {
            let start = random.start(Variant::ALL[round % 9]);
            let words = random.words(&start, 300);
            let game = ParsedGame { words, start, ..ParsedGame::default() };
            let mut expected = Vec::new();
            uci::write_all(&game, &mut expected, |out| out.push(b' '));
            let mut keys = Vec::new();
            push_keys(&game, &mut keys);
            let array = array(keys);
            let texts = array.downcast_dict::<StringArray>().unwrap().into_iter();
            let found: String = texts.flat_map(|text| [text.unwrap(), " "]).collect();
            assert_eq!(found, decode_text(&expected));
        }
    }
}
