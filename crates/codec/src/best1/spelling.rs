//! The model of players' names: each letter given the two before it. It is a table and not a
//! network, since finding one game may mean reading all the names of its group.
//!
//! The file holds the weights of each context and then the chance of each ending, as 16-bit
//! numbers.

use super::PACKING;
use super::coder::{Coder, RangeDecoder, RangeEncoder};
use super::tables::SPELLING;
use crate::part::{OUT_OF_RANGE, PartReader, PartWriter};
use crate::{Column, ColumnId, DecodeResult, Extent, Strings};

const LETTERS: &[u8; 64] = b"aeionrstlhcmdukgbpyvfzwjxq0123456789_-ASMBCDKRTPGLJNEHFIVWOZYUXQ";
/// After the letters. Any other byte follows as it is.
const OTHER: usize = LETTERS.len();
pub const SYMBOLS: usize = OTHER + 1;
/// In a context: the name starts here.
const START: usize = SYMBOLS;
/// The letter before the last is known only as a small letter, a digit, something else or none.
pub const CLASSES: usize = 29;
pub const CONTEXTS: usize = (SYMBOLS + 1) * CLASSES;
/// The weights of each context add up to this.
pub const TOTAL: u32 = 1 << 15;
/// By length so far, and by what the name ends in.
pub const ENDINGS: usize = 32 * 8;

static SYMBOL_OF: [u8; 256] = {
    let mut symbols = [OTHER as u8; 256];
    let mut symbol = 0;
    while symbol < LETTERS.len() {
        symbols[LETTERS[symbol] as usize] = symbol as u8;
        symbol += 1;
    }
    symbols
};

pub fn symbol_of(byte: u8) -> usize {
    SYMBOL_OF[usize::from(byte)].into()
}

/// The context of the next letter, and of whether there is one.
#[inline]
pub fn contexts(name: &[u8]) -> (usize, usize) {
    let class = match name.len().checked_sub(2).map(|at| name[at].to_ascii_lowercase()) {
        Some(letter @ b'a'..=b'z') => usize::from(letter - b'a'),
        Some(b'0'..=b'9') => 26,
        Some(_) => 27,
        None => 28,
    };
    let ending = match name.last() {
        Some(b'0'..=b'9') => {
            3 + name.iter().rev().take(4).take_while(|byte| byte.is_ascii_digit()).count()
        }
        Some(b'a' | b'e' | b'i' | b'o' | b'n' | b'r' | b's' | b'y' | b'v') => 0,
        Some(b'a'..=b'z') => 1,
        Some(b'A'..=b'Z') => 2,
        _ => 3,
    };
    (
        name.last().map_or(START, |&last| symbol_of(last)) * CLASSES + class,
        name.len().min(31) * 8 + ending,
    )
}

/// The number of names, and then one stream for them all.
pub fn encode_names(names: &Strings) -> Column {
    let mut coder = RangeEncoder::default();
    let mut scratch = Vec::new();
    names.iter().for_each(|name| code(&mut coder, name, name.len(), &mut scratch));
    PartWriter::new(&PACKING)
        .numbers(&[names.len() as u64])
        .finish_with_stream(ColumnId::Names, &coder.finish())
}

pub fn decode_names(mut input: PartReader<'_>, extent: Extent) -> DecodeResult<Strings> {
    let count = input.each(1)?[0];
    if count > 2 * extent.games as u64 {
        return Err(OUT_OF_RANGE);
    }
    let mut coder = RangeDecoder::new(input.rest());
    let mut names = Strings::default();
    let mut name = Vec::new();
    for _ in 0..count {
        let room =
            (2 * extent.source_bytes).checked_sub(names.bytes().len()).ok_or(OUT_OF_RANGE)?;
        code(&mut coder, b"", room, &mut name);
        names.push(&name);
    }
    Ok(names)
}

/// Codes one name into `out`, which it empties first. A decoder stops at `longest` bytes.
pub fn code(coder: &mut impl Coder, name: &[u8], longest: usize, out: &mut Vec<u8>) {
    let (weights, endings) = SPELLING.as_chunks::<2>().0.split_at(SPELLING.len() / 2 - ENDINGS);
    out.clear();
    while out.len() <= longest {
        let (context, ending) = contexts(out);
        let byte = name.get(out.len()).copied();
        if coder.bit(u16::from_le_bytes(endings[ending]), byte.is_none()) {
            break;
        }
        let row: &[[u8; 2]; SYMBOLS] = &weights.as_chunks().0[context];
        let byte = byte.unwrap_or(0);
        let symbol = coder.choice(
            &row.map(|weight| u16::from_le_bytes(weight).into()),
            TOTAL,
            symbol_of(byte),
        );
        out.push(LETTERS.get(symbol).copied().unwrap_or_else(|| coder.raw(8, byte.into()) as u8));
    }
}
