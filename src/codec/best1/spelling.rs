//! How players' names are spelled: each letter given the two before it. A table and not a
//! network, since finding one game may mean reading all the names of its group.

use super::coder::Coder;

const LETTERS: &[u8; 64] = b"aeionrstlhcmdukgbpyvfzwjxq0123456789_-ASMBCDKRTPGLJNEHFIVWOZYUXQ";
/// After the letters. Any other byte follows as it is.
const OTHER: usize = LETTERS.len();
pub const SYMBOLS: usize = OTHER + 1;
/// In a context: the name starts here.
const START: usize = SYMBOLS;
/// The letter before the last is known only as a small letter, a digit, something else or none.
pub const FOLDS: usize = 29;
#[cfg(feature = "dev")]
pub const CONTEXTS: usize = (SYMBOLS + 1) * FOLDS;
/// The weights of each context add up to this.
pub const TOTAL: u32 = 1 << 15;
/// By length so far, and by what the name ends in.
pub const ENDINGS: usize = 32 * 8;

/// The weights of each context, then the chance of each ending, as 16-bit numbers.
static FILE: &[u8] = include_bytes!("../../../data/best-1/spelling.bin");

static SYMBOL_OF: [u8; 256] = {
    let (mut symbols, mut symbol) = ([OTHER as u8; 256], 0);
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
    let fold = match name.len().checked_sub(2).map(|at| name[at].to_ascii_lowercase()) {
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
        name.last().map_or(START, |&last| symbol_of(last)) * FOLDS + fold,
        name.len().min(31) * 8 + ending,
    )
}

/// Codes one name into `out`, which it empties first. A decoder stops at `longest` bytes.
pub fn code(coder: &mut impl Coder, name: &[u8], longest: usize, out: &mut Vec<u8>) {
    let (weights, endings) = FILE.as_chunks::<2>().0.split_at(FILE.len() / 2 - ENDINGS);
    out.clear();
    while out.len() <= longest {
        let ((context, ending), byte) = (contexts(out), name.get(out.len()).copied());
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
