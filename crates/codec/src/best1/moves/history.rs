//! What the model knows of a game besides its position: the last moves, and how it will end.

use p16_chess::rules::NO_PIECE;
use p16_chess::word::{Color, Outcome, Word};

/// A move that was played, in role numbers or `NO_PIECE`.
#[derive(Clone, Copy)]
pub struct PastMove {
    pub word: Word,
    pub mover: u8,
    pub victim: u8,
}

/// A game so far. Its length and result are known, since they are stored before its moves.
#[derive(Clone, Copy)]
pub struct GameHistory {
    /// The latest first.
    pub recent: [PastMove; 3],
    pub ply: usize,
    pub plies: usize,
    pub outcome: Outcome,
}

impl GameHistory {
    pub fn new(plies: usize, outcome: Outcome) -> GameHistory {
        GameHistory {
            recent: [PastMove { word: Word::NULL, mover: NO_PIECE, victim: NO_PIECE }; 3],
            ply: 0,
            plies,
            outcome,
        }
    }
}

/// The result for one side: 0 unknown, 1 lost, 2 won, 3 drawn.
#[inline(always)]
pub fn result_for(outcome: Outcome, side: Color) -> usize {
    [[0, 1, 2, 3], [0, 2, 1, 3]][side as usize][outcome as usize]
}
