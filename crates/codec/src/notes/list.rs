//! A list of numbers of any size. Each number is a byte, which gets an entropy code. From 128 up,
//! that byte gives only the number's length and its first bits, and the other bits are stored as
//! they are.

use crate::DecodeResult;
use crate::part::{Effort, PartReader, PartWriter};

const SMALL: u64 = 128;
/// The bits that follow the byte 128.
const FEWEST_BITS: u32 = 6;

/// A number's byte, and how many of its low bits follow.
#[inline(always)]
pub fn symbol_of(number: u64) -> (u8, u32) {
    if number < SMALL {
        return (number as u8, 0);
    }
    let bits = number.ilog2() - 1;
    ((SMALL + 2 * u64::from(bits - FEWEST_BITS) + (number >> bits & 1)) as u8, bits)
}

#[derive(Clone, Default)]
pub struct ListWriter {
    symbols: Vec<u8>,
    bits: Vec<u8>,
    /// The bits that are not yet in `bits`, and their number, which is below 32.
    pending: u64,
    pending_len: u32,
}

impl ListWriter {
    #[inline(always)]
    pub fn push(&mut self, number: u64) {
        let (symbol, len) = symbol_of(number);
        self.symbols.push(symbol);
        if len > 0 {
            self.push_bits(number, len.min(32));
        }
        if len > 32 {
            self.push_bits(number >> 32, len - 32);
        }
    }

    #[inline(always)]
    fn push_bits(&mut self, number: u64, len: u32) {
        self.pending |= (number & ((1 << len) - 1)) << self.pending_len;
        self.pending_len += len;
        if self.pending_len >= 32 {
            self.bits.extend_from_slice(&(self.pending as u32).to_le_bytes());
            (self.pending, self.pending_len) = (self.pending >> 32, self.pending_len - 32);
        }
    }

    pub fn finish(mut self, writer: &mut PartWriter) {
        self.bits.extend(&self.pending.to_le_bytes()[..self.pending_len.div_ceil(8) as usize]);
        writer.byte_list(&self.symbols, Effort::Symbols).byte_list(&self.bits, Effort::Noise);
    }
}

#[derive(Clone, Default)]
pub struct List {
    symbols: Vec<u8>,
    bits: Vec<u8>,
}

/// How many numbers of a list have been taken, and how many bits.
#[derive(Clone, Copy, Default)]
pub struct Taken(usize, usize);

impl List {
    /// Reads a list of at most `most` numbers.
    pub fn read(input: &mut PartReader<'_>, most: usize) -> DecodeResult<List> {
        let symbols = input.byte_list(most)?;
        let mut bits = input.byte_list(8 * symbols.len())?;
        bits.extend([0; 16]);
        Ok(List { symbols, bits })
    }

    pub fn len(&self) -> usize {
        self.symbols.len()
    }

    /// The next number. `None` if there is none, or if the list is damaged.
    #[inline(always)]
    pub fn take(&self, Taken(numbers, bits): &mut Taken) -> Option<u64> {
        let symbol = u64::from(*self.symbols.get(*numbers)?);
        *numbers += 1;
        let Some(class) = symbol.checked_sub(SMALL) else { return Some(symbol) };
        let len = Some(class as usize / 2 + FEWEST_BITS as usize).filter(|&len| len <= 62)?;
        let window = u128::from_le_bytes(*self.bits.get(*bits / 8..)?.first_chunk()?);
        let low = (window >> (*bits % 8)) as u64 & ((1 << len) - 1);
        *bits += len;
        Some((2 + (class & 1)) << len | low)
    }

    pub fn numbers(&self) -> impl Iterator<Item = u64> {
        let mut taken = Taken::default();
        std::iter::from_fn(move || self.take(&mut taken))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ColumnId;
    use p16_chess::rules::random::Random;

    #[test]
    fn numbers_of_every_length_come_back() {
        let mut random = Random::new(41);
        let numbers: Vec<u64> = (0..5000).map(|_| random.next() >> random.below(64)).collect();
        let (mut list, mut writer) =
            (ListWriter::default(), PartWriter::new(&crate::fast1::PACKING));
        numbers.iter().for_each(|&number| list.push(number));
        list.finish(&mut writer);
        let bytes = writer.finish(ColumnId::Notes).bytes;
        let list = List::read(&mut PartReader::new(&bytes, 1 << 20), 5000).unwrap();
        assert!(list.numbers().eq(numbers));
    }
}
