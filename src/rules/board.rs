//! Pieces on squares, and what a word does to them. Nothing here asks if a move is legal,
//! so one board follows every variant, and no word can make it panic.

use std::hint::select_unpredictable;

use super::attacks::{self, BACK_RANKS};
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

/// The lines that meet on one square.
#[derive(Clone, Copy, Debug)]
pub struct Sight {
    /// As `Board::reachers` gives them.
    pub reachers: u64,
    /// The squares that a queen or a knight there would attack.
    pub seen: u64,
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

    /// `us` are the pieces of the side to move, and `roles` are by role number.
    pub fn of_sets(turn: Color, us: u64, roles: [u64; 6], passed: u64) -> Board {
        let mut board = Board { passed, ..Board::empty(turn, false) };
        for (role, set) in roles.into_iter().enumerate() {
            board.roles[role] = set;
            board.colors[turn as usize] |= set & us;
            board.colors[turn.other() as usize] |= set & !us;
            Square::each(set).for_each(|square| board.squares[square.index()] = role as u8);
        }
        board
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

    #[inline(always)]
    pub fn turn(&self) -> Color {
        self.turn
    }

    #[inline(always)]
    pub fn role(&self, role: Role) -> u64 {
        self.roles[role as usize]
    }

    #[inline(always)]
    pub fn color(&self, color: Color) -> u64 {
        self.colors[color as usize]
    }

    #[inline(always)]
    pub fn us(&self) -> u64 {
        self.color(self.turn)
    }

    #[inline(always)]
    pub fn them(&self) -> u64 {
        self.color(self.turn.other())
    }

    #[inline(always)]
    pub fn occupied(&self) -> u64 {
        self.colors[0] | self.colors[1]
    }

    /// The square that a pawn has just passed over, as a set.
    #[inline(always)]
    pub fn passed(&self) -> u64 {
        self.passed
    }

    /// The role number of the piece on a square, or `NO_PIECE`.
    #[inline(always)]
    pub fn piece_at(&self, square: Square) -> u8 {
        self.squares[square.index()] & 7
    }

    /// All pieces, of both sides, of the kind that stands on a square.
    #[inline(always)]
    pub fn like(&self, square: Square) -> u64 {
        self.roles[usize::from(self.piece_at(square))]
    }

    /// The bishops and queens of both sides.
    #[inline(always)]
    pub fn diagonal_sliders(&self) -> u64 {
        self.role(Role::Bishop) | self.role(Role::Queen)
    }

    /// The rooks and queens of both sides.
    #[inline(always)]
    pub fn straight_sliders(&self) -> u64 {
        self.role(Role::Rook) | self.role(Role::Queen)
    }

    /// The pieces of `side` that attack a square, if `occupied` is what blocks lines.
    #[inline(always)]
    pub fn attackers(&self, square: Square, side: Color, occupied: u64) -> u64 {
        let geometry = attacks::geometry(side, square);
        let all = geometry.takers & self.role(Role::Pawn)
            | geometry.attacks[Role::Knight as usize] & self.role(Role::Knight)
            | geometry.attacks[Role::King as usize] & self.role(Role::King)
            | attacks::bishop(square, occupied) & self.diagonal_sliders()
            | attacks::rook(square, occupied) & self.straight_sliders();
        all & self.color(side)
    }

    /// `side` is the side to move. Hot loops know it, and pass it as a constant.
    #[inline(always)]
    pub fn sight(&self, side: Color, to: Square) -> Sight {
        let (geometry, occupied) = (attacks::geometry(side, to), self.occupied());
        let (diagonals, lines) = (attacks::bishop(to, occupied), attacks::rook(to, occupied));
        let leaps = geometry.attacks[Role::Knight as usize];
        let takes = to.bit() & (occupied | self.passed) != 0;
        let pawns = select_unpredictable(takes, geometry.takers, geometry.pushers & lines);
        let all = pawns & self.role(Role::Pawn)
            | leaps & self.role(Role::Knight)
            | geometry.attacks[Role::King as usize] & self.role(Role::King)
            | diagonals & self.diagonal_sliders()
            | lines & self.straight_sliders();
        Sight { reachers: all & self.color(side), seen: diagonals | lines | leaps }
    }

    /// The pieces of the side to move whose way of moving takes them to a square.
    /// Checks, pins and castling are left out of account.
    #[inline(always)]
    pub fn reachers(&self, to: Square) -> u64 {
        self.sight(self.turn, to).reachers
    }

    /// The word for a move between two squares. A pawn that promotes becomes a queen.
    #[inline(always)]
    pub fn usual_word(&self, from: Square, to: Square) -> Word {
        Word::from_bits(
            Word::new(from, to).bits() | (u16::from(self.is_promotion(from, to)) * 3) << 12,
        )
    }

    /// Whether a legal move of standard chess is a promotion or takes en passant.
    #[inline(always)]
    pub fn is_rare_pawn_move(&self, from: Square, to: Square) -> bool {
        let pawn = self.role(Role::Pawn) >> from.index();
        pawn & (BACK_RANKS | self.passed) >> to.index() & 1 != 0
    }

    /// Whether a king's move between these squares is castling.
    #[inline(always)]
    pub fn is_castling(&self, from: Square, to: Square) -> bool {
        (self.piece_at(from) == KING)
            & ((from.index().abs_diff(to.index()) == 16) | (self.us() & to.bit() != 0))
    }

    /// Whether a move between these squares is a promotion.
    #[inline(always)]
    pub fn is_promotion(&self, from: Square, to: Square) -> bool {
        (self.piece_at(from) == PAWN) & (to.bit() & BACK_RANKS != 0)
    }

    /// Whether a move between these squares takes en passant.
    #[inline(always)]
    pub fn is_en_passant(&self, from: Square, to: Square) -> bool {
        (self.piece_at(from) == PAWN) & (self.piece_at(to) == NO_PIECE) & (from.file() != to.file())
    }

    #[inline(always)]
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
        self.slide(self.turn, from, to)
    }

    /// Plays the `usual_word` of a piece that reaches a square. Knowing that saves most tests.
    #[inline(always)]
    pub fn play_reacher(&mut self, from: Square, to: Square) -> (Word, Step) {
        if self.explosive | (self.us() & to.bit() != 0) | self.is_rare_pawn_move(from, to) {
            let word = self.usual_word(from, to);
            return (word, self.play_rare(word));
        }
        (Word::new(from, to), self.slide(self.turn, from, to))
    }

    /// Moves a piece of `side`, takes what stood on its target, and gives the other side the move.
    #[inline(always)]
    pub fn slide(&mut self, side: Color, from: Square, to: Square) -> Step {
        let (mover, victim) = (self.piece_at(from), self.piece_at(to));
        let both = from.bit() | to.bit();
        self.roles[usize::from(victim)] &= !to.bit();
        self.roles[usize::from(mover)] ^= both;
        self.colors[side as usize] ^= both;
        self.colors[side.other() as usize] &= !to.bit();
        self.squares[from.index()] = NO_PIECE;
        self.squares[to.index()] = mover;
        // Only a pawn's double step has a square that is one rank from both of its ends.
        self.passed = select_unpredictable(mover == PAWN, both << 1 & both >> 1, 0);
        self.turn = side.other();
        Step { mover, victim }
    }

    #[inline(never)]
    fn play_rare(&mut self, word: Word) -> Step {
        let side = self.turn;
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
                let mut step = self.slide(side, from, to);
                if promotes {
                    self.put(to, side, promotion);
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
        self.turn = side.other();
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
        let promotes =
            matches!(word.action(), Action::Move { from, to, .. } if self.is_promotion(from, to));
        super::uci::write(word, promotes, out);
    }
}
