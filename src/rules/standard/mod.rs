//! The rules of standard chess, tuned to check and name one move without listing the others.
//! Tests hold it equal to shakmaty, which is the authority.

mod naming;

use super::attacks;
use super::position::only;
use super::{Board, MoveFault, Pattern, Rules, San, Step};
use crate::word::{Color, Role, Square, Word};

/// A position of standard chess.
#[derive(Clone, Copy, Debug)]
pub struct Standard {
    board: Board,
    /// The squares that no move has yet left or entered. Castling rights follow from them.
    untouched: u64,
    /// False only if the side to move is known not to be in check.
    may_be_in_check: bool,
}

impl Standard {
    pub const START: Standard =
        Standard { board: Board::START, untouched: !0, may_be_in_check: false };

    /// A position in which nobody may castle.
    pub fn without_castling(board: Board) -> Standard {
        Standard { board, untouched: 0, may_be_in_check: true }
    }

    #[inline]
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The king of the side to move.
    #[inline]
    pub fn king(&self) -> Square {
        Square::first(self.board.role(Role::King) & self.board.us())
    }

    /// The pieces that give check.
    #[inline(never)]
    pub fn checkers(&self) -> u64 {
        self.board.attackers(self.king(), self.turn().other(), self.board.occupied())
    }

    /// Whether a move that a piece can reach leaves its own king out of check.
    #[inline]
    pub fn is_safe(&self, from: Square, to: Square) -> bool {
        let board = &self.board;
        let passer =
            u64::from(board.is_en_passant(from, to)) << Square::at(to.file(), from.rank()).index();
        let occupied = board.occupied() & !from.bit() & !passer | to.bit();
        let king = if from == self.king() { to } else { self.king() };
        board.attackers(king, self.turn().other(), occupied) & !(to.bit() | passer) == 0
    }

    /// The same. Most moves cannot bear on their own king, and that is quicker to see.
    #[inline(always)]
    fn is_legal(&self, from: Square, to: Square) -> bool {
        let is_risky = self.may_be_in_check
            | (self.board.role(Role::King) & from.bit() != 0)
            | (self.board.passed() == to.bit())
            | self.may_uncover(self.turn(), from);
        !is_risky || self.is_safe(from, to)
    }

    /// Those of the pieces in `among` that can legally move to a square, castling apart.
    #[inline]
    pub fn origins(&self, among: u64, to: Square) -> u64 {
        if among == 0 || self.board.us() & to.bit() != 0 {
            return 0;
        }
        Square::each(self.board.reachers(to) & among)
            .filter(|&from| self.is_legal(from, to))
            .fold(0, |set, from| set | from.bit())
    }

    /// Whether `side` has kept the right to castle.
    #[inline]
    pub fn may_castle(&self, side: Color, long: bool) -> bool {
        let home = |file| Square::at(file, 0).seen_by(side).bit();
        (home(4) | home(if long { 0 } else { 7 })) & !self.untouched == 0
    }

    /// Castling, if it is legal now.
    pub fn castling(&self, long: bool) -> Option<Word> {
        let home = |file| Square::at(file, 0).seen_by(self.turn());
        let (rook, path) = if long { (home(0), [4, 3, 2]) } else { (home(7), [4, 5, 6]) };
        let occupied = self.board.occupied();
        let safe = |file| self.board.attackers(home(file), self.turn().other(), occupied) == 0;
        let legal = self.may_castle(self.turn(), long)
            && attacks::between(home(4), rook) & occupied == 0
            && path.into_iter().all(safe);
        legal.then(|| Word::castling(self.turn(), long))
    }

    /// Plays a move without naming it.
    #[inline]
    pub fn advance(&mut self, word: Word) -> Step {
        // The fields of a null move name squares too, but it touches none.
        let touched = if word == Word::NULL { 0 } else { word.from().bit() | word.to().bit() };
        self.untouched &= !touched;
        self.may_be_in_check = true;
        self.board.play(word)
    }

    /// Whether the side to move is in check and has no way out.
    #[inline]
    pub fn is_mated(&self) -> bool {
        self.may_be_in_check && self.has_no_cure()
    }

    fn has_no_cure(&self) -> bool {
        let (king, checkers) = (self.king(), self.checkers());
        if checkers == 0
            || Square::each(attacks::king(king) & !self.board.us()).any(|to| self.is_safe(king, to))
        {
            return false;
        }
        let cures =
            checkers | attacks::between(king, Square::first(checkers)) | self.board.passed();
        Square::each(cures).all(|to| self.origins(!king.bit(), to) == 0)
    }

    /// Whether a piece that leaves `from` may open a line to the king of `side`. It seldom does.
    #[inline(always)]
    fn may_uncover(&self, side: Color, from: Square) -> bool {
        let (board, king) =
            (&self.board, Square::first(self.board.role(Role::King) & self.board.color(side)));
        let lines = &attacks::geometry(side, king).attacks;
        let snipers = lines[Role::Bishop as usize] & board.diagonal_sliders()
            | lines[Role::Rook as usize] & board.straight_sliders();
        snipers & board.color(side.other()) & attacks::behind(king, from) != 0
    }

    /// Castling written as the king's move, to its new square or onto its rook.
    fn castling_by_squares(&self, from: u64, to: Square) -> Option<Word> {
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
    fn find(&self, pattern: Pattern) -> Result<Word, MoveFault> {
        let word = match pattern {
            Pattern::Move { role, from, to, promotion } => {
                let origins =
                    self.origins(from & role.map_or(!0, |role| self.board.role(role)), to);
                if origins == 0 && matches!((role, promotion), (None | Some(Role::King), None)) {
                    return self.castling_by_squares(from, to).ok_or(MoveFault::Illegal);
                }
                let word = only(Square::each(origins).map(|from| Word::new(from, to)))?;
                match (self.board.is_promotion(word.from(), to), promotion) {
                    (false, None) => Some(word),
                    (true, Some(role)) if role != Role::King && role != Role::Pawn => {
                        Some(Word::promotion(word.from(), to, role))
                    }
                    _ => None,
                }
            }
            Pattern::Castle { long } => self.castling(long),
            Pattern::Null => (self.checkers() == 0).then_some(Word::NULL),
            Pattern::Drop { .. } => None,
        };
        word.ok_or(MoveFault::Illegal)
    }

    #[inline]
    fn play(&mut self, word: Word) -> Option<San> {
        let mut san = self.play_named(word);
        self.sign_last(Some(&mut san));
        Some(san)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::random::Random;
    use crate::rules::{RankKey, Start, VariantRules};

    #[test]
    fn moves_and_their_names_equal_shakmatys() {
        let (mut random, mut taken) = (Random::new(1), 0);
        for _ in 0..150 {
            let (mut tuned, mut plain) =
                (Standard::START, VariantRules::new(&Start::default()).unwrap());
            for _ in 0..200 {
                let legal = plain.legal_words();
                let mut found: Vec<Word> =
                    [false, true].iter().filter_map(|&long| tuned.castling(long)).collect();
                for to in Square::each(!0) {
                    for from in Square::each(tuned.origins(!0, to)) {
                        let roles = if tuned.board.is_promotion(from, to) { 1..5 } else { 1..2 };
                        found.extend(
                            Role::ALL[roles].iter().map(|&role| Word::promotion(from, to, role)),
                        );
                    }
                }
                found.sort();
                assert_eq!(found, legal);
                for &word in &legal {
                    let san = plain.clone().play(word).unwrap();
                    assert_eq!({ tuned }.play(word), Some(san));
                    let print = RankKey::play(&mut { tuned.board }, word);
                    if let Some(played) = { tuned }.play_written(san) {
                        assert_eq!(played, (word, san, print));
                        taken += 1;
                    }
                }
                let Some(&word) = random.pick(&legal) else { break };
                tuned.play(word);
                plain.play(word);
            }
        }
        assert!(taken > 100_000);
    }

    #[test]
    fn a_null_move_costs_no_castling_right() {
        let mut position = Standard::START;
        position.play(Word::NULL);
        assert!(position.may_castle(Color::White, true));
        assert_eq!(position.turn(), Color::Black);
    }
}
