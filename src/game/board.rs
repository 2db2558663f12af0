//! Pieces on squares, and what a word does to them. Nothing here asks if a move is legal,
//! so one board follows every variant, and no word can make it panic.

use super::attacks::{self, BACK_RANKS, RANK_1};
use crate::word::{Action, Color, Role, Square, Word};

/// Stands for an empty square where a role's number is expected.
pub const NO_PIECE: u8 = 6;
const PAWN: u8 = Role::Pawn as u8;
const KING: u8 = Role::King as u8;

/// A placement and the side to move.
#[derive(Clone, Copy, Debug)]
pub struct Board {
    /// By role number. The entry for `NO_PIECE` takes writes that mean nothing.
    roles: [u64; 8],
    colors: [u64; 2],
    squares: [u8; 64],
    /// The square that a pawn has just passed over, as a set.
    passed: u64,
    turn: Color,
    /// Whether captures explode, as in Atomic.
    explosive: bool,
}

/// What a move did, in role numbers or `NO_PIECE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub mover: u8,
    pub victim: u8,
}

impl Board {
    pub const START: Board = {
        let back = [
            Role::Rook,
            Role::Knight,
            Role::Bishop,
            Role::Queen,
            Role::King,
            Role::Bishop,
            Role::Knight,
            Role::Rook,
        ];
        let mut board = Board::empty(Color::White, false);
        let mut file = 0;
        while file < 8 {
            board.put(Square::at(file, 0), Color::White, back[file as usize]);
            board.put(Square::at(file, 1), Color::White, Role::Pawn);
            board.put(Square::at(file, 6), Color::Black, Role::Pawn);
            board.put(Square::at(file, 7), Color::Black, back[file as usize]);
            file += 1;
        }
        board
    };

    pub const fn empty(turn: Color, explosive: bool) -> Board {
        Board { roles: [0; 8], colors: [0; 2], squares: [NO_PIECE; 64], passed: 0, turn, explosive }
    }

    pub const fn put(&mut self, square: Square, color: Color, role: Role) {
        self.remove(square);
        self.roles[role as usize] |= square.bit();
        self.colors[color as usize] |= square.bit();
        self.squares[square.index()] = role as u8;
    }

    const fn remove(&mut self, square: Square) {
        self.roles[(self.squares[square.index()] & 7) as usize] &= !square.bit();
        self.colors[0] &= !square.bit();
        self.colors[1] &= !square.bit();
        self.squares[square.index()] = NO_PIECE;
    }

    #[inline]
    pub fn turn(&self) -> Color {
        self.turn
    }

    #[inline]
    pub fn role(&self, role: Role) -> u64 {
        self.roles[role as usize]
    }

    #[inline]
    pub fn color(&self, color: Color) -> u64 {
        self.colors[color as usize]
    }

    #[inline]
    pub fn us(&self) -> u64 {
        self.color(self.turn)
    }

    #[inline]
    pub fn them(&self) -> u64 {
        self.color(self.turn.other())
    }

    #[inline]
    pub fn occupied(&self) -> u64 {
        self.colors[0] | self.colors[1]
    }

    /// The square that a pawn has just passed over, as a set.
    #[inline]
    pub fn passed(&self) -> u64 {
        self.passed
    }

    /// The role number of the piece on a square, or `NO_PIECE`.
    #[inline]
    pub fn piece_at(&self, square: Square) -> u8 {
        self.squares[square.index()] & 7
    }

    /// All pieces, of both sides, of the kind that stands on a square.
    #[inline]
    pub fn like(&self, square: Square) -> u64 {
        self.roles[usize::from(self.piece_at(square))]
    }

    /// The pieces of both sides, pawns apart, that bear on a square.
    #[inline]
    fn officers_on(&self, square: Square, occupied: u64) -> u64 {
        let queens = self.role(Role::Queen);
        attacks::knight(square) & self.role(Role::Knight)
            | attacks::king(square) & self.role(Role::King)
            | attacks::bishop(square, occupied) & (self.role(Role::Bishop) | queens)
            | attacks::rook(square, occupied) & (self.role(Role::Rook) | queens)
    }

    /// The pieces of `side` that attack a square, if `occupied` is what blocks lines.
    #[inline]
    pub fn attackers(&self, square: Square, side: Color, occupied: u64) -> u64 {
        let pawns = attacks::pawns(side.other(), square.bit()) & self.role(Role::Pawn);
        (self.officers_on(square, occupied) | pawns) & self.color(side)
    }

    /// The pieces of the side to move whose way of moving takes them to a square.
    /// Checks, pins and castling are left out of account.
    #[inline]
    pub fn reachers(&self, to: Square) -> u64 {
        let (back, occupied) = (self.turn.other(), self.occupied());
        let takers = attacks::pawns(back, to.bit() & (occupied | self.passed));
        let one_back = attacks::forward(back, to.bit() & !occupied);
        let home_rank = RANK_1 << (1 + 5 * self.turn as u32);
        let two_back = attacks::forward(back, one_back & !occupied) & home_rank;
        let pawns = (takers | one_back | two_back) & self.role(Role::Pawn);
        (self.officers_on(to, occupied) | pawns) & self.us()
    }

    /// Whether a king's move between these squares is castling.
    #[inline]
    pub fn is_castling(&self, from: Square, to: Square) -> bool {
        (self.piece_at(from) == KING)
            & ((from.index().abs_diff(to.index()) == 16) | (self.us() & to.bit() != 0))
    }

    /// Whether a move between these squares is a promotion.
    #[inline]
    pub fn is_promotion(&self, from: Square, to: Square) -> bool {
        (self.piece_at(from) == PAWN) & (to.bit() & BACK_RANKS != 0)
    }

    /// Whether a move between these squares takes en passant.
    #[inline]
    pub fn is_en_passant(&self, from: Square, to: Square) -> bool {
        (self.piece_at(from) == PAWN) & (self.piece_at(to) == NO_PIECE) & (from.file() != to.file())
    }

    #[inline]
    pub fn play(&mut self, word: Word) -> Step {
        let (from, to) = (word.from(), word.to());
        // One branch that is seldom taken costs less than several that are hard to foresee.
        if !word.is_simple()
            | self.explosive
            | self.is_castling(from, to)
            | self.is_promotion(from, to)
            | self.is_en_passant(from, to)
        {
            return self.play_rare(word);
        }
        let step = self.slide(from, to);
        self.turn = self.turn.other();
        step
    }

    #[inline]
    fn slide(&mut self, from: Square, to: Square) -> Step {
        let (mover, victim) = (self.piece_at(from), self.piece_at(to));
        let both = from.bit() | to.bit();
        self.roles[usize::from(victim)] &= !both;
        self.roles[usize::from(mover)] = self.roles[usize::from(mover)] & !both | to.bit();
        self.colors[self.turn as usize] = self.us() & !both | to.bit();
        self.colors[self.turn.other() as usize] &= !both;
        self.squares[from.index()] = NO_PIECE;
        self.squares[to.index()] = mover;
        let double = (mover == PAWN) & (from.index().abs_diff(to.index()) == 2);
        self.passed = u64::from(double) << ((from.index() + to.index()) / 2);
        Step { mover, victim }
    }

    #[inline(never)]
    fn play_rare(&mut self, word: Word) -> Step {
        self.passed = 0;
        let step = match word.action() {
            Action::Null => Step { mover: NO_PIECE, victim: NO_PIECE },
            Action::Drop { role, to } => {
                self.put(to, self.turn, role);
                Step { mover: role as u8, victim: NO_PIECE }
            }
            Action::Move { from, to, .. } if self.is_castling(from, to) => self.castle(from, to),
            Action::Move { from, to, promotion } => {
                let (promotes, en_passant) =
                    (self.is_promotion(from, to), self.is_en_passant(from, to));
                let mut step = self.slide(from, to);
                if promotes {
                    self.put(to, self.turn, promotion);
                }
                if en_passant {
                    self.remove(Square::at(to.file(), from.rank()));
                    step.victim = PAWN;
                }
                if self.explosive && step.victim != NO_PIECE {
                    let blast = attacks::king(to) & !self.role(Role::Pawn) | to.bit();
                    Square::each(blast).for_each(|square| self.remove(square));
                }
                step
            }
        };
        self.turn = self.turn.other();
        step
    }

    fn castle(&mut self, from: Square, to: Square) -> Step {
        let (corner, king_file, rook_file) = if to > from { (7, 6, 5) } else { (0, 2, 3) };
        let names_rook = self.us() & to.bit() != 0;
        self.remove(from);
        self.remove(if names_rook { to } else { Square::at(corner, from.rank()) });
        self.put(Square::at(king_file, from.rank()), self.turn, Role::King);
        self.put(Square::at(rook_file, from.rank()), self.turn, Role::Rook);
        Step { mover: KING, victim: NO_PIECE }
    }

    /// Appends a move in UCI notation. Call it before the move is played.
    pub fn write_uci(&self, word: Word, out: &mut Vec<u8>) {
        match word.action() {
            Action::Null => out.extend_from_slice(b"0000"),
            Action::Drop { role, to } => {
                out.extend_from_slice(&[role.letter(), b'@']);
                out.extend_from_slice(&to.name());
            }
            Action::Move { from, to, promotion } => {
                out.extend_from_slice([from.name(), to.name()].as_flattened());
                if self.is_promotion(from, to) {
                    out.push(promotion.letter().to_ascii_lowercase());
                }
            }
        }
    }
}
