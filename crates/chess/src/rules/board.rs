//! Pieces on squares, and what a word does to them. Nothing here asks if a move is legal,
//! so one board follows every variant, and no word can make it panic.

use std::hint::select_unpredictable;

use super::attacks;
use crate::word::{Action, Bitboard, Color, Role, Square, Word};

/// Stands for an empty square where a role's number is expected.
pub const NO_PIECE: u8 = 6;
const PAWN: u8 = Role::Pawn as u8;
const KING: u8 = Role::King as u8;

/// A placement and the side to move.
#[derive(Clone, Copy, Debug)]
pub struct Board {
    /// By role number. The entry for `NO_PIECE` absorbs writes, which saves a branch. Its value
    /// means nothing.
    roles: [Bitboard; 8],
    colors: [Bitboard; 2],
    /// By square, a role number or `NO_PIECE`.
    squares: [u8; 64],
    /// The square that a pawn has just passed over, as a set.
    passed: Bitboard,
    turn: Color,
    /// Whether captures explode, as in Atomic.
    is_atomic: bool,
}

/// What a move did, in role numbers or `NO_PIECE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub mover: u8,
    pub victim: u8,
}

/// What can be seen from the target square of a move.
#[derive(Clone, Copy, Debug)]
pub struct TargetView {
    /// As `Board::reachers` gives them.
    pub reachers: Bitboard,
    /// The squares that a queen or a knight there would attack.
    pub visible: Bitboard,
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

    pub const fn empty(turn: Color, is_atomic: bool) -> Board {
        Board {
            roles: [Bitboard::EMPTY; 8],
            colors: [Bitboard::EMPTY; 2],
            squares: [NO_PIECE; 64],
            passed: Bitboard::EMPTY,
            turn,
            is_atomic,
        }
    }

    /// `us` are the pieces of the side to move, and `roles` are by role number.
    pub fn of_sets(turn: Color, us: Bitboard, roles: [Bitboard; 6], passed: Bitboard) -> Board {
        let mut board = Board { passed, ..Board::empty(turn, false) };
        for (role, set) in roles.into_iter().enumerate() {
            board.roles[role] = set;
            board.colors[turn as usize] |= set & us;
            board.colors[turn.other() as usize] |= set & !us;
            set.squares().for_each(|square| board.squares[square.index()] = role as u8);
        }
        board
    }

    /// The same board, on which captures explode or do not.
    pub fn with_explosions(self, is_atomic: bool) -> Board {
        Board { is_atomic, ..self }
    }

    pub const fn put(&mut self, square: Square, color: Color, role: Role) {
        self.remove(square);
        self.roles[role as usize].0 |= square.bit().0;
        self.colors[color as usize].0 |= square.bit().0;
        self.squares[square.index()] = role as u8;
    }

    const fn remove(&mut self, square: Square) {
        self.roles[(self.squares[square.index()] & 7) as usize].0 &= !square.bit().0;
        self.colors[0].0 &= !square.bit().0;
        self.colors[1].0 &= !square.bit().0;
        self.squares[square.index()] = NO_PIECE;
    }

    #[inline(always)]
    pub fn turn(&self) -> Color {
        self.turn
    }

    #[inline(always)]
    pub fn role(&self, role: Role) -> Bitboard {
        self.roles[role as usize]
    }

    #[inline(always)]
    pub fn color(&self, color: Color) -> Bitboard {
        self.colors[color as usize]
    }

    #[inline(always)]
    pub fn us(&self) -> Bitboard {
        self.color(self.turn)
    }

    #[inline(always)]
    pub fn them(&self) -> Bitboard {
        self.color(self.turn.other())
    }

    #[inline(always)]
    pub fn occupied(&self) -> Bitboard {
        self.colors[0] | self.colors[1]
    }

    /// The square that a pawn has just passed over, as a set.
    #[inline(always)]
    pub fn passed(&self) -> Bitboard {
        self.passed
    }

    /// The role number of the piece on a square, or `NO_PIECE`.
    #[inline(always)]
    pub fn piece_at(&self, square: Square) -> u8 {
        self.squares[square.index()] & 7
    }

    /// All pieces, of both sides, of the kind that stands on a square.
    #[inline(always)]
    pub fn like(&self, square: Square) -> Bitboard {
        self.roles[usize::from(self.piece_at(square))]
    }

    /// Whether it has every piece of another board on the same square.
    #[inline(always)]
    pub fn covers(&self, other: &Board) -> bool {
        (other.colors[0] & !self.colors[0] | other.colors[1] & !self.colors[1]).is_empty()
            && Role::ALL.iter().all(|&role| (other.role(role) & !self.role(role)).is_empty())
    }

    /// The placement with colours swapped and ranks reversed.
    pub fn mirrored(&self) -> Board {
        let mut board = Board::empty(self.turn.other(), self.is_atomic);
        for side in [Color::White, Color::Black] {
            for role in Role::ALL {
                for square in (self.role(role) & self.color(side)).squares() {
                    board.put(square.seen_by(Color::Black), side.other(), role);
                }
            }
        }
        board
    }

    /// The bishops and queens of both sides.
    #[inline(always)]
    pub fn diagonal_sliders(&self) -> Bitboard {
        self.role(Role::Bishop) | self.role(Role::Queen)
    }

    /// The rooks and queens of both sides.
    #[inline(always)]
    pub fn straight_sliders(&self) -> Bitboard {
        self.role(Role::Rook) | self.role(Role::Queen)
    }

    /// The king of `side`. If it has none, as in some variants, the answer is a1.
    #[inline(always)]
    pub fn king(&self, side: Color) -> Square {
        (self.role(Role::King) & self.color(side)).first()
    }

    /// The sliders of both sides that would attack a square on an empty board. Either `side` gives
    /// the same answer: it only picks the entry of `geometry` that is likely to be in the cache.
    #[inline(always)]
    pub fn sliders_aimed_at(&self, side: Color, square: Square) -> Bitboard {
        let lines = &attacks::geometry(side, square).attacks;
        lines[Role::Bishop as usize] & self.diagonal_sliders()
            | lines[Role::Rook as usize] & self.straight_sliders()
    }

    /// The pieces of `side` that attack a square, if `occupied` is what blocks lines.
    #[inline(always)]
    pub fn attackers(&self, square: Square, side: Color, occupied: Bitboard) -> Bitboard {
        let geometry = attacks::geometry(side, square);
        let all = geometry.pawn_captures_from & self.role(Role::Pawn)
            | geometry.attacks[Role::Knight as usize] & self.role(Role::Knight)
            | geometry.attacks[Role::King as usize] & self.role(Role::King)
            | attacks::bishop(square, occupied) & self.diagonal_sliders()
            | attacks::rook(square, occupied) & self.straight_sliders();
        all & self.color(side)
    }

    /// `side` is the side to move. Hot loops know it, and pass it as a constant.
    #[inline(always)]
    pub fn view(&self, side: Color, to: Square) -> TargetView {
        let geometry = attacks::geometry(side, to);
        let occupied = self.occupied();
        let (diagonals, lines) = (attacks::bishop(to, occupied), attacks::rook(to, occupied));
        let leaps = geometry.attacks[Role::Knight as usize];
        let captures = (occupied | self.passed).contains(to);
        let pawns = select_unpredictable(
            captures,
            geometry.pawn_captures_from,
            geometry.pawn_pushes_from & lines,
        );
        let all = pawns & self.role(Role::Pawn)
            | leaps & self.role(Role::Knight)
            | geometry.attacks[Role::King as usize] & self.role(Role::King)
            | diagonals & self.diagonal_sliders()
            | lines & self.straight_sliders();
        TargetView { reachers: all & self.color(side), visible: diagonals | lines | leaps }
    }

    /// The pieces of the side to move that have a pseudo-legal move to a square: checks, pins and
    /// castling are ignored, and the square may hold a piece of their own.
    #[inline(always)]
    pub fn reachers(&self, to: Square) -> Bitboard {
        self.view(self.turn, to).reachers
    }

    /// The word for a move between two squares. A pawn that promotes becomes a queen.
    #[inline(always)]
    pub fn usual_word(&self, from: Square, to: Square) -> Word {
        let promotion = u16::from(self.is_promotion(from, to)) * Word::QUEEN_PROMOTION;
        Word::from_bits(Word::new(from, to).bits() | promotion)
    }

    /// Whether a legal move of standard chess is a promotion or takes en passant.
    #[inline(always)]
    pub fn is_rare_pawn_move(&self, from: Square, to: Square) -> bool {
        let is_pawn = self.role(Role::Pawn).0 >> from.index();
        let is_rare_target = (Bitboard::BACK_RANKS | self.passed).0 >> to.index();
        is_pawn & is_rare_target & 1 != 0
    }

    /// Whether a move between these squares is castling: a king goes two files along, or onto a
    /// piece of its own as in Chess960.
    #[inline(always)]
    pub fn is_castling(&self, from: Square, to: Square) -> bool {
        (self.piece_at(from) == KING)
            & ((from.index().abs_diff(to.index()) == 16) | self.us().contains(to))
    }

    /// Whether a move between these squares is a promotion.
    #[inline(always)]
    pub fn is_promotion(&self, from: Square, to: Square) -> bool {
        (self.piece_at(from) == PAWN) & Bitboard::BACK_RANKS.contains(to)
    }

    /// Whether a move between these squares takes en passant.
    #[inline(always)]
    pub fn is_en_passant(&self, from: Square, to: Square) -> bool {
        (self.piece_at(from) == PAWN) & (self.piece_at(to) == NO_PIECE) & (from.file() != to.file())
    }

    /// The word that Chess960 has for a move. It differs in castling, where the king takes its rook.
    pub fn chess960_word(&self, word: Word) -> Word {
        let (from, to) = (word.from(), word.to());
        if !word.is_simple() || !self.is_castling(from, to) || self.us().contains(to) {
            return word;
        }
        Word::new(from, Square::at(if to > from { 7 } else { 0 }, from.rank()))
    }

    #[inline(always)]
    pub fn play(&mut self, word: Word) -> Step {
        let (from, to) = (word.from(), word.to());
        // One branch that is seldom taken costs less than several that are hard to predict.
        if !word.is_simple()
            | self.is_atomic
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
        if self.is_atomic | self.us().contains(to) | self.is_rare_pawn_move(from, to) {
            let word = self.usual_word(from, to);
            return (word, self.play_rare(word));
        }
        (Word::new(from, to), self.slide(self.turn, from, to))
    }

    /// Moves a piece of `side`, captures what stood on its target, and gives the other side the
    /// move.
    #[inline(always)]
    pub fn slide(&mut self, side: Color, from: Square, to: Square) -> Step {
        let mover = self.piece_at(from);
        let victim = self.piece_at(to);
        let both = from.bit() | to.bit();
        self.roles[usize::from(victim)] &= !to.bit();
        self.roles[usize::from(mover)] ^= both;
        self.colors[side as usize] ^= both;
        self.colors[side.other() as usize] &= !to.bit();
        self.squares[from.index()] = NO_PIECE;
        self.squares[to.index()] = mover;
        // Only a pawn's double step has a square that is one rank from both of its ends.
        self.passed = select_unpredictable(mover == PAWN, both << 1 & both >> 1, Bitboard::EMPTY);
        self.turn = side.other();
        Step { mover, victim }
    }

    #[inline(never)]
    fn play_rare(&mut self, word: Word) -> Step {
        let side = self.turn;
        self.passed = Bitboard::EMPTY;
        let step = match word.action() {
            Action::Null => Step { mover: NO_PIECE, victim: NO_PIECE },
            Action::Drop { role, to } => {
                self.put(to, self.turn, role);
                Step { mover: role as u8, victim: NO_PIECE }
            }
            Action::Move { from, to, .. } if self.is_castling(from, to) => self.castle(from, to),
            Action::Move { from, to, promotion } => {
                let promotes = self.is_promotion(from, to);
                let en_passant = self.is_en_passant(from, to);
                let mut step = self.slide(side, from, to);
                if promotes {
                    self.put(to, side, promotion);
                }
                if en_passant {
                    self.remove(Square::at(to.file(), from.rank()));
                    step.victim = PAWN;
                }
                if self.is_atomic && step.victim != NO_PIECE {
                    let blast = attacks::king(to) & !self.role(Role::Pawn) | to.bit();
                    blast.squares().for_each(|square| self.remove(square));
                }
                step
            }
        };
        self.turn = side.other();
        step
    }

    fn castle(&mut self, from: Square, to: Square) -> Step {
        let (corner, king_file, rook_file) = if to > from { (7, 6, 5) } else { (0, 2, 3) };
        let names_rook = self.us().contains(to);
        self.remove(from);
        self.remove(if names_rook { to } else { Square::at(corner, from.rank()) });
        self.put(Square::at(king_file, from.rank()), self.turn, Role::King);
        self.put(Square::at(rook_file, from.rank()), self.turn, Role::Rook);
        Step { mover: KING, victim: NO_PIECE }
    }

    /// Appends a move in UCI notation. Call it before the move is played.
    pub fn write_uci(&self, word: Word, out: &mut Vec<u8>) {
        super::uci::write(word, self.promotes(word), out);
    }

    #[inline]
    pub fn promotes(&self, word: Word) -> bool {
        matches!(word.action(), Action::Move { from, to, .. } if self.is_promotion(from, to))
    }
}
