//! Seeded random numbers and legal games, for tests, the sample and training.

#[cfg(test)]
use super::{Rules, Start, Variant, VariantRules};
#[cfg(test)]
use crate::word::Word;

/// SplitMix64. Tables and samples must come out alike for ever, which no crate promises.
#[derive(Clone, Debug)]
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Random {
        Random(seed)
    }

    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    /// A number in `0..bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.next()) * bound as u128) >> 64) as usize
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    #[cfg(test)]
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    /// The start of a game of a variant: for Chess960, one of a few shuffles.
    #[cfg(test)]
    pub fn start(&mut self, variant: Variant) -> Start {
        let ranks = ["rkrbbnnq", "bbqnnrkr", "nrbkqbrn", "rnbqkbnr", "qrknbbnr"];
        let rank = ranks[self.below(ranks.len())];
        let fen = format!("{rank}/pppppppp/8/8/8/8/PPPPPPPP/{} w KQkq - 0 1", rank.to_uppercase());
        Start {
            variant,
            fen: if variant == Variant::Chess960 { fen.into_bytes() } else { Vec::new() },
        }
    }

    /// Up to `plies` legal moves, each as likely as any other.
    #[cfg(test)]
    pub fn words(&mut self, start: &Start, plies: usize) -> Vec<Word> {
        let Some(mut rules) = VariantRules::new(start) else { return Vec::new() };
        let next = |_| {
            let word = *self.pick(&rules.legal_words())?;
            rules.play(word).map(|_| word)
        };
        (0..plies).map_while(next).collect()
    }
}
