//! The parts that columns are made of: byte lists, lists of numbers and lists of texts.
//! All of them come down to byte lists.

mod byte_list;
mod packing;
mod smalls;

pub use byte_list::Effort;
pub use packing::{ByteModel, Packing, Vocabulary};
pub use smalls::Smalls;

use super::{Column, ColumnCodec, ColumnId, DecodeError, DecodeResult, Extent, Strings};

pub const CUT_SHORT: DecodeError = DecodeError::Corrupt("a column ends too soon");
pub const OUT_OF_RANGE: DecodeError = DecodeError::Corrupt("a stored number is out of range");

/// Appends a number as LEB128: seven bits to a byte, low bits first, with 128 set if more follow.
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

/// Builds one column.
pub struct PartWriter {
    packing: &'static Packing,
    out: Vec<u8>,
}

impl PartWriter {
    pub fn new(packing: &'static Packing) -> PartWriter {
        PartWriter { packing, out: Vec::new() }
    }

    pub fn vocabulary(&self) -> &'static Vocabulary {
        &self.packing.vocabulary
    }

    /// Writes the width of the largest number, then a byte list for each byte of that width.
    pub fn numbers<T: Copy + Into<u64>>(&mut self, numbers: &[T]) -> &mut PartWriter {
        let all = numbers.iter().fold(1, |all, &number| all | number.into());
        let width = all.ilog2() / 8 + 1;
        self.out.push(width as u8);
        for place in 0..width {
            let plane: Vec<u8> =
                numbers.iter().map(|&number| (number.into() >> (place * 8)) as u8).collect();
            self.byte_list(&plane, Effort::Symbols);
        }
        self
    }

    /// Writes the lengths, then the texts in one byte list.
    pub fn strings(&mut self, strings: &Strings, effort: Effort) -> &mut PartWriter {
        let lengths: Vec<u32> = strings.iter().map(|text| text.len() as u32).collect();
        self.numbers(&lengths).byte_list(strings.bytes(), effort)
    }

    /// Ends the column with what a model's range coder wrote.
    pub fn finish_with_stream(&mut self, id: ColumnId, stream: &[u8]) -> Column {
        self.out.extend_from_slice(stream);
        Column { codec: ColumnCodec::MODEL, ..self.finish(id) }
    }

    pub fn finish(&mut self, id: ColumnId) -> Column {
        Column { id, codec: ColumnCodec::PARTS, bytes: std::mem::take(&mut self.out) }
    }
}

/// Reads what a `PartWriter` or the `write_` functions wrote.
pub struct PartReader<'a> {
    rest: &'a [u8],
    max_len: usize,
    packing: &'static Packing,
}

impl<'a> PartReader<'a> {
    /// No byte list may be longer than `max_len` once it is unpacked.
    pub fn new(bytes: &'a [u8], max_len: usize) -> PartReader<'a> {
        PartReader { rest: bytes, max_len, packing: &Packing::NONE }
    }

    /// Reads a column of a block that was written with `packing`.
    pub fn of_column(bytes: &'a [u8], extent: Extent, packing: &'static Packing) -> PartReader<'a> {
        PartReader { rest: bytes, max_len: extent.longest_part(), packing }
    }

    pub fn vocabulary(&self) -> &'static Vocabulary {
        &self.packing.vocabulary
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn take(&mut self, len: usize) -> DecodeResult<&'a [u8]> {
        self.rest.split_off(..len).ok_or(CUT_SHORT)
    }

    pub fn array<const N: usize>(&mut self) -> DecodeResult<[u8; N]> {
        self.take(N)?.try_into().or(Err(CUT_SHORT))
    }

    pub fn byte(&mut self) -> DecodeResult<u8> {
        Ok(self.take(1)?[0])
    }

    pub fn varint(&mut self) -> DecodeResult<u64> {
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

    pub fn size(&mut self) -> DecodeResult<usize> {
        usize::try_from(self.varint()?).or(Err(OUT_OF_RANGE))
    }

    pub fn bytes(&mut self) -> DecodeResult<&'a [u8]> {
        let len = self.size()?;
        self.take(len)
    }

    /// A list of at most `max_count` numbers.
    pub fn numbers(&mut self, max_count: usize) -> DecodeResult<Vec<u64>> {
        let width =
            Some(self.byte()?).filter(|width| (1..=8).contains(width)).ok_or(OUT_OF_RANGE)?;
        let mut numbers: Vec<u64> = self.byte_list(max_count)?.into_iter().map(u64::from).collect();
        for place in 1..width {
            let plane = exactly(numbers.len(), self.byte_list(max_count)?)?;
            numbers
                .iter_mut()
                .zip(plane)
                .for_each(|(number, byte)| *number |= u64::from(byte) << (place * 8));
        }
        Ok(numbers)
    }

    /// A list of exactly `count` numbers, such as one for each game.
    pub fn each(&mut self, count: usize) -> DecodeResult<Vec<u64>> {
        exactly(count, self.numbers(count)?)
    }

    /// A list of at most `max_count` texts.
    pub fn strings(&mut self, max_count: usize) -> DecodeResult<Strings> {
        let lengths = self.numbers(max_count)?;
        Strings::from_lengths(self.byte_list(self.max_len)?, &lengths).ok_or(OUT_OF_RANGE)
    }
}

pub fn exactly<T>(count: usize, items: Vec<T>) -> DecodeResult<Vec<T>> {
    if items.len() == count {
        Ok(items)
    } else {
        Err(DecodeError::Corrupt("a list has the wrong length"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use p16_chess::rules::random::Random;

    #[test]
    fn numbers_of_every_width_come_back() {
        let mut random = Random::new(4);
        for bits in 0..64 {
            let numbers: Vec<u64> =
                (0..random.below(600)).map(|_| random.next() >> bits >> random.below(4)).collect();
            let mut smalls = Smalls::default();
            numbers.iter().for_each(|&number| smalls.push(number));
            let column = PartWriter::new(&crate::fast1::PACKING)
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
    fn a_new_kind_of_byte_list_asks_for_a_newer_p16() {
        assert!(matches!(
            PartReader::new(&[1, 4, 0], 9).byte_list(9),
            Err(DecodeError::Unknown(_))
        ));
    }

    #[test]
    fn a_length_is_checked_before_anything_is_allocated() {
        let mut bytes = Vec::new();
        write_varint(1 << 60, &mut bytes);
        bytes.extend([byte_list::REPEAT, 0]);
        assert_eq!(PartReader::new(&bytes, 1000).byte_list(usize::MAX), Err(OUT_OF_RANGE));
    }
}
