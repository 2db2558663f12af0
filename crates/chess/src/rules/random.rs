//! Seeded random numbers and legal games, for tests, the sample and training.

use super::{Rules, Start, Variant, VariantRules};
use crate::word::Word;

/// SplitMix64. Tables and samples must never change, which no crate promises.
#[derive(Clone, Debug)]
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Random {
        Random(seed)
    }

    #[expect(clippy::should_implement_trait, reason = "it never ends, so it gives no `Option`")]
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

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    /// The start of a game of a variant: for Chess960, one of a few shuffles.
    pub fn start(&mut self, variant: Variant) -> Start {
        let ranks = ["rkrbbnnq", "bbqnnrkr", "nrbkqbrn", "rnbqkbnr", "qrknbbnr"];
        let rank = ranks[self.below(ranks.len())];
        let fen = format!("{rank}/pppppppp/8/8/8/8/PPPPPPPP/{} w KQkq - 0 1", rank.to_uppercase());
        Start {
            variant,
            fen: if variant == Variant::Chess960 { fen.into_bytes() } else { Vec::new() },
        }
    }

    /// A FEN of any variant, as it is or with a few typing errors.
    pub fn fen(&mut self) -> Vec<u8> {
        const FENS: [&str; 10] = [
            "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
            "rnbqkbnr/ppp1p1pp/8/3pPp2/8/8/PPPP1PPP/RNBQKBNR w KQkq f6 3+2 0 3",
            "1rk2r1r/pp4pp/8/8/8/8/PP4PP/RR2K1R1 b BGkb - 12 40 +1+2",
            "r1bQ~k2r/pp3ppp/8/8/8/8/PPP2PPP/R3K2R[NPqp] b KQ - 0 9",
            "4k3/1P6/8/8/8/8/6p1/4K3/Rbn w - - 99999999999 0",
            "8/8/8/8/8/8/krbnNBRK/qrbnNBRQ w - - 0 1",
            "rnbqkbnr/pppppppp/8/1PP2PP1/PPPPPPPP/PPPPPPPP/PPPPPPPP/PPPPPPPP w kq",
            "8/7k/8/Q1Q5/8/Q1Q2N2/8/KN3N2_w",
            "8/2p5/3p4/KP5r/1R2Pp1k/8/6P1/8 b - e3",
            "4k3/8/8/1B6/8/8/4R3/4K3 b",
        ];
        const LETTERS: &[u8] = b"0123489 _/+-~[]KQRPNkqrpbwahHex\xC3";
        let mut fen = FENS[self.below(FENS.len())].as_bytes().to_vec();
        for _ in 0..self.below(3) {
            let at = self.below(fen.len());
            let letter = LETTERS[self.below(LETTERS.len())];
            match self.below(3) {
                0 => fen[at] = letter,
                1 => fen.insert(at + 1, letter),
                _ => _ = fen.remove(at),
            }
        }
        fen
    }

    /// Up to `plies` legal moves, each as likely as any other.
    pub fn words(&mut self, start: &Start, plies: usize) -> Vec<Word> {
        let Some(mut rules) = VariantRules::new(start) else { return Vec::new() };
        let next = |_| {
            let word = *self.pick(&rules.legal_words())?;
            rules.play(word).map(|_| word)
        };
        (0..plies).map_while(next).collect()
    }
}
