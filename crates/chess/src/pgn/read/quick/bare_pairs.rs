//! Scans the moves that a game starts with for as long as they have no notes, a numbered pair at a
//! time. It only saves the tokenizer work, and may stop at any pair.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use crate::pgn::render::quick::{MAX_PLIES, MOVE_NUMBERS};
use crate::pgn::swar::load;
use crate::rules::San;
use crate::rules::lanes::{self, Kernel};

#[derive(Clone, Copy, Default)]
pub struct Scanned {
    pub pairs: usize,
    pub len: usize,
}

/// Fills in the first `moves`. Each pair that it takes is followed by a space and a digit.
#[inline]
pub fn scan(text: &[u8], moves: &mut [San; MAX_PLIES]) -> Scanned {
    let mut scanned = Scanned::default();
    if lanes::are_quicker() {
        lanes::run(Scan { text, moves, scanned: &mut scanned });
    }
    scanned
}

struct Scan<'a> {
    text: &'a [u8],
    moves: &'a mut [San; MAX_PLIES],
    scanned: &'a mut Scanned,
}

/// A bit for each byte that ends a move: a space, a control byte, `!` or `?`.
#[inline(always)]
fn move_ends<S: Simd>(simd: S, window: &[u8; 64]) -> u64 {
    let bytes = u8x64::from_slice(simd, window);
    (bytes.simd_le(b'!') | bytes.simd_eq(b'?')).to_bitmask()
}

impl Kernel for Scan<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let mut rest = self.text;
        let mut pairs = 0;
        let mut ends = rest.first_chunk().map_or(
            0,
            #[inline(always)]
            |window| move_ends(simd, window),
        );
        for (pair, &[lead, _]) in
            self.moves.as_chunks_mut().0.iter_mut().zip(MOVE_NUMBERS.as_chunks().0)
        {
            let Some(window) = rest.first_chunk() else { break };
            let start = lead.len & 7;
            let after_lead = ends >> start;
            let white_len = after_lead.trailing_zeros() as usize;
            let both_len = (after_lead & after_lead.wrapping_sub(1)).trailing_zeros() as usize;
            let black_len = both_len.wrapping_sub(white_len + 1);
            if white_len | black_len > 7 {
                break;
            }
            let (middle, end) = (start + (white_len & 7), (start + both_len) & 31);
            let white = San::cut(load(window, start), white_len);
            let black = San::cut(load(window, middle + 1), black_len);
            if !(lead.starts(load(window, 0))
                && white.bits() as u8 > b'9'
                && black.bits() as u8 > b'9'
                && black.bits() as u8 != b'{'
                && window[middle] == b' '
                && window[end] == b' '
                && window[end + 1].is_ascii_digit())
            {
                break;
            }
            *pair = [white, black];
            pairs += 1;
            // The window holds the next pair too, so that need not wait for a load of its own.
            ends = move_ends(simd, window) >> end;
            rest = &rest[end..];
        }
        *self.scanned = Scanned { pairs, len: self.text.len() - rest.len() };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::cpu::on_each_tier;

    #[test]
    fn it_takes_the_pairs_before_the_first_note_on_every_tier() {
        let pairs = ["1. e4 Nbxd7+", " 2. O-O-O+ exd8=Q#", " 3. Qh4xe1+ O-O", " 4. a3 h6"];
        let ends = ["Nf3! a5", "Nf3 a5?", "Nf3 { a }", "Nf3 $1", "Nf3\na5", "Nf3 a5 (", "Nf3 1-0"];
        for (count, end) in (1..=pairs.len()).flat_map(|count| ends.map(|end| (count, end))) {
            let bare = pairs[..count].concat();
            let text = format!("{bare} {}. {end} 9. {}", count + 1, "a3 ".repeat(30));
            let expected: Vec<&str> = bare.split(' ').filter(|it| !it.ends_with('.')).collect();
            on_each_tier(|| {
                let mut moves = [San::default(); MAX_PLIES];
                let mut scanned = Scanned::default();
                let text = text.as_bytes();
                lanes::run(Scan { text, moves: &mut moves, scanned: &mut scanned });
                assert_eq!((scanned.pairs, scanned.len), (count, bare.len()), "{end}");
                for (san, expected) in moves.iter().zip(&expected) {
                    assert_eq!(&san.padded()[..san.len()], expected.as_bytes());
                }
            });
        }
    }
}
