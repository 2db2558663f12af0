//! The crowded keys of each rung, and the walk up the ladder that they decide.
//!
//! Which keys count as crowded bears on size and speed alone. The index stores them, so a lookup
//! always takes the same rung as the build did. They can therefore be found from a sample.

use std::io;

use p16_chess::rules::Board;
use p16_chess::word::{Role, Word};
use p16_read::index::keys::{Key, PLACEMENT, Placement, RUNGS, scale};

/// A rung has at most this many, which bounds memory. A month of Lichess needs about half.
const MAX_KEYS: usize = 4 << 20;

/// Sorted keys, with a directory by their high bits.
#[derive(Clone)]
pub struct KeySet {
    keys: Vec<Key>,
    starts: Vec<u32>,
}

impl KeySet {
    /// The keys that come more than `most` times.
    pub fn of_frequent(
        sorted: impl Iterator<Item = io::Result<Vec<[Key; 1]>>>,
        mut most: u64,
    ) -> io::Result<KeySet> {
        let mut frequent: Vec<(Key, u64)> = Vec::new();
        for batch in sorted {
            for same in batch?.chunk_by(|a, b| a == b) {
                match frequent.last_mut() {
                    Some((key, count)) if *key == same[0][0] => *count += same.len() as u64,
                    _ => {
                        frequent.pop_if(|(_, count)| *count <= most);
                        while frequent.len() >= MAX_KEYS {
                            most += most / 4 + 1;
                            frequent.retain(|&(_, count)| count > most);
                        }
                        frequent.push((same[0][0], same.len() as u64));
                    }
                }
            }
        }
        frequent.pop_if(|(_, count)| *count <= most);
        let keys: Vec<Key> = frequent.iter().map(|&(key, _)| key).collect();
        let buckets = keys.len() as u64 + 1;
        let start = |bucket| keys.partition_point(|&key| scale(key, buckets) < bucket) as u32;
        Ok(KeySet { starts: (0..=buckets).map(start).collect(), keys })
    }

    pub fn keys(&self) -> &[Key] {
        &self.keys
    }

    /// A key's place in `keys`.
    #[inline(always)]
    fn find(&self, key: Key) -> Option<usize> {
        let bucket = scale(key, self.keys.len() as u64 + 1) as usize;
        (self.starts[bucket] as usize..self.starts[bucket + 1] as usize)
            .find(|&at| self.keys[at] == key)
    }
}

/// Where a position belongs.
pub enum Filing<'a> {
    /// Under a key that is not crowded, or is on the first rung that has no set yet.
    Under { rung: usize, key: Key },
    /// All its keys are crowded. `number` is the place of the last one in its set.
    Popular { number: usize, placement: &'a Placement, ply: usize },
}

/// Passes on the filing of each position of a game, unless the position before had the same.
/// `crowded` has the sets of the first rungs, or of all.
#[inline(always)]
pub fn walk(
    crowded: &[KeySet],
    mut board: Board,
    words: &[Word],
    mut each: impl FnMut(Filing<'_>),
) {
    // The last position that was filed, and the rung at which its climb stopped.
    let mut last: Option<(Placement, usize)> = None;
    for ply in 0..=words.len() {
        if ply > 0 {
            let pawns = board.role(Role::Pawn);
            board.play(words[ply - 1]);
            // Most positions are filed under their pawns, and most moves leave those alone.
            if matches!(last, Some((_, 0))) && board.role(Role::Pawn) == pawns {
                continue;
            }
        }
        let placement = Placement::of(&board);
        // The rungs below the first change have the same keys as before, which were crowded.
        let mut rung = match &last {
            // An opening stays popular for a while. All keys of a popular placement are crowded.
            Some((before, RUNGS))
                if *before != placement
                    && let Some(number) = crowded[PLACEMENT].find(placement.key(PLACEMENT)) =>
            {
                each(Filing::Popular { number, placement: &placement, ply });
                last = Some((placement, RUNGS));
                continue;
            }
            Some((before, stop)) => match placement.first_change(before) {
                change if change > *stop => continue,
                change => change.min(PLACEMENT),
            },
            None => 0,
        };
        loop {
            let key = placement.key(rung);
            let Some(number) = crowded.get(rung).and_then(|set| set.find(key)) else {
                each(Filing::Under { rung, key });
                break;
            };
            rung += 1;
            if rung == RUNGS {
                each(Filing::Popular { number, placement: &placement, ply });
                break;
            }
        }
        last = Some((placement, rung));
    }
}
