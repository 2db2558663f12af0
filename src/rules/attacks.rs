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

/// For each square, the other squares of its two diagonals and of its rank.
static LINES: [[u64; 3]; 64] = {
    let (mut lines, mut number) = ([[0; 3]; 64], 0);
    while number < 64 * 64 {
        let (from, to) = (Square::new((number / 64) as u8), Square::new(number as u8));
        let (files, ranks) =
            (to.file() as i8 - from.file() as i8, to.rank() as i8 - from.rank() as i8);
        if files != 0 && (ranks == 0 || ranks.abs() == files.abs()) {
            lines[from.index()][if ranks == 0 { 2 } else { (ranks == files) as usize }] |= to.bit();
        }
        number += 1;
    }
    lines
};

/// By rank, and by the pieces on ranks 2 to 7 of its file, what a rook attacks along the file.
static FILES: [[u8; 64]; 8] = {
    let (mut files, mut number) = ([[0; 64]; 8], 0);
    while number < 8 * 64 {
        let (from, occupied) =
            (same_number(Square::new((number / 64) as u8)), Bitboard((number as u64 % 64) << 1));
        files[number / 64][number % 64] = attacks::rook_attacks(from, occupied).0 as u8;
        number += 1;
    }
    files
};

/// What a slider attacks along a line with one square in each file. A subtraction runs to the
/// first blocker, and with the files reversed it runs the other way. shakmaty's tables take fewer
/// steps, but their 700 kB push the model of moves out of the cache.
#[inline(always)]
const fn along(line: u64, from: Square, occupied: u64) -> u64 {
    let blockers = occupied & line;
    let backward = blockers.swap_bytes().wrapping_sub(from.bit().swap_bytes()).swap_bytes();
    (blockers.wrapping_sub(from.bit()) ^ backward) & line
}

#[inline(always)]
pub const fn bishop(from: Square, occupied: u64) -> u64 {
    along(LINES[from.index()][0], from, occupied) | along(LINES[from.index()][1], from, occupied)
}

#[inline(always)]
pub const fn rook(from: Square, occupied: u64) -> u64 {
    let file = from.index() & 56;
    let upright = FILES[from.rank() as usize][(occupied >> (file + 1)) as usize & 63];
    along(LINES[from.index()][2], from, occupied) | (upright as u64) << file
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::random::Random;

    #[test]
    fn sliders_attack_what_shakmaty_says() {
        let mut random = Random::new(13);
        for from in (0..300).flat_map(|_| Square::each(!0)) {
            let occupied = random.next() & random.next();
            assert_eq!(
                bishop(from, occupied),
                attacks::bishop_attacks(same_number(from), Bitboard(occupied)).0
            );
            assert_eq!(
                rook(from, occupied),
                attacks::rook_attacks(same_number(from), Bitboard(occupied)).0
            );
        }
    }
}
