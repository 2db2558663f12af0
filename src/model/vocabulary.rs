//! Common tag values, such as the names of openings, so that a block need not spell them out.
//! The list is sorted, one value to a line, and a value's number is its line's, from 0.

use std::sync::LazyLock;

static TEXT: &[u8] = include_bytes!("../../data/fast-1/vocabulary.txt");

static WORDS: LazyLock<Vec<&[u8]>> = LazyLock::new(|| {
    let mut start = 0;
    memchr::memchr_iter(b'\n', TEXT)
        .map(|end| &TEXT[std::mem::replace(&mut start, end + 1)..end])
        .collect()
});

pub fn word(number: usize) -> Option<&'static [u8]> {
    WORDS.get(number).copied()
}

pub fn number(word: &[u8]) -> Option<usize> {
    static NUMBERS: LazyLock<foldhash::HashMap<&[u8], usize>> =
        LazyLock::new(|| WORDS.iter().copied().zip(0..).collect());
    NUMBERS.get(word).copied()
}

/// Counts tag values, to make the list.
#[cfg(feature = "dev")]
#[derive(Default)]
pub struct Trainer(std::collections::BTreeMap<Vec<u8>, u32>);

#[cfg(feature = "dev")]
impl Trainer {
    pub fn add(&mut self, game: &crate::game::Parts) {
        for (name, value) in game.head.tags() {
            // An opening is worth a line at first sight. Addresses and people never are.
            let weight = match name {
                b"Opening" | b"ECO" | b"Termination" | b"WhiteTitle" | b"BlackTitle"
                | b"Variant" => 20,
                b"Event" if value.starts_with(b"Rated ") && !value.contains(&b'/') => 20,
                b"TimeControl" | b"Round" => 1,
                _ => continue,
            };
            if !value.contains(&b'\n') {
                let count = self.0.entry(value.to_vec()).or_default();
                *count = count.saturating_add(weight);
            }
        }
    }

    pub fn finish(self) -> Vec<u8> {
        let common = self.0.into_iter().filter(|&(_, count)| count >= 20);
        common.flat_map(|(word, _)| word.into_iter().chain([b'\n'])).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_is_found_under_its_number() {
        assert!(number(b"Sicilian Defense").is_some());
        for (at, known) in WORDS.iter().enumerate() {
            assert_eq!(number(known), Some(at));
        }
    }
}
