//! The text of one move in standard algebraic notation, held in a register.

use crate::word::{Check, Square};

/// Up to seven letters: the longest moves are like `Qa1xb2+` and `exd8=Q#`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct San {
    letters: u64,
    len: u32,
}

impl San {
    pub fn new(text: &[u8]) -> San {
        let mut san = San::default();
        text.iter().take(7).for_each(|&letter| san.push(letter));
        san
    }

    #[inline]
    pub fn push(&mut self, letter: u8) {
        self.push_if(true, letter);
    }

    /// Appends without a branch.
    #[inline]
    pub fn push_if(&mut self, wanted: bool, letter: u8) {
        self.letters |= u64::from(letter * u8::from(wanted)).wrapping_shl(self.len * 8);
        self.len += u32::from(wanted);
    }

    #[inline]
    pub fn len(self) -> usize {
        self.len as usize & 7
    }

    /// The letters, then zeros.
    #[inline]
    pub fn padded(self) -> [u8; 8] {
        self.letters.to_le_bytes()
    }

    /// Whether eight bytes of text, read as a little-endian number, start with this move.
    #[inline]
    pub fn starts(self, text: u64) -> bool {
        text & ((1 << (self.len() * 8)) - 1) == self.letters
    }

    pub fn write(self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.padded());
        out.truncate(out.len() - 8 + self.len());
    }

    /// The move with the whole of its origin where standard notation gives only the rank.
    #[inline]
    pub fn with_square(self, from: Square) -> San {
        let [piece, rank, ..] = self.padded();
        if !(piece.is_ascii_uppercase() & rank.is_ascii_digit()) {
            return self;
        }
        let file = u64::from(from.name()[0]);
        San { letters: self.letters >> 8 << 16 | file << 8 | u64::from(piece), len: self.len + 1 }
    }

    pub fn check(self) -> Check {
        match self.padded()[..self.len()] {
            [.., b'#'] => Check::Mate,
            [.., b'+'] => Check::Check,
            _ => Check::None,
        }
    }
}
