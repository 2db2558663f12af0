//! Finds the positions that define ECO codes and the names of openings: going down the plies,
//! a position gets an entry if its commonest label is right more often than the one in force.

use std::collections::BTreeMap;

use p16_codec::best1::moves::book::DEPTH;
use p16_codec::best1::openings::NO_WORD;

/// The keys of a game's first positions, and its label's number in the vocabulary.
pub type Labelled = (Vec<u32>, u16);

pub fn train(games: &[Labelled]) -> Vec<u8> {
    let mut entries = BTreeMap::<u32, [u16; 2]>::new();
    let mut in_force = vec![[NO_WORD; 2]; games.len()];
    for ply in 0..DEPTH {
        let mut reached: Vec<(u32, u16, usize)> = games
            .iter()
            .enumerate()
            .filter_map(|(game, (keys, label))| Some((*keys.get(ply)?, *label, game)))
            .collect();
        reached.sort_unstable();
        for group in reached.chunk_by(|a, b| a.0 == b.0) {
            let mut labels: Vec<_> = group.chunk_by(|a, b| a.1 == b.1).collect();
            labels.sort_by_key(|games| std::cmp::Reverse(games.len()));
            let best = [0, 1].map(|place| labels.get(place).map_or(NO_WORD, |games| games[0].1));
            // A first guess that is right counts for two, and a second for one.
            let score = |guesses: [u16; 2], label| {
                if guesses[0] == label { 2 } else { usize::from(guesses[1] == label) }
            };
            let now: usize =
                group.iter().map(|&(_, label, game)| score(in_force[game], label)).sum();
            if group.iter().map(|&(_, label, _)| score(best, label)).sum::<usize>() >= now + 2 {
                entries.entry(group[0].0).or_insert(best);
            }
            if let Some(&guesses) = entries.get(&group[0].0) {
                group.iter().for_each(|&(_, _, game)| in_force[game] = guesses);
            }
        }
    }
    let pack = |(key, [first, second]): (u32, [u16; 2])| {
        u64::from(key) | u64::from(first) << 32 | u64::from(second) << 48
    };
    entries.into_iter().map(pack).flat_map(u64::to_le_bytes).collect()
}
