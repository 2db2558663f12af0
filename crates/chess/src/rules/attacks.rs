//! The squares that each piece attacks, and the lines between squares.
//! The tables are small and built at compile time, on the bits of `Bitboard`.

use crate::word::{Bitboard, Color, Role, Square};

/// The difference in files and in ranks from one square to another.
const fn offset(from: Square, to: Square) -> (i8, i8) {
    (to.file() as i8 - from.file() as i8, to.rank() as i8 - from.rank() as i8)
}

/// For each square, the other squares that are `$is_related` to it, given their offset.
macro_rules! table_by_offset {
    (|$files:ident, $ranks:ident| $is_related:expr) => {{
        let mut table = [Bitboard::EMPTY; 64];
        let mut pair = 0;
        while pair < 64 * 64 {
            let from = Square::new((pair / 64) as u8);
            let to = Square::new(pair as u8);
            let ($files, $ranks) = offset(from, to);
            if from.index() != to.index() && $is_related {
                table[from.index()].0 |= to.bit().0;
            }
            pair += 1;
        }
        table
    }};
}

#[inline(always)]
pub const fn knight(from: Square) -> Bitboard {
    static TABLE: [Bitboard; 64] = table_by_offset!(|files, ranks| (files * ranks).abs() == 2);
    TABLE[from.index()]
}

#[inline(always)]
pub const fn king(from: Square) -> Bitboard {
    static TABLE: [Bitboard; 64] =
        table_by_offset!(|files, ranks| files.abs() <= 1 && ranks.abs() <= 1);
    TABLE[from.index()]
}

static RISING_DIAGONALS: [Bitboard; 64] = table_by_offset!(|files, ranks| files == ranks);
static FALLING_DIAGONALS: [Bitboard; 64] = table_by_offset!(|files, ranks| files == -ranks);
static RANKS: [Bitboard; 64] = table_by_offset!(|_files, ranks| ranks == 0);

/// By a rook's rank, and by the pieces on ranks 2 to 7 of its file: the ranks that it attacks.
static FILE_ATTACKS: [[u8; 64]; 8] = {
    let mut table = [[0; 64]; 8];
    let mut entry = 0;
    while entry < 8 * 64 {
        let rook = 1u8 << (entry / 64);
        let blockers = (entry as u8 % 64) << 1 & !rook;
        let downward = blockers.reverse_bits().wrapping_sub(rook.reverse_bits()).reverse_bits();
        table[entry / 64][entry % 64] = blockers.wrapping_sub(rook) ^ downward;
        entry += 1;
    }
    table
};

/// What a slider attacks along a line with one square in each file, by "hyperbola quintessence":
/// a subtraction flips the bits up to the first blocker, and with the files reversed it runs the
/// other way. Magic tables take fewer steps, but their 700 kB push the model of moves out of the
/// cache.
#[inline(always)]
const fn along(lines: &[Bitboard; 64], from: Square, occupied: Bitboard) -> u64 {
    let line = lines[from.index()].0;
    let blockers = occupied.0 & line;
    let backward = blockers.swap_bytes().wrapping_sub(from.bit().0.swap_bytes()).swap_bytes();
    (blockers.wrapping_sub(from.bit().0) ^ backward) & line
}

#[inline(always)]
pub const fn bishop(from: Square, occupied: Bitboard) -> Bitboard {
    Bitboard(along(&RISING_DIAGONALS, from, occupied) | along(&FALLING_DIAGONALS, from, occupied))
}

#[inline(always)]
pub const fn rook(from: Square, occupied: Bitboard) -> Bitboard {
    let file_start = from.index() & 56;
    let inner_ranks = (occupied.0 >> (file_start + 1)) as usize & 63;
    let on_file = FILE_ATTACKS[from.rank() as usize][inner_ranks];
    Bitboard(along(&RANKS, from, occupied) | (on_file as u64) << file_start)
}

#[inline(always)]
pub const fn queen(from: Square, occupied: Bitboard) -> Bitboard {
    Bitboard(bishop(from, occupied).0 | rook(from, occupied).0)
}

/// What a piece attacks. It is empty for a pawn, whose attacks depend on its side.
#[inline(always)]
pub fn non_pawn(role: Role, from: Square, occupied: Bitboard) -> Bitboard {
    match role {
        Role::Pawn => Bitboard::EMPTY,
        Role::Knight => knight(from),
        Role::Bishop => bishop(from, occupied),
        Role::Rook => rook(from, occupied),
        Role::Queen => queen(from, occupied),
        Role::King => king(from),
    }
}

/// A set moved one rank forward, as `side` sees it.
#[inline(always)]
pub const fn forward(side: Color, set: Bitboard) -> Bitboard {
    const NOT_LAST_RANK: [u64; 2] = [!Bitboard::rank(7).0, !Bitboard::rank(0).0];
    // A rotation by 63 is a shift down by 1, without a branch on the side.
    Bitboard((set.0 & NOT_LAST_RANK[side as usize]).rotate_left(1 + 62 * side as u32))
}

/// The rank on which the pawns of `side` start.
#[inline(always)]
pub const fn pawn_rank(side: Color) -> Bitboard {
    Bitboard::rank(1 + 5 * side as u8)
}

/// The squares that a set of pawns attacks.
#[inline(always)]
pub const fn pawns(side: Color, set: Bitboard) -> Bitboard {
    let ahead = forward(side, set).0;
    Bitboard(ahead << 8 | ahead >> 8)
}

/// What never changes about a square, for one side. It fills one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Geometry {
    /// By role number, the squares that a piece here attacks on an empty board.
    pub attacks: [Bitboard; 6],
    /// The squares from which a pawn captures to here.
    pub pawn_captures_from: Bitboard,
    /// The squares from which a pawn advances to here, by one step or two.
    pub pawn_pushes_from: Bitboard,
}

impl Geometry {
    const fn new(side: Color, square: Square) -> Geometry {
        let one_back = forward(side.other(), square.bit());
        let two_back = forward(side.other(), one_back);
        Geometry {
            attacks: [
                pawns(side, square.bit()),
                knight(square),
                bishop(square, Bitboard::EMPTY),
                rook(square, Bitboard::EMPTY),
                queen(square, Bitboard::EMPTY),
                king(square),
            ],
            pawn_captures_from: pawns(side.other(), square.bit()),
            pawn_pushes_from: Bitboard(one_back.0 | two_back.0 & pawn_rank(side).0),
        }
    }
}

#[inline(always)]
pub fn geometry(side: Color, square: Square) -> &'static Geometry {
    static TABLE: [[Geometry; 64]; 2] = {
        let mut table = [[Geometry::new(Color::White, Square::new(0)); 64]; 2];
        let mut square = 0;
        while square < 64 {
            table[0][square] = Geometry::new(Color::White, Square::new(square as u8));
            table[1][square] = Geometry::new(Color::Black, Square::new(square as u8));
            square += 1;
        }
        table
    };
    &TABLE[side as usize][square.index()]
}

/// A set of squares for each pair of squares.
macro_rules! table_by_pair {
    (|$a:ident, $b:ident| $bits:expr) => {{
        let mut table = [[Bitboard::EMPTY; 64]; 64];
        let mut pair = 0;
        while pair < 64 * 64 {
            let $a = Square::new((pair / 64) as u8);
            let $b = Square::new(pair as u8);
            table[pair / 64][pair % 64] = Bitboard($bits);
            pair += 1;
        }
        table
    }};
}

/// The squares strictly between two squares. It is empty unless they share a line.
#[inline(always)]
pub fn between(a: Square, b: Square) -> Bitboard {
    static TABLE: [[Bitboard; 64]; 64] = table_by_pair!(|a, b| {
        if bishop(a, Bitboard::EMPTY).contains(b) {
            bishop(a, b.bit()).0 & bishop(b, a.bit()).0
        } else if rook(a, Bitboard::EMPTY).contains(b) {
            rook(a, b.bit()).0 & rook(b, a.bit()).0
        } else {
            0
        }
    });
    TABLE[a.index()][b.index()]
}

/// The squares that a piece on `square` hides from a queen on `viewer`.
#[inline(always)]
pub fn behind(viewer: Square, square: Square) -> Bitboard {
    static TABLE: [[Bitboard; 64]; 64] = table_by_pair!(|viewer, square| {
        queen(viewer, Bitboard::EMPTY).0 & !queen(viewer, square.bit()).0
    });
    TABLE[viewer.index()][square.index()]
}

#[cfg(test)]
mod tests {
    use shakmaty::attacks as oracle;

    use super::*;
    use crate::rules::random::Random;

    /// shakmaty numbers squares by rank first. That transposes the board, which changes no
    /// piece's pattern but the pawn's.
    fn same_number(square: Square) -> shakmaty::Square {
        shakmaty::Square::new(square.index() as u32)
    }

    #[test]
    fn pieces_attack_what_shakmaty_says() {
        let mut random = Random::new(13);
        for from in Bitboard::FULL.squares() {
            let theirs = same_number(from);
            assert_eq!(knight(from).0, oracle::knight_attacks(theirs).0);
            assert_eq!(king(from).0, oracle::king_attacks(theirs).0);
            for to in Bitboard::FULL.squares() {
                assert_eq!(between(from, to).0, oracle::between(theirs, same_number(to)).0);
            }
            for _ in 0..1000 {
                let bits = random.next() & random.next();
                let occupied = shakmaty::Bitboard(bits);
                assert_eq!(
                    bishop(from, Bitboard(bits)).0,
                    oracle::bishop_attacks(theirs, occupied).0
                );
                assert_eq!(rook(from, Bitboard(bits)).0, oracle::rook_attacks(theirs, occupied).0);
            }
        }
    }
}
