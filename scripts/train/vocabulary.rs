//! Counts tag values, to list those that are worth building in.

use std::collections::BTreeMap;

use p16_chess::game::ParsedGame;

#[derive(Default)]
pub struct Trainer(BTreeMap<Vec<u8>, u32>);

impl Trainer {
    pub fn add(&mut self, game: &ParsedGame) {
        for (name, value) in game.tags.tags() {
            // A value needs a count of 20, so these get in when seen once. Addresses and names
            // never do.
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
