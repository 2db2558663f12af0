//! How many problem games each class has. A search warns of the problem games that pass its other
//! filters, and an answer from tallies must give the same count.

use std::collections::BTreeMap;

use super::IndexError;
use super::bits::{BitReader, BitWriter};
use super::class::{Class, VariantClass};

pub type ProblemCounts = BTreeMap<(VariantClass, Class), u64>;

pub fn encode(problems: &ProblemCounts) -> Vec<u8> {
    let mut bits = BitWriter::default();
    bits.golomb(problems.len() as u64, 0);
    for (&(variant, class), &games) in problems {
        bits.fixed(variant.0.into(), VariantClass::BITS);
        bits.below(class.number(), Class::COUNT);
        bits.golomb(games, 0);
    }
    bits.finish()
}

pub fn decode(page: &[u8], all_games: u64) -> Result<ProblemCounts, IndexError> {
    let mut bits = BitReader::new(page);
    let len = bits.golomb(0).ok_or(IndexError::DAMAGED)?;
    let entry = |_| {
        let variant = VariantClass(bits.fixed(VariantClass::BITS)? as u8);
        let class = Class::from_number(bits.below(Class::COUNT)?);
        Some(((variant, class), bits.golomb(0).filter(|&games| games <= all_games)?))
    };
    (0..len).map(entry).collect::<Option<_>>().ok_or(IndexError::DAMAGED)
}
