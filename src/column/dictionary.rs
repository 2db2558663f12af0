//! The names of one group so far. Blocks are admitted one at a time, so every nanosecond here
//! limits how many cores can work. Workers therefore prepare keys, and a look-up costs one miss.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::HashMap;

use super::Strings;

/// A name in a fixed size: its bytes, zeros, and its length plus 1. All zeros is no name.
type Key = [u8; 28];

static HASHER: LazyLock<foldhash::fast::RandomState> = LazyLock::new(Default::default);

/// A block's distinct players, ready to be looked up.
#[derive(Default)]
pub struct Players {
    pub names: Strings,
    /// With their hashes. A name that is too long has no key.
    keys: Vec<(Key, u32)>,
}

impl Players {
    pub fn new(names: Strings) -> Players {
        let key = |name: &[u8]| {
            let mut key = Key::default();
            if let Some((len, room)) =
                key.split_last_mut().filter(|(_, room)| name.len() <= room.len())
            {
                room[..name.len()].copy_from_slice(name);
                *len = name.len() as u8 + 1;
            }
            (key, HASHER.hash_one(key) as u32)
        };
        Players { keys: names.iter().map(key).collect(), names }
    }
}

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Slot {
    key: Key,
    number: u32,
}

#[derive(Default)]
pub struct Dictionary {
    /// Open addressing, at most half full. Its length is a power of two.
    slots: Vec<Slot>,
    long_names: HashMap<Vec<u8>, u32>,
    len: u32,
    bytes: usize,
}

impl Dictionary {
    pub fn len(&self) -> usize {
        self.len as usize
    }

    /// The length of all its names.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Forgets all names, and keeps the room that they took.
    pub fn clear(&mut self) {
        self.slots.fill(Slot::default());
        self.long_names.clear();
        (self.len, self.bytes) = (0, 0);
    }

    /// The slot that has a key, or the empty one where it belongs.
    #[inline]
    fn slot(&mut self, key: &Key, hash: u32) -> &mut Slot {
        let (mask, mut place) = (self.slots.len() - 1, hash as usize);
        while self.slots[place & mask].key != *key && self.slots[place & mask].key != Key::default()
        {
            place += 1;
        }
        &mut self.slots[place & mask]
    }

    /// Adds a block's players. For each it gives 0 if the name is new, and else how far back it is
    /// from the block's first new one.
    pub fn admit(&mut self, players: &Players) -> Vec<u32> {
        let (known, room) = (self.len, 2 * (self.len() + players.keys.len()));
        if self.slots.len() < room {
            let old =
                std::mem::replace(&mut self.slots, vec![Slot::default(); room.next_power_of_two()]);
            for slot in old.into_iter().filter(|slot| slot.key != Key::default()) {
                *self.slot(&slot.key, HASHER.hash_one(slot.key) as u32) = slot;
            }
        }
        let mut backs = Vec::with_capacity(players.keys.len());
        for keys in players.keys.chunks(64) {
            // With no branch between them, these misses of the cache all overlap.
            let touch =
                |&(_, hash): &(Key, u32)| self.slots[hash as usize & (self.slots.len() - 1)].number;
            std::hint::black_box(keys.iter().map(touch).fold(0, u32::wrapping_add));
            for (key, hash) in keys {
                let (next, name) = (self.len, players.names.get(backs.len()).unwrap_or_default());
                let number = if *key == Key::default() {
                    *self.long_names.entry(name.to_vec()).or_insert(next)
                } else {
                    let slot = self.slot(key, *hash);
                    *slot = Slot {
                        number: if slot.key == *key { slot.number } else { next },
                        key: *key,
                    };
                    slot.number
                };
                self.len += u32::from(number == next);
                self.bytes += if number == next { name.len() } else { 0 };
                backs.push(known.saturating_sub(number));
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
