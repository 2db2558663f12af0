//! The text of one move in standard algebraic notation, held in a register.

use std::hint::select_unpredictable;

use crate::word::{Bitboard, Check, Role, Square};

/// Up to seven letters, as the longest moves are like `Qa1xb2+` and `exd8=Q#`.
/// The first is the lowest byte, and zeros follow the last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct San(u64);

impl std::fmt::Display for San {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&String::from_utf8_lossy(&self.padded()[..self.len()]))
    }
}

impl San {
    pub const fn new(text: &[u8]) -> San {
        let mut letters = 0;
        let mut at = 0;
        while at < text.len() && at < 7 {
            letters |= (text[at] as u64) << (8 * at);
            at += 1;
        }
        San(letters)
    }

    /// A move that needs no origin and is no promotion. `mover` is a role number.
    #[inline(always)]
    pub fn plain(mover: u8, captures: bool, from: Square, to: Square) -> San {
        /// By `mover * 16 + captures * 8 + file`: the letters before the target, and their number
        /// of bits.
        static STARTS: [(u16, u16); 128] = {
            let mut starts = [(0, 0); 128];
            let mut at = 0;
            while at < 128 {
                let first = if at < 16 { b'a' + at as u8 % 8 } else { b"PNBRQK??"[at / 16] };
                starts[at] = match (at < 16, at & 8 != 0) {
                    (_, true) => (u16::from_le_bytes([first, b'x']), 16),
                    (false, false) => (first as u16, 8),
                    (true, false) => (0, 0),
                };
                at += 1;
            }
            starts
        };
        static NAMES: [u16; 64] = {
            let mut names = [0; 64];
            let mut at = 0;
            while at < 64 {
                names[at] = u16::from_le_bytes(Square::new(at as u8).name());
                at += 1;
            }
            names
        };
        let (start, bits) =
            STARTS[usize::from(mover & 7) * 16 + usize::from(captures) * 8 + from.index() / 8];
        San(u64::from(start) | u64::from(NAMES[to.index()]) << (bits & 63))
    }

    /// Lichess names a dropped pawn too.
    pub fn drop(role: Role, to: Square) -> San {
        San::new([[role.letter(), b'@'], to.name()].as_flattened())
    }

    /// The mover, its possible files and the target, if `plain` wrote this. Otherwise anything.
    #[inline(always)]
    pub fn guess_plain(self) -> (Role, Bitboard, Square) {
        static ROLES: [Role; 256] = {
            let mut roles = [Role::Pawn; 256];
            let mut role = 1;
            while role < Role::ALL.len() {
                roles[b"PNBRQK"[role] as usize] = Role::ALL[role];
                role += 1;
            }
            roles
        };
        let first = self.0 as u8;
        // The last two letters.
        let name = self.0 << 16 >> (self.len() * 8);
        // Both `a` to `h` and `1` to `8` count from 1 in their low bits.
        let [file, rank, own_file] =
            [name as u8, (name >> 8) as u8, first].map(|letter| letter.wrapping_sub(1) & 7);
        let role = ROLES[usize::from(first)];
        let files =
            select_unpredictable(role == Role::Pawn, Bitboard::file(own_file), Bitboard::FULL);
        (role, files, Square::at(file, rank))
    }

    /// Whether `plain` writes this for some move, apart from one sign.
    #[inline(always)]
    pub fn is_plain(self) -> bool {
        let bare = self.without_sign();
        let (mover, files, to) = bare.guess_plain();
        let plain = |captures| San::plain(mover as u8, captures, files.first(), to);
        (bare == plain(false)) | (bare == plain(true))
    }

    /// Whether its first and last letters are those of some move that is no promotion.
    #[inline(always)]
    pub fn looks_like_move(self) -> bool {
        /// By letter: bit 0 if a move may start with it, and bit 1 if one may end with it.
        static PLACES: [u8; 256] = {
            let mut places = [0; 256];
            let mut letter = 0;
            while letter < 256 {
                let starts = matches!(letter as u8, b'a'..=b'h' | b'N' | b'B' | b'R' | b'Q' | b'K');
                let ends = matches!(letter as u8, b'1'..=b'8' | b'+' | b'#');
                places[letter] = starts as u8 | (ends as u8) << 1;
                letter += 1;
            }
            places[b'O' as usize] = 3;
            places
        };
        let last = (self.0 << 8 >> (self.len() * 8)) as u8;
        PLACES[usize::from(self.0 as u8)] & PLACES[usize::from(last)] >> 1 != 0
    }

    #[inline(always)]
    pub fn without_sign(self) -> San {
        let shift = self.len().saturating_sub(1) * 8;
        let last = self.0 >> shift;
        // `#` is `+` without bit 3.
        San(self.0 ^ select_unpredictable(last | 8 == u64::from(b'+'), last << shift, 0))
    }

    #[inline(always)]
    pub fn push(&mut self, letter: u8) {
        self.0 |= u64::from(letter) << (self.len() * 8);
    }

    /// Adds as much of the origin as tells the move from those of `rivals`: the other pieces of its
    /// role that can legally move to the same square.
    #[inline]
    pub fn disambiguate(&mut self, from: Square, rivals: Bitboard) {
        let shares_file = rivals.intersects(Bitboard::file(from.file()));
        let shares_rank = rivals.intersects(Bitboard::rank(from.rank()));
        if shares_file {
            self.insert_origin(from.name()[1]);
        }
        if rivals.any() & (!shares_file | shares_rank) {
            self.insert_origin(from.name()[0]);
        }
    }

    /// Puts a letter after the first, where the origin goes.
    #[inline]
    pub fn insert_origin(&mut self, letter: u8) {
        self.0 = self.0 >> 8 << 16 | u64::from(letter) << 8 | self.0 & 0xFF;
    }

    /// The first `len` of eight bytes of text, which must not be zeros.
    #[inline(always)]
    pub fn cut(text: u64, len: usize) -> San {
        San(text & ((1 << ((len & 7) * 8)) - 1))
    }

    /// With `+` in place of `#`.
    #[inline]
    pub fn without_mate(mut self) -> San {
        if self.check() == Check::Mate {
            self.make_mate();
        }
        self
    }

    /// Turns a check sign into that of mate, or back.
    pub fn make_mate(&mut self) {
        self.0 ^= u64::from(b'+' ^ b'#') << (self.len().saturating_sub(1) * 8);
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        ((71 - self.0.leading_zeros()) as usize / 8) & 7
    }

    #[inline(always)]
    pub fn from_bits(bits: u64) -> San {
        San(bits)
    }

    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.0
    }

    /// The letters, then zeros.
    #[inline(always)]
    pub fn padded(self) -> [u8; 8] {
        self.0.to_le_bytes()
    }

    #[inline]
    pub fn write(self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.padded());
        out.truncate(out.len() - 8 + self.len());
    }

    /// The move with the whole of its origin where standard notation gives only the rank.
    #[inline(always)]
    pub fn with_square(mut self, from: Square) -> San {
        if self.has_rank_alone() {
            self.insert_origin(from.name()[0]);
        }
        self
    }

    /// Whether it gives its origin by the rank alone: a capital, and then a digit.
    #[inline(always)]
    pub fn has_rank_alone(self) -> bool {
        self.0 & 0xF0E0 == 0x3040
    }

    pub fn check(self) -> Check {
        match self.padded()[..self.len()] {
            [.., b'#'] => Check::Mate,
            [.., b'+'] => Check::Plain,
            _ => Check::None,
        }
    }
}
