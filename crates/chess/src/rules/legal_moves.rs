//! All legal moves of a position, as a set of targets for each piece.
//! In standard chess they follow from the `AttackMap`, with no test of single moves.

use super::{AttackMap, Standard, attacks, for_each_pin};
use crate::word::{Action, Bitboard, Role, Square, Word};

/// A promotion is one target here, and stands for four moves.
pub struct LegalMoves {
    /// The pieces that have a move.
    pub movers: Bitboard,
    /// By square. Only the entries of `movers` are valid.
    pub targets: [Bitboard; 64],
    /// Drops, and promotions to a king.
    pub others: Vec<Word>,
}

/// The squares of rank 1 from one file to another.
const fn on_first_rank(first_file: u8, last_file: u8) -> Bitboard {
    let files = (!0 << (8 * first_file)) & (!0 >> (8 * (7 - last_file)));
    Bitboard(Bitboard::rank(0).0 & files)
}

/// For White: whether it is long, the squares that must be empty, and those that must not be
/// attacked.
const CASTLINGS: [(bool, Bitboard, Bitboard); 2] = [
    (false, on_first_rank(5, 6), on_first_rank(4, 6)),
    (true, on_first_rank(1, 3), on_first_rank(2, 4)),
];

impl LegalMoves {
    pub const EMPTY: LegalMoves =
        LegalMoves { movers: Bitboard::EMPTY, targets: [Bitboard::EMPTY; 64], others: Vec::new() };

    /// Recomputes the moves in place, for standard chess. `map` must be that of the position.
    #[inline(always)]
    pub fn update(&mut self, position: &Standard, map: &AttackMap) {
        let board = position.board();
        let king = position.king();
        let side = board.turn();
        let (us, them) = (board.us(), board.them());
        let empty = !board.occupied();
        let checkers = if map.is_check { position.checkers() } else { Bitboard::EMPTY };
        let allowed = match checkers.count() {
            0 => !us,
            1 => checkers | attacks::between(king, checkers.first()),
            _ => Bitboard::EMPTY,
        };
        let pawns = board.role(Role::Pawn) & us;
        for from in (us & !pawns).squares() {
            self.targets[from.index()] = map.from_square[from.index()] & allowed;
        }
        let third_rank = Bitboard::rank(2 + 3 * side as u8);
        for from in pawns.squares() {
            let single_step = attacks::forward(side, from.bit()) & empty;
            let double_step = attacks::forward(side, single_step & third_rank) & empty;
            let captures = map.from_square[from.index()] & them;
            self.targets[from.index()] = (single_step | double_step | captures) & allowed;
        }
        for_each_pin(board, king, them, |slider, between| {
            self.targets[(between & !empty).first().index()] &= between | slider.bit();
        });
        for from in (attacks::pawns(side.other(), board.passed()) & pawns).squares() {
            let to = board.passed().first();
            if board.is_safe(from, to) {
                self.targets[from.index()] |= to.bit();
            }
        }
        let mut king_targets = map.from_square[king.index()] & !us & !map.theirs.all;
        for (long, must_be_empty, must_be_safe) in CASTLINGS {
            let rank = 7 * side as u32;
            let obstacles = must_be_empty << rank & !empty | must_be_safe << rank & map.theirs.all;
            if position.may_castle(side, long) & obstacles.is_empty() {
                king_targets |= Word::castling(side, long).to().bit();
            }
        }
        self.targets[king.index()] = king_targets;
        self.movers = Bitboard::EMPTY;
        for (from, targets) in self.targets.iter().enumerate() {
            self.movers |= Bitboard(u64::from(targets.any()) << from) & us;
        }
        self.others.clear();
    }

    /// The legal moves of standard chess as words, in their order. It is for tools, and is not
    /// fast.
    pub fn words(position: &Standard) -> Vec<Word> {
        let mut map = AttackMap::EMPTY;
        map.update(position.board());
        let mut legal = LegalMoves::EMPTY;
        legal.update(position, &map);
        let mut words = Vec::new();
        for from in legal.movers.squares() {
            for to in legal.targets_of(from).squares() {
                if position.board().is_promotion(from, to) {
                    let roles = [Role::Knight, Role::Bishop, Role::Rook, Role::Queen];
                    words.extend(roles.map(|role| Word::promotion(from, to, role)));
                } else {
                    words.push(Word::new(from, to));
                }
            }
        }
        words.sort();
        words
    }

    /// Takes the moves from a list, for any variant.
    pub fn set(&mut self, words: &[Word]) {
        self.movers = Bitboard::EMPTY;
        self.targets = [Bitboard::EMPTY; 64];
        self.others.clear();
        for &word in words {
            match word.action() {
                Action::Move { from, to, promotion } if promotion != Role::King => {
                    self.movers |= from.bit();
                    self.targets[from.index()] |= to.bit();
                }
                _ => self.others.push(word),
            }
        }
    }

    /// The targets of the piece on one of the `movers`.
    #[inline(always)]
    pub fn targets_of(&self, from: Square) -> Bitboard {
        self.targets[from.index()]
    }
}
