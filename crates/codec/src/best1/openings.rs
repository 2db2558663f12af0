//! Guesses a game's ECO and Opening tags from its moves, by the positions that define them.
//!
//! Each file is a sorted list of entries: 64 bits each. From the low end they are the high half of
//! a position's key (32), and two numbers of the vocabulary (16 each), the likelier first.

use super::moves::book::{self, DEPTH};
use super::tables;
use crate::fast1::vocabulary;
use crate::tags::OpeningTag;
use p16_chess::rules::Board;
use p16_chess::word::Word;

/// In an entry: there is no second guess.
pub const NO_WORD: u16 = u16::MAX;

/// The key of the position after each of a game's first moves.
pub fn keys(line: &[Word]) -> impl Iterator<Item = u32> {
    let mut board = Board::START;
    line.iter().take(DEPTH).map(move |&word| {
        board.play(word);
        (book::key(&board) >> 32) as u32
    })
}

/// The likely values of a tag, the likeliest first. Those of later positions come before.
pub fn guesses(opening_tag: OpeningTag, line: &[Word]) -> Vec<&'static [u8]> {
    let file = match opening_tag {
        OpeningTag::Eco => tables::ECO,
        OpeningTag::Opening => tables::OPENINGS,
    };
    let entries = file.as_chunks::<8>().0;
    let entry = |key: u32| {
        let found = entries.binary_search_by_key(&key, |&entry| u64::from_le_bytes(entry) as u32);
        found.ok().map(|place| u64::from_le_bytes(entries[place]))
    };
    let found: Vec<u64> = keys(line).filter_map(entry).collect();
    let mut guesses = Vec::new();
    for number in found.into_iter().rev().flat_map(|entry| [entry >> 32 & 0xFFFF, entry >> 48]) {
        guesses.extend(vocabulary::word(number as usize).filter(|word| !guesses.contains(word)));
    }
    guesses
}
