//! A list of numbers that mostly fit a byte, as clocks and evaluations do.

use super::{CUT_SHORT, Effort, PartReader, PartWriter};
use crate::DecodeResult;

/// The byte 255 leaves the rest of its number to a second list.
#[derive(Default)]
pub struct Smalls {
    bytes: Vec<u8>,
    excess: Vec<u64>,
    /// How much of each has been read.
    bytes_taken: usize,
    excess_taken: usize,
}

impl Smalls {
    #[inline]
    pub fn push(&mut self, number: u64) {
        self.bytes.push(number.min(255) as u8);
        if number >= 255 {
            self.excess.push(number - 255);
        }
    }

    #[inline(always)]
    pub fn extend(&mut self, numbers: &[u32]) {
        self.bytes.extend(numbers.iter().map(|&number| number.min(255) as u8));
        if numbers.iter().fold(0, |most, &number| number.max(most)) >= 255 {
            self.excess
                .extend(numbers.iter().filter_map(|&number| u64::from(number).checked_sub(255)));
        }
    }

    /// The next `count` numbers of a list that was read. All of them must be used.
    #[inline(always)]
    pub fn take_all(&mut self, count: usize) -> DecodeResult<impl Iterator<Item = u64>> {
        let bytes = self.bytes.get(self.bytes_taken..self.bytes_taken + count).ok_or(CUT_SHORT)?;
        self.bytes_taken += count;
        let (excess, taken) = (&self.excess, &mut self.excess_taken);
        Ok(bytes.iter().map(move |&byte| {
            if byte < 255 {
                return byte.into();
            }
            std::hint::cold_path();
            *taken += 1;
            excess[*taken - 1].saturating_add(255)
        }))
    }

    /// The next number of a list that was read.
    #[inline]
    pub fn take(&mut self) -> DecodeResult<u64> {
        let byte = *self.bytes.get(self.bytes_taken).ok_or(CUT_SHORT)?;
        self.bytes_taken += 1;
        if byte < 255 {
            return Ok(byte.into());
        }
        self.excess_taken += 1;
        Ok(self.excess[self.excess_taken - 1].saturating_add(255))
    }
}

impl PartWriter {
    pub fn smalls(&mut self, smalls: &Smalls) -> &mut PartWriter {
        self.byte_list(&smalls.bytes, Effort::Noise).numbers(&smalls.excess)
    }
}

impl PartReader<'_> {
    /// A list of at most `most` small numbers.
    pub fn smalls(&mut self, most: usize) -> DecodeResult<Smalls> {
        let bytes = self.byte_list(most)?;
        let excess = self.each(memchr::memchr_iter(u8::MAX, &bytes).count())?;
        Ok(Smalls { bytes, excess, bytes_taken: 0, excess_taken: 0 })
    }
}
