//! Counts the moves that were played in the commonest positions, for the opening book.

use std::collections::BTreeMap;

use p16_chess::rules::Board;
use p16_chess::word::Word;
use p16_codec::best1::moves::book::{self, DEPTH, SLOTS};

use super::TrainingGame;

pub fn train(lines: &[TrainingGame]) -> Vec<u8> {
    const FEWEST_GAMES: usize = 6;
    let mut plies: Vec<(u64, Word)> = Vec::new();
    for line in lines {
        let mut board = Board::START;
        for &word in line.words.iter().take(DEPTH) {
            plies.push((book::key(&board), word));
            board.play(word);
        }
    }
    plies.sort_unstable();
    let mut positions: Vec<_> =
        plies.chunk_by(|a, b| a.0 == b.0).filter(|games| games.len() >= FEWEST_GAMES).collect();
    positions.sort_by_key(|games| std::cmp::Reverse(games.len()));
    let mut slots = vec![0u64; SLOTS];
    let mut entries = vec![0u8];
    for games in positions.into_iter().take(SLOTS / 4 * 3) {
        let key = games[0].0;
        let slot = book::probes(key).find(|&slot| slots[slot] == 0);
        slots[slot.expect("the table has room")] = key >> 32 << 32 | entries.len() as u64;
        let mut counts = BTreeMap::<Word, usize>::new();
        games.iter().for_each(|&(_, word)| *counts.entry(word).or_default() += 1);
        entries.push(counts.len() as u8);
        for (word, count) in counts {
            entries.extend(word.bits().to_le_bytes());
            entries.extend(
                (count.div_ceil(games.len().div_ceil(u16::MAX.into())) as u16).to_le_bytes(),
            );
        }
    }
    slots.into_iter().flat_map(u64::to_le_bytes).chain(entries).collect()
}
