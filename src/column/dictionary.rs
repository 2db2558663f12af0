//! The names of one group so far. Blocks are admitted one at a time, so every nanosecond here
//! limits how many cores can work. Workers therefore hash the names, and the table is kept small.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::LazyLock;

use super::Strings;
use crate::game::is_same;

static HASHER: LazyLock<foldhash::fast::RandomState> = LazyLock::new(Default::default);

/// A block's distinct players, ready to be looked up.
#[derive(Default)]
pub struct Players {
    pub names: Strings,
    /// None is 0.
    hashes: Vec<u32>,
}

impl Players {
    pub fn new(names: Strings) -> Players {
        let hash = |name| (HASHER.hash_one(name) as u32).max(1);
        Players { hashes: names.iter().map(hash).collect(), names }
    }
}

/// It is empty if its hash is 0.
#[derive(Clone, Copy, Default)]
struct Slot {
    hash: u32,
    number: u32,
}

#[derive(Default)]
pub struct Dictionary {
    /// Open addressing, at most half full. Its length is a power of two.
    slots: Vec<Slot>,
    /// The players of every block, new or not, for one copy is quicker than many.
    text: Vec<u8>,
    /// By number, a name's place in `text`.
    places: Vec<Range<usize>>,
    bytes: usize,
}

/// The slot that `is_it`, or the empty one where it belongs.
#[inline(always)]
fn find(slots: &mut [Slot], hash: u32, is_it: impl Fn(u32) -> bool) -> &mut Slot {
    let mask = slots.len() - 1;
    let mut place = hash as usize & mask;
    while slots[place].hash != 0 && !(slots[place].hash == hash && is_it(slots[place].number)) {
        place = (place + 1) & mask;
    }
    &mut slots[place]
}

impl Dictionary {
    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// The length of all its names.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Forgets all names, and keeps the room that they took.
    pub fn clear(&mut self) {
        self.slots.fill(Slot::default());
        self.text.clear();
        self.places.clear();
        self.bytes = 0;
    }

    fn make_room(&mut self, names: usize) {
        if self.slots.len() < 2 * names {
            let larger = vec![Slot::default(); (4 * names).next_power_of_two()];
            for slot in std::mem::replace(&mut self.slots, larger) {
                if slot.hash != 0 {
                    *find(&mut self.slots, slot.hash, |_| false) = slot;
                }
            }
        }
    }

    /// Adds a block's players. For each it gives 0 if the name is new, and else how far back it is
    /// from the block's first new one.
    pub fn admit(&mut self, Players { names, hashes }: &Players) -> Vec<u32> {
        self.make_room(self.len() + hashes.len());
        let (known, mut end) = (self.len() as u32, self.text.len());
        self.text.extend_from_slice(names.bytes());
        let (mut backs, mut names) = (Vec::with_capacity(hashes.len()), names.iter());
        let Dictionary { slots, text, places, bytes } = self;
        for hashes in hashes.chunks(64) {
            // With no branch between them, these misses of the cache all overlap.
            let touch = |&hash: &u32| slots[hash as usize & (slots.len() - 1)].number;
            std::hint::black_box(hashes.iter().map(touch).fold(0, u32::wrapping_add));
            for (&hash, name) in hashes.iter().zip(&mut names) {
                end += name.len();
                let is_it = |number: u32| is_same(&text[places[number as usize].clone()], name);
                let slot = find(slots, hash, is_it);
                if slot.hash == 0 {
                    *slot = Slot { hash, number: places.len() as u32 };
                    places.push(end - name.len()..end);
                    *bytes += name.len();
                }
                backs.push(known.saturating_sub(slot.number));
            }
        }
        backs
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::column::strings::Interner;
    use crate::game::random::Random;

    #[test]
    fn names_of_any_length_are_numbered_as_a_plain_table_numbers_them() {
        let (mut random, mut tuned, mut plain) =
            (Random::new(17), Dictionary::default(), Interner::default());
        for block in 0..60 {
            let mut players = Interner::default();
            for _ in 0..block * 5 {
                players.intern(
                    &[vec![0; random.below(32)], vec![random.below(40) as u8; random.below(2)]]
                        .concat(),
                );
            }
            let (players, known) =
                (Players::new(players.into_strings()), plain.strings().len() as u32);
            let expected: Vec<u32> =
                players.names.iter().map(|name| known.saturating_sub(plain.intern(name))).collect();
            assert_eq!(tuned.admit(&players), expected);
            assert_eq!(
                (tuned.len(), tuned.bytes()),
                (plain.strings().len(), plain.strings().bytes().len())
            );
        }
    }
}
