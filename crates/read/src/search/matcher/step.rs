//! One step of a query: what must hold of a position and of the move that is played in it.

use crate::search::material::{Imbalance, Material};
use p16_chess::rules::{Board, Ending, NO_PIECE, Pattern};
use p16_chess::word::{Action, Bitboard, Color, Outcome, Role, Square, Word};

/// All rules must hold. A list is met by any of its items, and an empty one is no rule.
#[derive(Debug, Default)]
pub struct QueryStep {
    /// Whether it must hold at the very next ply after the step before it.
    pub is_consecutive: bool,
    pub outcomes: Vec<Outcome>,
    /// The endings that the game's last position may have. The step must then be at that position.
    pub endings: Vec<Ending>,
    pub turn: Option<Color>,
    /// At least these pieces on these squares.
    pub placements: Vec<Board>,
    pub materials: Vec<Material>,
    pub imbalances: Vec<Imbalance>,
    /// Whether a move must be played, whatever it is.
    pub needs_move: bool,
    pub moves: Vec<MoveRule>,
    pub movers: Vec<Role>,
    /// `None` is a move that captures nothing.
    pub victims: Vec<Option<Role>>,
}

impl QueryStep {
    /// Whether it can hold in the last position, where no move is played.
    pub fn allows_no_move(&self) -> bool {
        !self.needs_move
            && self.moves.is_empty()
            && self.movers.is_empty()
            && self.victims.is_empty()
    }

    /// Whether it may hold where a side makes such a move. `mover` and `victim` are role numbers.
    pub fn allows_move(&self, side: Color, mover: u8, victim: u8) -> bool {
        self.endings.is_empty()
            && self.turn.is_none_or(|turn| turn == side)
            && (self.movers.is_empty() || self.movers.iter().any(|&role| role as u8 == mover))
            && (self.victims.is_empty() || self.victims.contains(&Role::from_index(victim)))
    }
}

/// A move as a text describes it, with no position to read it in.
#[derive(Debug)]
pub struct MoveRule {
    pub side: Color,
    pub pattern: Pattern,
    pub must_capture: bool,
}

/// A move that was just played.
pub struct PlayedMove<'a> {
    pub word: Word,
    /// Role numbers, or `NO_PIECE`.
    pub mover: u8,
    pub victim: u8,
    pub after: &'a Board,
}

impl PlayedMove<'_> {
    #[inline(always)]
    pub fn side(&self) -> Color {
        self.after.turn().other()
    }

    /// Castling is a king's move over two files or more, or in Chess960 one onto its rook, which
    /// never leaves both squares as a plain step would.
    #[inline(always)]
    pub fn is_castling(&self) -> bool {
        let (from, to) = (self.word.from(), self.word.to());
        let is_plain_step = (from.file().abs_diff(to.file()) < 2)
            & (self.after.piece_at(from) == NO_PIECE)
            & (self.after.piece_at(to) == Role::King as u8);
        (self.mover == Role::King as u8) & !is_plain_step
    }

    #[inline(always)]
    pub fn is_promotion(&self) -> bool {
        (self.mover == Role::Pawn as u8) & Bitboard::BACK_RANKS.contains(self.word.to())
    }
}

impl MoveRule {
    /// Whether a move of this role number to this square could fit.
    pub fn may_fit(&self, mover: u8, target: Square) -> bool {
        let is_castling = mover == Role::King as u8 && target.seen_by(self.side).rank() == 0;
        match self.pattern {
            Pattern::Move { role: Some(role), to, .. } | Pattern::Drop { role, to } => {
                role as u8 == mover && to == target
            }
            Pattern::Move { role: None, to, .. } => to == target || is_castling,
            Pattern::Castle { .. } => is_castling,
            Pattern::Null => mover == NO_PIECE,
        }
    }

    /// What the text gives must hold, and what it leaves out is free.
    pub fn fits(&self, played: &PlayedMove<'_>) -> bool {
        if played.side() != self.side || self.must_capture && played.victim == NO_PIECE {
            return false;
        }
        match (self.pattern, played.word.action()) {
            (Pattern::Null, Action::Null) => true,
            (Pattern::Drop { role, to }, drop) => drop == Action::Drop { role, to },
            (pattern, Action::Move { from, to, .. }) if played.is_castling() => match pattern {
                Pattern::Castle { long } => long == (to < from),
                // In UCI it is the king's move onto its rook, or to its new square.
                Pattern::Move { role: None, from: origins, to: target, .. } => {
                    let arrival = Square::at(if to < from { 2 } else { 6 }, from.rank());
                    origins.contains(from)
                        && (target == to
                            || target == arrival && from.file().abs_diff(target.file()) > 1)
                }
                _ => false,
            },
            (
                Pattern::Move { role, from: origins, to: target, promotion: wanted },
                Action::Move { from, to, promotion },
            ) => {
                origins.contains(from)
                    && to == target
                    && role.is_none_or(|role| role as u8 == played.mover)
                    && wanted.is_none_or(|wanted| played.is_promotion() && wanted == promotion)
            }
            _ => false,
        }
    }
}
