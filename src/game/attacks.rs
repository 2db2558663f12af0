//! Sets of attacked squares, as 64-bit sets in the words' square numbering.
//! That numbering is shakmaty's transposed, which changes no piece's pattern but the pawn's.

use shakmaty::{Bitboard, attacks};

use crate::word::{Color, Square};

pub const RANK_1: u64 = 0x0101_0101_0101_0101;
pub const BACK_RANKS: u64 = RANK_1 | RANK_1 << 7;
pub const FILE_A: u64 = 0xFF;

#[inline(always)]
const fn same_number(square: Square) -> shakmaty::Square {
    shakmaty::Square::new(square.index() as u32)
}

#[inline(always)]
pub const fn knight(from: Square) -> u64 {
    attacks::knight_attacks(same_number(from)).0
}

#[inline(always)]
pub const fn king(from: Square) -> u64 {
    attacks::king_attacks(same_number(from)).0
}

#[inline(always)]
pub const fn bishop(from: Square, occupied: u64) -> u64 {
    attacks::bishop_attacks(same_number(from), Bitboard(occupied)).0
}

#[inline(always)]
pub const fn rook(from: Square, occupied: u64) -> u64 {
    attacks::rook_attacks(same_number(from), Bitboard(occupied)).0
}

/// The squares strictly between two that share a line.
#[inline(always)]
pub const fn between(a: Square, b: Square) -> u64 {
    attacks::between(same_number(a), same_number(b)).0
}

/// A set moved one rank forward, as `side` sees it.
#[inline(always)]
pub const fn forward(side: Color, set: u64) -> u64 {
    const STAYING: [u64; 2] = [!(RANK_1 << 7), !RANK_1];
    (set & STAYING[side as usize]).rotate_left(1 + 62 * side as u32)
}

/// The squares that a set of pawns attacks.
#[inline(always)]
pub const fn pawns(side: Color, set: u64) -> u64 {
    let ahead = forward(side, set);
    ahead << 8 | ahead >> 8
}

/// What never changes about a square, for one side. It fills a line of the cache.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Geometry {
    /// By role number, the squares that a piece here attacks on an empty board.
    pub attacks: [u64; 6],
    /// The squares from which a pawn captures to here.
    pub takers: u64,
    /// The squares from which a pawn advances to here, by one step or two.
    pub pushers: u64,
}

#[inline(always)]
pub fn geometry(side: Color, square: Square) -> &'static Geometry {
    static ALL: [[Geometry; 64]; 2] = {
        let mut all = [[Geometry { attacks: [0; 6], takers: 0, pushers: 0 }; 64]; 2];
        let mut number = 0;
        while number < 128 {
            let (side, square) =
                ([Color::White, Color::Black][number / 64], Square::new(number as u8));
            let (diagonals, lines) = (bishop(square, 0), rook(square, 0));
            let one_back = forward(side.other(), square.bit());
            all[number / 64][number % 64] = Geometry {
                attacks: [
                    pawns(side, square.bit()),
                    knight(square),
                    diagonals,
                    lines,
                    diagonals | lines,
                    king(square),
                ],
                takers: pawns(side.other(), square.bit()),
                pushers: one_back
                    | forward(side.other(), one_back) & RANK_1 << (1 + 5 * side as u32),
            };
            number += 1;
        }
        all
    };
    &ALL[side as usize][square.index()]
}

/// The squares that lie behind `square`, as seen from `viewer` along a line.
#[inline(always)]
pub fn behind(viewer: Square, square: Square) -> u64 {
    static ALL: [[u64; 64]; 64] = {
        let mut all = [[0; 64]; 64];
        let mut number = 0;
        while number < 64 * 64 {
            let (viewer, square) = (Square::new((number / 64) as u8), Square::new(number as u8));
            let seen = bishop(viewer, square.bit()) | rook(viewer, square.bit());
            all[number / 64][number % 64] = (bishop(viewer, 0) | rook(viewer, 0)) & !seen;
            number += 1;
        }
        all
    };
    ALL[viewer.index()][square.index()]
}
