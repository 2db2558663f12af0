//! Remembers the games so far in little memory. A game has a key, which is a hash of what all its
//! copies share, and an `Identity`. 80 bits of the key are kept, so that among all the games of
//! Lichess the chance that two have one key is about one in 50,000. Even those differ in their ids.

use std::collections::BTreeSet;

use hashbrown::HashTable;

use super::identity::Identity;

const TABLES: usize = 256;

/// The first game that had a key.
#[derive(Clone, Copy)]
struct Slot {
    key: [u8; 9],
    /// The game's identity, as `shortened` gives it.
    identity: [[u8; 3]; 3],
}

pub struct SeenGames {
    /// There are many tables, so that only a small one at a time is held twice while it grows.
    tables: Vec<HashTable<Slot>>,
    /// The later games that share a key with another, such as rematches with the same moves:
    /// each one's key, the `parts` of its identity, and its identity.
    others: BTreeSet<(u128, u8, Identity)>,
}

/// Each value in 24 bits. Only one that the game lacks becomes 0.
fn shortened(identity: Identity) -> Identity {
    Identity(identity.0.map(|it| if it == 0 { 0 } else { 1 + it % 0xFF_FFFF }))
}

impl Slot {
    fn identity(&self) -> Identity {
        Identity(self.identity.map(|[a, b, c]| u32::from_le_bytes([a, b, c, 0]).into()))
    }

    fn new(key: [u8; 9], identity: Identity) -> Slot {
        let bytes = identity.0.map(u64::to_le_bytes);
        Slot { key, identity: bytes.map(|[a, b, c, ..]| [a, b, c]) }
    }

    fn table_hash(&self) -> u64 {
        let [bytes @ .., _] = self.key;
        u64::from_le_bytes(bytes)
    }
}

impl SeenGames {
    pub fn new() -> SeenGames {
        SeenGames { tables: vec![HashTable::new(); TABLES], others: BTreeSet::new() }
    }

    /// Whether the game is new. If it is a copy, the game that it copies takes on its identity too,
    /// so that a copy which has none cannot stand for two different games.
    pub fn insert(&mut self, key: u128, identity: Identity) -> bool {
        let [a, b, stored_key @ .., _, _, _, _, _] = key.to_le_bytes();
        // The tables' shares rise evenly from one to two, so they double at different times. That
        // keeps the whole at about 31 bytes a game, where equal shares would swing up to 43.
        let share = 1.0 + f64::from(u16::from_le_bytes([a, b])) / 65_536.0;
        let table = &mut self.tables[(share.log2() * TABLES as f64) as usize];
        let short = shortened(identity);
        let slot = Slot::new(stored_key, short);
        match table.find_mut(slot.table_hash(), |other| other.key == slot.key) {
            None => _ = table.insert_unique(slot.table_hash(), slot, Slot::table_hash),
            Some(first) if first.identity().agrees_with(short) => {
                *first = Slot::new(stored_key, first.identity().joined_with(short));
                return false;
            }
            Some(_) => return self.insert_other(key, identity),
        }
        true
    }

    fn insert_other(&mut self, key: u128, identity: Identity) -> bool {
        let copied = (0..8).find_map(|parts| {
            // Where this game has all the parts that the others have, only one of them can agree.
            let least = identity.with_only(parts);
            let most = if least.parts() == parts { least } else { Identity([u64::MAX; 3]) };
            let mut candidates = self.others.range((key, parts, least)..=(key, parts, most));
            candidates.find(|(.., other)| other.agrees_with(identity)).copied()
        });
        let mut identity = identity;
        if let Some(copied) = copied {
            self.others.remove(&copied);
            identity = identity.joined_with(copied.2);
        }
        self.others.insert((key, identity.parts(), identity));
        copied.is_none()
    }
}

#[cfg(test)]
mod tests {
    use twox_hash::XxHash3_128;

    use super::*;
    use p16_chess::rules::random::Random;

    #[test]
    fn a_game_takes_at_most_33_bytes_at_any_size() {
        let mut seen = SeenGames::new();
        let key = |game: usize| XxHash3_128::oneshot(&game.to_le_bytes());
        for game in 1..300_000 {
            assert!(seen.insert(key(game), Identity::default()));
            if game.is_multiple_of(10_000) {
                assert!(!seen.insert(key(game / 2), Identity::default()));
                let bytes: usize = seen.tables.iter().map(HashTable::allocation_size).sum();
                assert!(bytes <= 33 * game, "{bytes} bytes for {game} games");
            }
        }
    }

    #[test]
    fn games_that_differ_are_never_one_and_a_full_copy_is_never_new() {
        let mut random = Random::new(3);
        for _ in 0..2000 {
            let mut seen = SeenGames::new();
            let games: Vec<_> =
                (0..6).map(|_| Identity([0; 3].map(|_| random.below(3) as u64))).collect();
            let kept = games.iter().filter(|&&game| seen.insert(7, game)).count();
            let differ = |a: &Identity| games.iter().any(|&b| !a.agrees_with(b));
            assert_eq!(kept > 1, games.iter().any(differ), "{games:?}");
            assert!(games.iter().all(|&game| !seen.insert(7, game)), "{games:?}");
        }
    }
}
