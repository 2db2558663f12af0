//! SAN as arithmetic on vectors. A lane holds up to eight letters, the first in its lowest byte.

use std::hint::cold_path;

use super::vector::Operand;
use super::{FILE_A, RANK_1, Simd, Vector};

/// What the text of a move is made from. A part is `None` if no lane has it.
pub(super) struct MoveText<S: Simd> {
    pub role: Vector<S>,
    pub origin: Vector<S>,
    pub target: Vector<S>,
    pub captures: Vector<S>,
    pub checks: Vector<S>,
    pub promoted: Option<Vector<S>>,
    /// The other pieces of its role that can legally move to the target.
    pub rivals: Option<Vector<S>>,
    /// Whether it castles, and whether that is long.
    pub castles: Option<(Vector<S>, Vector<S>)>,
}

pub struct Named<S: Simd> {
    /// With `+` for mate too.
    pub san: Vector<S>,
    /// The SAN as `San::with_square` has it.
    pub long_san: Vector<S>,
}

/// Puts a letter in front of a text, in the lanes where `wanted` is not 0.
#[inline(always)]
fn prepend<S: Simd>(wanted: Vector<S>, letter: impl Operand<S>, text: Vector<S>) -> Vector<S> {
    wanted.pick(text << 8 | letter, text)
}

/// Up to eight letters as a number.
#[inline(always)]
fn letters(text: &[u8]) -> u64 {
    text.iter().rev().fold(0, |number, &letter| number << 8 | u64::from(letter))
}

impl<S: Simd> MoveText<S> {
    /// The text is built from its end: the sign, the promotion, the target, `x`, the origin, the
    /// role.
    #[inline(always)]
    pub fn name(self) -> Named<S> {
        let MoveText { role, origin, target, captures, .. } = self;
        let sign = self.checks.then(letters(b"+"));
        let mut ending = sign;
        if let Some(promoted) = self.promoted {
            cold_path();
            ending = promoted.pick(sign << 16 | letters(b"=Q"), sign);
        }
        let name = (target >> 3 | (target & 7) << 8) + letters(b"a1");
        let text = prepend(captures, letters(b"x"), name | ending << 16);
        let file = (origin >> 3) + letters(b"a");
        let first = role.pick(role.look_up(*b"PNBRQK??"), captures.then(file));
        let mut san = prepend(first, first, text);
        let mut long_san = san;
        if let Some(rivals) = self.rivals {
            cold_path();
            let shares_file = rivals & (origin & 56).shifts_left(FILE_A);
            let shares_rank = rivals & (origin & 7).shifts_left(RANK_1);
            let text = prepend(shares_file, (origin & 7) + letters(b"1"), text);
            let needs_file = shares_file.pick(shares_rank, rivals);
            san = prepend(first, first, prepend(needs_file, file, text));
            long_san = shares_file.pick(text << 16 | file << 8 | first, san);
        }
        if let Some((castles, is_long)) = self.castles {
            cold_path();
            let text = is_long.pick(sign << 40 | letters(b"O-O-O"), sign << 24 | letters(b"O-O"));
            san = castles.pick(text, san);
            long_san = castles.pick(text, long_san);
        }
        Named { san, long_san }
    }
}
