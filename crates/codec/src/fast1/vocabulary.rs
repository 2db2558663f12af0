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
