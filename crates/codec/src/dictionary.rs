//! The names of one group so far. Blocks are admitted one at a time, so every nanosecond here
//! limits how many cores can work. Workers therefore hash the names, and the table is kept small.

use std::hash::BuildHasher;
use std::hint::{black_box, select_unpredictable};
use std::ops::Range;
use std::sync::LazyLock;

use super::Strings;
use p16_chess::game::is_same;

const BATCH: usize = 256;

static HASHER: LazyLock<foldhash::fast::RandomState> = LazyLock::new(Default::default);

/// A block's distinct players, ready to be looked up.
#[derive(Default)]
pub struct Players {
    pub names: Strings,
    /// No hash is 0, which marks an empty slot.
    hashes: Vec<u32>,
}

impl Players {
    pub fn new(names: Strings) -> Players {
        let hash = |name| (HASHER.hash_one(name) as u32).max(1);
        Players { hashes: names.iter().map(hash).collect(), names }
    }
}

/// A bucket is empty if its hash is 0.
#[derive(Clone, Copy, Default)]
struct Bucket {
    hash: u32,
    number: u32,
}

#[derive(Default)]
pub struct Dictionary {
    /// Open addressing, at most half full. Its length is a power of two.
    slots: Vec<Bucket>,
    /// The players of every block, new or not, since one large copy is quicker than many small
    /// ones.
    text: Vec<u8>,
    /// By number, a name's place in `text`.
    places: Vec<Range<usize>>,
}

/// The slot whose number `matches`, or the empty one where it belongs.
#[inline(always)]
fn find(slots: &mut [Bucket], hash: u32, matches: impl Fn(u32) -> bool) -> &mut Bucket {
    let mask = slots.len() - 1;
    let mut place = hash as usize & mask;
    while slots[place].hash != 0 && !(slots[place].hash == hash && matches(slots[place].number)) {
        place = (place + 1) & mask;
    }
    &mut slots[place]
}

impl Dictionary {
    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// Forgets all names, and keeps the room that they took.
    pub fn clear(&mut self) {
        self.slots.fill(Bucket::default());
        self.text.clear();
        self.places.clear();
    }

    fn make_room(&mut self, names: usize) {
        if self.slots.len() < 2 * names {
            let larger = vec![Bucket::default(); (4 * names).next_power_of_two()];
            for slot in std::mem::replace(&mut self.slots, larger) {
                if slot.hash != 0 {
                    *find(&mut self.slots, slot.hash, |_| false) = slot;
                }
            }
        }
    }

    /// Loads what these look-ups will most likely read into the cache, a step at a time.
    /// With no branch between them, the misses of each step all overlap.
    fn prefetch(&self, hashes: &[u32]) {
        let mut found = [0; BATCH];
        for (number, &hash) in found.iter_mut().zip(hashes) {
            let slot = self.slots[hash as usize & (self.slots.len() - 1)];
            *number = select_unpredictable(slot.hash == hash, slot.number as usize, 0);
        }
        let starts = found.map(|number| self.places.get(number).map_or(0, |place| place.start));
        black_box(starts.map(|start| self.text.get(start).copied()));
    }

    /// Adds a block's players. For each it gives 0 if the name is new, and else how far back it is
    /// from the block's first new one.
    pub fn admit(&mut self, Players { names, hashes }: &Players) -> Vec<u32> {
        self.make_room(self.len() + hashes.len());
        let known = self.len() as u32;
        let mut end = self.text.len();
        self.text.extend_from_slice(names.bytes());
        let mut distances = Vec::with_capacity(hashes.len());
        let mut names = names.iter();
        for hashes in hashes.chunks(BATCH) {
            self.prefetch(hashes);
            let Dictionary { slots, text, places } = self;
            for (&hash, name) in hashes.iter().zip(&mut names) {
                end += name.len();
                let matches = |number: u32| is_same(&text[places[number as usize].clone()], name);
                let slot = find(slots, hash, matches);
                if slot.hash == 0 {
                    *slot = Bucket { hash, number: places.len() as u32 };
                    places.push(end - name.len()..end);
                }
                distances.push(known.saturating_sub(slot.number));
            }
        }
        distances
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::strings::Interner;
    use p16_chess::rules::random::Random;

    #[test]
    fn names_of_any_length_are_numbered_as_a_plain_table_numbers_them() {
        let mut random = Random::new(17);
        let mut tuned = Dictionary::default();
        let mut plain = Interner::default();
        for block in 0..60 {
            let mut players = Interner::default();
            for _ in 0..block * 5 {
                players.intern(
                    &[vec![0; random.below(32)], vec![random.below(40) as u8; random.below(2)]]
                        .concat(),
                );
            }
            let players = Players::new(players.into_strings());
            let known = plain.strings().len() as u32;
            let expected: Vec<u32> =
                players.names.iter().map(|name| known.saturating_sub(plain.intern(name))).collect();
            assert_eq!(tuned.admit(&players), expected);
            assert_eq!(tuned.len(), plain.strings().len());
        }
    }
}
