//! The tuned path for games as the Lichess dumps write them. Both halves work on eight bytes
//! of text at a time, read as a little-endian number.

mod head;
mod lanes;
mod moves;
mod scan;
mod scanner;
mod write;

pub use scanner::Scanner;
pub use write::Writer;

/// Up to eight bytes of text.
#[derive(Clone, Copy)]
struct Short {
    letters: u64,
    len: usize,
}

impl Short {
    const EMPTY: Short = Short::new(b"");

    const fn new(text: &[u8]) -> Short {
        Short { letters: 0, len: 0 }.then(text)
    }

    const fn then(mut self, mut text: &[u8]) -> Short {
        while let [letter, rest @ ..] = text {
            self.letters |= (*letter as u64) << (self.len * 8);
            (self.len, text) = (self.len + 1, rest);
        }
        self
    }

    #[inline(always)]
    fn starts(self, text: u64) -> bool {
        (text ^ self.letters).wrapping_shl(64 - 8 * self.len as u32) == 0
    }
}

/// The tuned path takes games up to move 999.
const MAX_PLIES: usize = 2 * 999;

/// By ply, the number before the move: `1. `, ` 1... `, ` 2. `, ` 2... ` and so on.
static LEADS: [Short; MAX_PLIES] = {
    let mut leads = [Short::EMPTY; MAX_PLIES];
    let mut ply = 0;
    while ply < MAX_PLIES {
        let mut lead = Short::new(if ply == 0 { b"" } else { b" " });
        let mut unit = 100;
        while unit > 0 {
            if ply / 2 + 1 >= unit {
                lead = lead.then(&[b'0' + ((ply / 2 + 1) / unit % 10) as u8]);
            }
            unit /= 10;
        }
        leads[ply] = lead.then(if ply % 2 == 0 { b". " } else { b"... " });
        ply += 1;
    }
    leads
};

const SPACE: Short = Short::new(b" ");
const OPEN_CLOCK: Short = Short::new(b" { [%clk");
const OPEN_EVAL: &[u8] = b" { [%eval ";
const THEN_CLOCK: Short = Short::new(b"] [%clk");
const CLOSE: Short = Short::new(b"] }");
/// The digits of a clock are added to this.
const ZERO_CLOCK: Short = Short::new(b" 0:00:00");

/// The eight bytes at `at`, with zeros for any past the end.
#[inline(always)]
fn load(text: &[u8], at: usize) -> u64 {
    #[cold]
    fn near_end(text: &[u8], at: usize) -> u64 {
        Short::new(text.get(at..).unwrap_or_default()).letters
    }
    match text.get(at..at + 8).and_then(|bytes| bytes.try_into().ok()) {
        Some(bytes) => u64::from_le_bytes(bytes),
        None => near_end(text, at),
    }
}

const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

/// Sets the top bit of the first byte that is below `bound`. Later bytes' bits mean nothing.
#[inline(always)]
fn below(text: u64, bound: u8) -> u64 {
    text.wrapping_sub(EACH_BYTE * u64::from(bound)) & !text & EACH_BYTE << 7
}

/// Likewise for the first byte that is `byte`.
#[inline(always)]
fn equal(text: u64, byte: u8) -> u64 {
    below(text ^ (EACH_BYTE * u64::from(byte)), 1)
}
