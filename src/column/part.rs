//! The pieces that columns are made of: runs of bytes, lists of numbers and lists of texts.
//! Each run is compressed alone, so that zstd fits one code to one kind of data.

use std::cell::RefCell;

use zstd::zstd_safe::{CCtx, CParameter, DCtx, ParamSwitch, compress_bound};

use super::{Codec, Column, ColumnId, Fault, Level, Strings};
use crate::model::coder::{Decoder, Encoder};
use crate::model::mixer::Mixer;

const RAW: u8 = 0;
const ZSTD: u8 = 1;
const REPEAT: u8 = 2;
const MIXED: u8 = 3;
/// The longest run that may be mixed, which takes a hundred times as long as zstd.
const LONGEST_MIXED: usize = 1 << 16;

pub const CUT_SHORT: Fault = Fault::Corrupt("a column ends too soon");
pub const OUT_OF_RANGE: Fault = Fault::Corrupt("a stored number is out of range");

thread_local! {
    static COMPRESSOR: RefCell<CCtx<'static>> = RefCell::new(CCtx::create());
    static DECOMPRESSOR: RefCell<DCtx<'static>> = RefCell::new(DCtx::create());
}

pub fn write_varint(mut number: u64, out: &mut Vec<u8>) {
    while number >= 128 {
        out.push(number as u8 | 128);
        number >>= 7;
    }
    out.push(number as u8);
}

/// Appends a length and the bytes.
pub fn write_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    write_varint(bytes.len() as u64, out);
    out.extend_from_slice(bytes);
}

/// Maps 0, -1, 1, -2 and so on to 0, 1, 2, 3.
#[inline]
pub fn zigzag(number: i64) -> u64 {
    (number << 1 ^ number >> 63) as u64
}

#[inline]
pub fn unzigzag(number: u64) -> i64 {
    (number >> 1) as i64 ^ -((number & 1) as i64)
}

/// How much searching for repeats a run is worth.
#[derive(Clone, Copy)]
pub enum Effort {
    /// Symbols with no repeats worth the search. They get an entropy code alone.
    Noise,
    /// Symbols with few repeats. Short matches would cost more than they save.
    Symbols,
    Names,
    Prose,
}

fn mix(bytes: &[u8]) -> Vec<u8> {
    let mut mixer = Mixer::new(Encoder::default(), bytes.len());
    mixer.bytes(&mut bytes.to_vec());
    mixer.coder.finish()
}

fn compress(bytes: &[u8], effort: Effort, level: Level) -> Option<Vec<u8>> {
    let (level, shortest_match, table_bits) = match effort {
        Effort::Noise => (-10_000, 7, 6),
        Effort::Symbols => (1, 7, 8),
        Effort::Names => (1, 6, 0),
        Effort::Prose if level == Level::Best => (19, 0, 0),
        Effort::Prose => (7, 0, 0),
    };
    COMPRESSOR.with_borrow_mut(|zstd| {
        for parameter in [
            CParameter::CompressionLevel(level),
            CParameter::MinMatch(shortest_match),
            CParameter::HashLog(table_bits),
            CParameter::LiteralCompressionMode(ParamSwitch::Enable),
            CParameter::ContentSizeFlag(true),
        ] {
            zstd.set_parameter(parameter).ok()?;
        }
        let mut packed = Vec::with_capacity(compress_bound(bytes.len()));
        zstd.compress2(&mut packed, bytes).ok()?;
        (packed.len() + 3 < bytes.len()).then_some(packed)
    })
}

/// Builds one column.
pub struct PartWriter {
    level: Level,
    out: Vec<u8>,
}

impl PartWriter {
    pub fn new(level: Level) -> PartWriter {
        PartWriter { level, out: Vec::new() }
    }

    pub fn run(&mut self, bytes: &[u8], effort: Effort) -> &mut PartWriter {
        write_varint(bytes.len() as u64, &mut self.out);
        if bytes.is_empty() {
            return self;
        }
        if bytes[1..] == bytes[..bytes.len() - 1] {
            self.out.extend_from_slice(&[REPEAT, bytes[0]]);
            return self;
        }
        let zstd =
            (self.level != Level::Store).then(|| compress(bytes, effort, self.level)).flatten();
        let mixes = self.level == Level::Best
            && bytes.len() <= LONGEST_MIXED
            && !matches!(effort, Effort::Noise | Effort::Names);
        let mixed = mixes
            .then(|| mix(bytes))
            .filter(|mixed| mixed.len() + 1 < zstd.as_ref().map_or(bytes.len(), Vec::len));
        match mixed.map(|mixed| (MIXED, mixed)).or(zstd.map(|zstd| (ZSTD, zstd))) {
            Some((kind, packed)) => {
                self.out.push(kind);
                write_bytes(&packed, &mut self.out);
            }
            None => {
                self.out.push(RAW);
                self.out.extend_from_slice(bytes);
            }
        }
        self
    }

    /// Writes the width of the largest number, then a run for each byte of that width.
    pub fn numbers<T: Copy + Into<u64>>(&mut self, numbers: &[T]) -> &mut PartWriter {
        let all = numbers.iter().fold(1, |all, &number| all | number.into());
        let width = all.ilog2() / 8 + 1;
        self.out.push(width as u8);
        for place in 0..width {
            let plane: Vec<u8> =
                numbers.iter().map(|&number| (number.into() >> (place * 8)) as u8).collect();
            self.run(&plane, Effort::Symbols);
        }
        self
    }

    /// Writes the lengths, then the texts in one run.
    pub fn strings(&mut self, strings: &Strings, effort: Effort) -> &mut PartWriter {
        let lengths: Vec<u32> = strings.iter().map(|text| text.len() as u32).collect();
        self.numbers(&lengths).run(strings.bytes(), effort)
    }

    pub fn smalls(&mut self, smalls: &Smalls) -> &mut PartWriter {
        self.run(&smalls.bytes, Effort::Noise).numbers(&smalls.excess)
    }

    /// Ends the column with what the range coder wrote.
    pub fn finish_with_stream(&mut self, id: ColumnId, stream: &[u8]) -> Column {
        self.out.extend_from_slice(stream);
        Column { codec: Codec::MODEL, ..self.finish(id) }
    }

    pub fn finish(&mut self, id: ColumnId) -> Column {
        Column { id, codec: Codec::PARTS, bytes: std::mem::take(&mut self.out) }
    }
}

/// Reads what a `PartWriter` or the `write_` functions wrote.
pub struct PartReader<'a> {
    rest: &'a [u8],
    longest: usize,
}

impl<'a> PartReader<'a> {
    /// No run may be longer than `longest` once it is unpacked.
    pub fn new(bytes: &'a [u8], longest: usize) -> PartReader<'a> {
        PartReader { rest: bytes, longest }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn take(&mut self, len: usize) -> Result<&'a [u8], Fault> {
        self.rest.split_off(..len).ok_or(CUT_SHORT)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        self.take(N)?.try_into().or(Err(CUT_SHORT))
    }

    pub fn byte(&mut self) -> Result<u8, Fault> {
        Ok(self.take(1)?[0])
    }

    pub fn varint(&mut self) -> Result<u64, Fault> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 127) << shift;
            if byte < 128 {
                return Ok(number);
            }
        }
        Err(OUT_OF_RANGE)
    }

    pub fn size(&mut self) -> Result<usize, Fault> {
        usize::try_from(self.varint()?).or(Err(OUT_OF_RANGE))
    }

    pub fn bytes(&mut self) -> Result<&'a [u8], Fault> {
        let len = self.size()?;
        self.take(len)
    }

    /// A run of at most `most` bytes.
    pub fn run(&mut self, most: usize) -> Result<Vec<u8>, Fault> {
        let len = self.size()?;
        if len > most.min(self.longest) {
            return Err(OUT_OF_RANGE);
        }
        if len == 0 {
            return Ok(Vec::new());
        }
        match self.byte()? {
            RAW => Ok(self.take(len)?.to_vec()),
            REPEAT => Ok(vec![self.byte()?; len]),
            MIXED if len <= LONGEST_MIXED => {
                let mut bytes = vec![0; len];
                Mixer::new(Decoder::new(self.bytes()?), len).bytes(&mut bytes);
                Ok(bytes)
            }
            ZSTD => {
                let (packed, mut bytes) = (self.bytes()?, Vec::with_capacity(len));
                let done = DECOMPRESSOR.with_borrow_mut(|zstd| zstd.decompress(&mut bytes, packed));
                (done == Ok(len))
                    .then_some(bytes)
                    .ok_or(Fault::Corrupt("a zstd frame does not decode"))
            }
            _ => Err(OUT_OF_RANGE),
        }
    }

    /// A list of at most `most` numbers.
    pub fn numbers(&mut self, most: usize) -> Result<Vec<u64>, Fault> {
        let width =
            Some(self.byte()?).filter(|width| (1..=8).contains(width)).ok_or(OUT_OF_RANGE)?;
        let mut numbers: Vec<u64> = self.run(most)?.into_iter().map(u64::from).collect();
        for place in 1..width {
            let plane = exactly(numbers.len(), self.run(most)?)?;
            numbers
                .iter_mut()
                .zip(plane)
                .for_each(|(number, byte)| *number |= u64::from(byte) << (place * 8));
        }
        Ok(numbers)
    }

    /// A list of exactly `count` numbers.
    pub fn each(&mut self, count: usize) -> Result<Vec<u64>, Fault> {
        exactly(count, self.numbers(count)?)
    }

    /// A list of at most `most` texts.
    pub fn strings(&mut self, most: usize) -> Result<Strings, Fault> {
        let lengths = self.numbers(most)?;
        Strings::from_lengths(self.run(self.longest)?, &lengths).ok_or(OUT_OF_RANGE)
    }

    /// A list of at most `most` small numbers.
    pub fn smalls(&mut self, most: usize) -> Result<Smalls, Fault> {
        let bytes = self.run(most)?;
        let excess = self.each(memchr::memchr_iter(u8::MAX, &bytes).count())?;
        Ok(Smalls { bytes, excess, taken: (0, 0) })
    }
}

pub fn exactly<T>(count: usize, items: Vec<T>) -> Result<Vec<T>, Fault> {
    if items.len() == count {
        Ok(items)
    } else {
        Err(Fault::Corrupt("a list has the wrong length"))
    }
}

/// Numbers that mostly fit a byte. The byte 255 leaves the rest of its number to a second list.
#[derive(Default)]
pub struct Smalls {
    bytes: Vec<u8>,
    excess: Vec<u64>,
    taken: (usize, usize),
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

    /// The next `count` numbers of a list that was read, if all are in `least..255`.
    #[inline(always)]
    pub fn take_bytes(&mut self, count: usize, least: u8) -> Option<&[u8]> {
        let bytes = self.bytes.get(self.taken.0..self.taken.0 + count)?;
        let fit = bytes.iter().fold(true, |fit, byte| fit & (least..255).contains(byte));
        self.taken.0 += if fit { count } else { 0 };
        fit.then_some(bytes)
    }

    /// The next number of a list that was read.
    #[inline]
    pub fn take(&mut self) -> Result<u64, Fault> {
        let byte = *self.bytes.get(self.taken.0).ok_or(CUT_SHORT)?;
        self.taken.0 += 1;
        if byte < 255 {
            return Ok(byte.into());
        }
        self.taken.1 += 1;
        Ok(self.excess[self.taken.1 - 1].saturating_add(255))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::random::Random;

    #[test]
    fn numbers_of_every_width_come_back() {
        let mut random = Random::new(4);
        for bits in 0..64 {
            let numbers: Vec<u64> =
                (0..random.below(600)).map(|_| random.next() >> bits >> random.below(4)).collect();
            let mut smalls = Smalls::default();
            numbers.iter().for_each(|&number| smalls.push(number));
            let column = PartWriter::new(Level::Fast)
                .numbers(&numbers)
                .smalls(&smalls)
                .finish(ColumnId::Moves);
            let mut reader = PartReader::new(&column.bytes, 600);
            assert_eq!(reader.each(numbers.len()).unwrap(), numbers);
            let mut smalls = reader.smalls(600).unwrap();
            for &number in &numbers {
                assert_eq!(smalls.take(), Ok(number));
                assert_eq!(zigzag(unzigzag(number)), number);
            }
        }
    }

    #[test]
    fn a_length_is_checked_before_anything_is_allocated() {
        let mut bytes = Vec::new();
        write_varint(1 << 60, &mut bytes);
        bytes.extend([REPEAT, 0]);
        assert_eq!(PartReader::new(&bytes, 1000).run(usize::MAX), Err(OUT_OF_RANGE));
    }
}
