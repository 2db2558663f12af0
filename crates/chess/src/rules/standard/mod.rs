//! The rules of standard chess, tuned to check and name one move without listing the others.
//! `QuickRules` does the same for games from any other position.

mod naming;

use super::position::only;
use super::{Board, MoveError, Pattern, Rules, San, Step, attacks};
use crate::word::{Bitboard, Color, Role, Square, Word};

/// A position of standard chess.
#[derive(Clone, Copy, Debug)]
pub struct Standard {
    board: Board,
    /// The squares that no move has yet left or entered. Castling rights follow from them.
    untouched: Bitboard,
    /// False only if the side to move is known not to be in check.
    may_be_in_check: bool,
}

impl Standard {
    pub const START: Standard =
        Standard { board: Board::START, untouched: Bitboard::FULL, may_be_in_check: false };

    /// A position in which the kings and rooks on the `untouched` squares may castle.
    pub fn new(board: Board, untouched: Bitboard) -> Standard {
        Standard { board, untouched, may_be_in_check: true }
    }

    /// A position in which nobody may castle.
    pub fn without_castling(board: Board) -> Standard {
        Standard::new(board, Bitboard::EMPTY)
    }

    #[inline]
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The king of the side to move.
    #[inline]
    pub fn king(&self) -> Square {
        self.board.king(self.turn())
    }

    /// The pieces that give check.
    #[inline(never)]
    pub fn checkers(&self) -> Bitboard {
        self.board.attackers(self.king(), self.turn().other(), self.board.occupied())
    }

    /// Whether a move that a piece can reach is legal.
    #[inline(always)]
    fn is_legal(&self, from: Square, to: Square) -> bool {
        !(self.may_be_in_check | self.board.may_expose_king(from, to))
            || self.board.is_safe(from, to)
    }

    /// The pieces in `among` that can legally move to a square, castling apart.
    #[inline]
    pub fn origins(&self, among: Bitboard, to: Square) -> Bitboard {
        if among.is_empty() || self.board.us().contains(to) {
            return Bitboard::EMPTY;
        }
        (self.board.reachers(to) & among)
            .squares()
            .filter(|&from| self.is_legal(from, to))
            .fold(Bitboard::EMPTY, |set, from| set | from.bit())
    }

    /// Whether `side` has kept the right to castle.
    #[inline]
    pub fn may_castle(&self, side: Color, long: bool) -> bool {
        let home = |file| Square::at(file, 0).seen_by(side).bit();
        let king_and_rook = home(4) | home(if long { 0 } else { 7 });
        !king_and_rook.intersects(!self.untouched)
    }

    /// Castling, if it is legal now.
    pub fn castling(&self, long: bool) -> Option<Word> {
        let home = |file| Square::at(file, 0).seen_by(self.turn());
        let (rook, path) = if long { (home(0), [4, 3, 2]) } else { (home(7), [4, 5, 6]) };
        let occupied = self.board.occupied();
        let safe =
            |file| self.board.attackers(home(file), self.turn().other(), occupied).is_empty();
        let legal = self.may_castle(self.turn(), long)
            && !attacks::between(home(4), rook).intersects(occupied)
            && path.into_iter().all(safe);
        legal.then(|| Word::castling(self.turn(), long))
    }

    /// Plays a move without naming it.
    #[inline]
    pub fn advance(&mut self, word: Word) -> Step {
        // The fields of a null move name squares too, but it touches none.
        let touched =
            if word == Word::NULL { Bitboard::EMPTY } else { word.from().bit() | word.to().bit() };
        self.untouched &= !touched;
        self.may_be_in_check = true;
        self.board.play(word)
    }

    /// Whether the side to move is in check and has no way out.
    #[inline]
    pub fn is_mated(&self) -> bool {
        self.may_be_in_check && self.is_check_without_evasion()
    }

    fn is_check_without_evasion(&self) -> bool {
        let king = self.king();
        let checkers = self.checkers();
        if checkers.is_empty()
            || (attacks::king(king) & !self.board.us())
                .squares()
                .any(|to| self.board.is_safe(king, to))
        {
            return false;
        }
        let evasion_targets =
            checkers | attacks::between(king, checkers.first()) | self.board.passed();
        evasion_targets.squares().all(|to| self.origins(!king.bit(), to).is_empty())
    }

    /// Castling written as the king's move, to its new square or onto its rook.
    fn castling_by_squares(&self, from: Bitboard, to: Square) -> Option<Word> {
        let king = self.king();
        let fits =
            from == king.bit() && to.rank() == king.rank() && matches!(to.file(), 0 | 2 | 6 | 7);
        fits.then(|| self.castling(to < king)).flatten()
    }
}

impl Rules for Standard {
    #[inline]
    fn turn(&self) -> Color {
        self.board.turn()
    }

    #[inline]
    fn find(&self, pattern: Pattern) -> Result<Word, MoveError> {
        let word = match pattern {
            Pattern::Move { role, from, to, promotion } => {
                let origins = self
                    .origins(from & role.map_or(Bitboard::FULL, |role| self.board.role(role)), to);
                if origins.is_empty()
                    && matches!((role, promotion), (None | Some(Role::King), None))
                {
                    return self.castling_by_squares(from, to).ok_or(MoveError::Illegal);
                }
                let word = only(origins.squares().map(|from| Word::new(from, to)))?;
                match (self.board.is_promotion(word.from(), to), promotion) {
                    (false, None) => Some(word),
                    (true, Some(role)) if role != Role::King && role != Role::Pawn => {
                        Some(Word::promotion(word.from(), to, role))
                    }
                    _ => None,
                }
            }
            Pattern::Castle { long } => self.castling(long),
            Pattern::Null => self.checkers().is_empty().then_some(Word::NULL),
            Pattern::Drop { .. } => None,
        };
        word.ok_or(MoveError::Illegal)
    }

    #[inline]
    fn play(&mut self, word: Word) -> Option<San> {
        let mut san = self.play_named(word);
        self.mark_if_mate(Some(&mut san));
        Some(san)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_null_move_costs_no_castling_right() {
        let mut position = Standard::START;
        position.play(Word::NULL);
        assert!(position.may_castle(Color::White, true));
        assert_eq!(position.turn(), Color::Black);
    }
}
