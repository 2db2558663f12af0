//! One position of a game and the move that was played in it, as the values of a row.

use super::games::{GameRows, Requirement};
use p16_chess::game::Score;
use p16_chess::rules::{Board, Ending, FullPosition, Rules, San};
use p16_chess::word::{Action, Color, Outcome, Role, Square, Word};

/// What is known only once a move is played by the rules.
#[derive(Clone, Copy)]
pub struct NamedMove {
    pub san: San,
    pub is_check: bool,
    pub is_mate: bool,
}

impl NamedMove {
    fn new(before: &FullPosition, word: Word) -> Option<NamedMove> {
        let mut position = before.position().clone();
        let san = position.play(word)?;
        let is_check = position.is_check();
        Some(NamedMove {
            san,
            is_check,
            is_mate: is_check && position.has_ending(Ending::Checkmate),
        })
    }
}

/// Only the values whose requirements were asked for are valid.
pub struct PositionRow<'a> {
    pub game: &'a GameRows,
    pub ply: usize,
    pub turn: Color,
    pub position: &'a FullPosition,
    /// `None` in the last position, and so is all else about the move.
    pub word: Option<Word>,
    pub named: Option<NamedMove>,
}

impl GameRows {
    /// Visits the rows at some plies, which are in rising order.
    #[inline]
    pub fn for_each_row(
        &self,
        plies: &[u32],
        requirements: &[Requirement],
        mut visit: impl FnMut(&PositionRow<'_>),
    ) {
        let Some(mut position) = FullPosition::new(&self.start) else { return };
        let first_turn = position.board().turn();
        let needs_positions = requirements.contains(&Requirement::Positions);
        let needs_names = requirements.contains(&Requirement::Names);
        let mut played = 0;
        for ply in plies.iter().map(|&ply| ply as usize) {
            if needs_positions {
                self.words[played..ply].iter().for_each(|&word| position.play(word));
                played = ply;
            }
            let word = self.words.get(ply).copied();
            let named = word.filter(|_| needs_names).and_then(|it| NamedMove::new(&position, it));
            let turn = if ply % 2 == 0 { first_turn } else { first_turn.other() };
            visit(&PositionRow { game: self, ply, turn, position: &position, word, named });
        }
    }
}

impl PositionRow<'_> {
    pub fn board(&self) -> &Board {
        self.position.board()
    }

    /// The origin and the target, unless the move is a drop or a null move.
    fn squares(&self) -> Option<(Square, Square)> {
        match self.word?.action() {
            Action::Move { from, to, .. } => Some((from, to)),
            Action::Drop { .. } | Action::Null => None,
        }
    }

    /// A test of the move's squares, which a drop and a null move fail.
    pub fn is(&self, test: fn(&Board, Square, Square) -> bool) -> Option<bool> {
        self.word.map(|_| self.squares().is_some_and(|(from, to)| test(self.board(), from, to)))
    }

    pub fn piece(&self) -> Option<Role> {
        match self.word?.action() {
            Action::Move { from, .. } => Role::from_index(self.board().piece_at(from)),
            Action::Drop { role, .. } => Some(role),
            Action::Null => None,
        }
    }

    pub fn captured(&self) -> Option<Role> {
        let (from, to) = self.squares()?;
        let board = self.board();
        match board.them().contains(to) {
            true => Role::from_index(board.piece_at(to)),
            false => board.is_en_passant(from, to).then_some(Role::Pawn),
        }
    }

    pub fn promotion(&self) -> Option<Role> {
        let Action::Move { from, to, promotion } = self.word?.action() else { return None };
        self.board().is_promotion(from, to).then_some(promotion)
    }

    pub fn result(&self) -> Option<&'static str> {
        (self.game.outcome != Outcome::Unknown).then(|| self.game.outcome.as_str())
    }

    pub fn rating(&self, side: Color) -> Option<i32> {
        self.game.ratings[side as usize]?.try_into().ok()
    }

    /// In milliseconds.
    pub fn clock(&self) -> Option<u32> {
        self.game.times.before(self.ply)
    }

    /// The evaluation of the position.
    pub fn eval(&self) -> Option<Score> {
        self.game.score(self.ply)
    }

    pub fn eval_after(&self) -> Option<Score> {
        self.game.score(self.ply + 1)
    }

    pub fn depth(&self) -> Option<i32> {
        (*self.game.depths.get(self.ply)?)?.try_into().ok()
    }

    pub fn mark(&self) -> Option<&'static str> {
        Some(self.game.marks.get(self.ply)?.glyph()).filter(|glyph| !glyph.is_empty())
    }
}
