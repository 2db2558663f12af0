//! Plays through a game of any variant, and extracts the features of each of its positions.

use super::extract::FeatureExtractor;
use super::history::{GameHistory, PastMove};
use super::move_features::PositionView;
use super::threats::Threats;
use crate::best1::net::FeatureSink;
use p16_chess::rules::{AnyPosition, AttackMap, Board, LegalMoves, Rules, Standard, Start};
use p16_chess::word::{Outcome, Word};

pub struct Replay {
    position: AnyPosition,
    /// Used only beside `AnyPosition::Variant`, which has no `Board` of its own.
    board: Board,
    pub history: GameHistory,
}

/// Buffers that are reused from one position to the next.
pub struct Scratch {
    map: AttackMap,
    legal: LegalMoves,
    extractor: FeatureExtractor,
}

impl Default for Scratch {
    fn default() -> Scratch {
        Scratch {
            map: AttackMap::EMPTY,
            legal: LegalMoves::EMPTY,
            extractor: FeatureExtractor::default(),
        }
    }
}

impl Scratch {
    /// The move of each choice in the last position.
    pub fn words(&self) -> &[Word] {
        &self.extractor.words
    }

    pub fn is_check(&self) -> bool {
        self.map.is_check
    }
}

impl Replay {
    /// `None` if the start is not valid.
    pub fn new(start: &Start, plies: usize, outcome: Outcome) -> Option<Replay> {
        Some(Replay {
            position: start.position()?,
            board: start.board(),
            history: GameHistory::new(plies, outcome),
        })
    }

    /// A replay that has come to a position of standard chess.
    pub fn at(position: Standard, history: GameHistory) -> Replay {
        Replay { board: *position.board(), position: AnyPosition::Standard(position), history }
    }

    #[inline(always)]
    pub fn board(&self) -> &Board {
        match &self.position {
            AnyPosition::Standard(position) => position.board(),
            AnyPosition::Variant(_) => &self.board,
        }
    }

    #[inline(always)]
    pub fn extract(&self, scratch: &mut Scratch, sink: &mut impl FeatureSink) {
        let board = self.board();
        let Scratch { map, legal, extractor } = scratch;
        map.update(board);
        match &self.position {
            AnyPosition::Standard(position) => legal.update(position, map),
            AnyPosition::Variant(rules) => legal.set(&rules.legal_words()),
        }
        let threats = &Threats::new(board, map);
        extractor.extract(
            PositionView { board, map, threats, history: &self.history },
            legal,
            sink,
        );
    }

    /// `None` if the move is not legal.
    #[inline(always)]
    pub fn play(&mut self, word: Word) -> Option<()> {
        let step = match &mut self.position {
            AnyPosition::Standard(position) => position.advance(word),
            AnyPosition::Variant(rules) => rules.play(word).map(|_| self.board.play(word))?,
        };
        let [last, before, _] = self.history.recent;
        self.history.recent =
            [PastMove { word, mover: step.mover, victim: step.victim }, last, before];
        self.history.ply += 1;
        Some(())
    }
}
