//! Sets of attacked squares, as 64-bit sets in the words' square numbering.
//! That numbering is shakmaty's transposed, which changes no piece's pattern but the pawn's.

use shakmaty::{Bitboard, attacks};

use crate::word::{Color, Square};

pub const RANK_1: u64 = 0x0101_0101_0101_0101;
pub const BACK_RANKS: u64 = RANK_1 | RANK_1 << 7;
pub const FILE_A: u64 = 0xFF;

#[inline]
fn same_number(square: Square) -> shakmaty::Square {
    shakmaty::Square::new(square.index() as u32)
}

#[inline]
pub fn knight(from: Square) -> u64 {
    attacks::knight_attacks(same_number(from)).0
}

#[inline]
pub fn king(from: Square) -> u64 {
    attacks::king_attacks(same_number(from)).0
}

#[inline]
pub fn bishop(from: Square, occupied: u64) -> u64 {
    attacks::bishop_attacks(same_number(from), Bitboard(occupied)).0
}

#[inline]
pub fn rook(from: Square, occupied: u64) -> u64 {
    attacks::rook_attacks(same_number(from), Bitboard(occupied)).0
}

/// The squares strictly between two that share a line.
#[inline]
pub fn between(a: Square, b: Square) -> u64 {
    attacks::between(same_number(a), same_number(b)).0
}

/// A set moved one rank forward, as `side` sees it.
#[inline]
pub fn forward(side: Color, set: u64) -> u64 {
    const STAYING: [u64; 2] = [!(RANK_1 << 7), !RANK_1];
    (set & STAYING[side as usize]).rotate_left(1 + 62 * side as u32)
}

/// The squares that a set of pawns attacks.
#[inline]
pub fn pawns(side: Color, set: u64) -> u64 {
    let ahead = forward(side, set);
    ahead << 8 | ahead >> 8
}
