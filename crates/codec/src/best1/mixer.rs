//! Context mixing: a model that learns as it goes, for what no built-in table can know, such as a
//! block's own tags. Each bit is predicted under a few contexts, and the predictions are added up
//! as log odds, with weights that follow their success.

use super::coder::{Coder, RangeDecoder, RangeEncoder};
use crate::part::ByteModel;

/// Mixes short byte lists of any column. That takes a hundred times as long as zstd.
pub const BYTE_MODEL: ByteModel = ByteModel {
    max_len: 1 << 16,
    encode: |bytes| {
        let mut mixer = Mixer::new(RangeEncoder::default(), bytes.len());
        mixer.bytes(&mut bytes.to_vec());
        mixer.coder.finish()
    },
    decode: |stream, bytes| Mixer::new(RangeDecoder::new(stream), bytes.len()).bytes(bytes),
};

/// The most contexts of one value.
const CONTEXTS: usize = 4;
/// Odds are natural logarithms in 256ths, and stay within this much of 0.
const MAX_ODDS: i32 = 11 * 256;

/// By odds from 0 up, the chance in 65,536.
static CHANCES: [u16; MAX_ODDS as usize + 1] = {
    /// e to the minus 1/256, times 2 to the 32.
    const STEP: u64 = 4_278_222_805;
    let mut chances = [0; MAX_ODDS as usize + 1];
    let mut power = 1u64 << 32;
    let mut odds = 0;
    while odds < chances.len() {
        chances[odds] = ((1 << 48) / ((1 << 32) + power)) as u16;
        power = (power * STEP) >> 32;
        odds += 1;
    }
    chances
};

/// The chance for some odds, from 1 to 65,535 in 65,536.
#[inline]
pub const fn squash(odds: i32) -> u16 {
    let size = if odds.unsigned_abs() > MAX_ODDS as u32 { MAX_ODDS } else { odds.abs() };
    if odds < 0 { CHANCES[size as usize].wrapping_neg() } else { CHANCES[size as usize] }
}

/// By the high 12 bits of a chance, its odds.
static ODDS: [i16; 4096] = {
    let mut table = [0; 4096];
    let mut odds = -MAX_ODDS;
    let mut chance = 0;
    while chance < table.len() {
        while (squash(odds) as usize) < chance * 16 + 8 {
            odds += 1;
        }
        table[chance] = odds as i16;
        chance += 1;
    }
    table
};

/// What one bit has been under one context.
#[derive(Clone, Copy)]
struct Counter {
    chance: u16,
    count: u8,
    /// Some more bits of the context's hash. A counter that another context left is reset.
    check: u8,
}

const NEW_COUNTER: Counter = Counter { chance: 1 << 15, count: 0, check: 0 };

/// Hashes some numbers into a context.
#[inline]
pub fn context<const N: usize>(parts: [u64; N]) -> u64 {
    parts.into_iter().fold(N as u64, |hash, part| {
        (hash.rotate_left(29) ^ part).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    })
}

/// One end of a stream, with all that it has learned.
pub struct Mixer<C> {
    pub coder: C,
    counters: Vec<Counter>,
    /// By topic and stage, then by context and how often it was met. In 65,536ths.
    weights: Vec<[[i32; 3]; CONTEXTS]>,
}

impl<C: Coder> Mixer<C> {
    /// A topic is a kind of value, and values of different topics learn nothing from each other.
    pub const TOPICS: usize = 16;
    /// A number's bits have separate weights by stage: a flag, the first bit of its length, the
    /// rest of its length, and its digits.
    const STAGES: usize = 4;

    /// `values` is about how many will be coded. Both ends must give the same.
    pub fn new(coder: C, values: usize) -> Mixer<C> {
        let counters = vec![NEW_COUNTER; (32 * values).next_power_of_two().clamp(1 << 10, 1 << 18)];
        let weights = vec![[[14_000, 20_000, 26_000]; CONTEXTS]; Self::TOPICS * Self::STAGES];
        Mixer { coder, counters, weights }
    }

    /// Codes one bit and learns from it. `node` tells the bits of one value apart.
    #[inline]
    fn mix(&mut self, topic: usize, stage: usize, node: u64, contexts: &[u64], bit: bool) -> bool {
        let weights = &mut self.weights[topic * Self::STAGES + stage];
        let mask = self.counters.len() - 1;
        // By context: its counter's place, its level of confidence, and its odds.
        let mut seen = [(0, 0, 0); CONTEXTS];
        let mut odds = 0;
        for (number, (seen, &given)) in seen.iter_mut().zip(contexts).enumerate() {
            let hash = context([given, node << 8 | (topic * CONTEXTS + number) as u64]);
            let place = (hash >> 40) as usize & mask;
            let check = (hash >> 32) as u8;
            let counter = &mut self.counters[place];
            if counter.check != check {
                *counter = Counter { check, ..NEW_COUNTER };
            }
            let level = usize::from(counter.count > 2) + usize::from(counter.count > 12);
            *seen = (place, level, i32::from(ODDS[usize::from(counter.chance >> 4)]));
            odds += i64::from(weights[number][level]) * i64::from(seen.2);
        }
        // The first weights suit four contexts, and fewer must each count for more.
        let chance = squash(((odds * [4, 10, 6, 5, 4][contexts.len()]) >> 18) as i32);
        let bit = self.coder.bit(chance, bit);
        let target = if bit { i32::from(u16::MAX) } else { 0 };
        for (weights, &(place, level, odds)) in weights.iter_mut().zip(&seen[..contexts.len()]) {
            weights[level] = (weights[level] + (((target - i32::from(chance)) * odds) >> 15))
                .clamp(-1 << 18, 1 << 18);
            let counter = &mut self.counters[place];
            let step =
                2 * (target - i32::from(counter.chance)) / (2 * i32::from(counter.count) + 4);
            counter.chance = (i32::from(counter.chance) + step) as u16;
            counter.count = counter.count.saturating_add(1);
        }
        bit
    }

    pub fn flag(&mut self, topic: usize, contexts: &[u64], flag: bool) -> bool {
        self.mix(topic, 0, 0, contexts, flag)
    }

    /// A number below 2 to the 62, by its length in unary and then its bits. The first `learned`
    /// bits are modelled, and the rest are stored as they are.
    pub fn number(&mut self, topic: usize, contexts: &[u64], learned: u32, number: u64) -> u64 {
        let number = number.min((1 << 62) - 1) + 1;
        let mut len = 0;
        while len < 62
            && self.mix(
                topic,
                1 + usize::from(len > 0),
                1 + u64::from(len),
                contexts,
                len < number.ilog2(),
            )
        {
            len += 1;
        }
        let mut coded = 1u64;
        let rest = len.saturating_sub(learned);
        for place in (rest..len).rev() {
            let bit =
                self.mix(topic, 3, coded << 6 | u64::from(len), contexts, number >> place & 1 == 1);
            coded = coded << 1 | u64::from(bit);
        }
        (coded << rest | self.coder.raw(rest, number)) - 1
    }

    /// The same with a sign. It takes this topic and the next.
    pub fn signed(&mut self, topic: usize, contexts: &[u64], learned: u32, number: i64) -> i64 {
        let size = self.number(topic, contexts, learned, number.unsigned_abs()) as i64;
        if size != 0 && self.flag(topic + 1, contexts, number < 0) { -size } else { size }
    }

    /// Bytes that may be anything, each given the one before.
    pub fn bytes(&mut self, bytes: &mut [u8]) {
        let mut last = 0;
        for byte in bytes {
            let mut coded = 1;
            for place in (0..8).rev() {
                coded = coded << 1
                    | u64::from(self.mix(0, place / 2, coded, &[0, last], *byte >> place & 1 == 1));
            }
            *byte = coded as u8;
            last = coded;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    use p16_chess::rules::random::Random;

    #[test]
    fn any_numbers_come_back_and_a_pattern_is_learned() {
        let mut random = Random::new(12);
        let numbers: Vec<i64> =
            (0..3000).map(|_| random.next() as i64 >> (3 + random.below(61))).collect();
        let mut mixer = Mixer::new(RangeEncoder::default(), 3000);
        numbers.iter().for_each(|&number| _ = mixer.signed(0, &[0], 3, number));
        let bytes = mixer.coder.finish();
        let mut mixer = Mixer::new(RangeDecoder::new(&bytes), 3000);
        assert!(numbers.iter().all(|&number| mixer.signed(0, &[0], 3, 0) == number));

        let mut mixer = Mixer::new(RangeEncoder::default(), 3000);
        (0..3000).for_each(|place| _ = mixer.number(0, &[0, place % 5], 8, place % 5 * 20));
        assert!(mixer.coder.finish().len() < 100);
    }
}
