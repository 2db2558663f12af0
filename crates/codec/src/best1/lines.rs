//! Codes the lines of moves in a game's notes under the model of play.

use super::coder::{Coder, RangeDecoder, RangeEncoder};
use super::moves::MoveModel;
use super::moves::history::{GameHistory, PastMove};
use super::moves::replay::Replay;
use super::tables;
use crate::notes::{Cursor, LineCoder};
use p16_chess::game::ParsedGame;
use p16_chess::rules::{Board, NO_PIECE, Standard, Variant};
use p16_chess::word::{Color, Outcome, Role, Word};

/// The chances, in 65,536, that a line has moves that the model lacks, and that a move is then one.
const LINE_HAS_RARE_CHANCE: u16 = 512;
const MOVE_IS_RARE_CHANCE: u16 = 4096;
/// The model is told that the game goes on for this long, whatever the length of the line.
const PLIES_LEFT: usize = 60;

struct LineModel<C> {
    coder: C,
    model: MoveModel,
    outcome: Outcome,
}

/// The model takes only chess. Lines of other variants are stored as at level `fast`.
fn model<C>(game: &ParsedGame, coder: C) -> Option<Box<LineModel<C>>> {
    matches!(game.start.variant, Variant::Standard | Variant::Chess960)
        .then(|| Box::new(LineModel { coder, model: tables::moves(), outcome: game.outcome }))
}

pub fn encoder(game: &ParsedGame) -> Option<Box<dyn LineCoder>> {
    Some(model(game, RangeEncoder::default())?)
}

pub fn decoder<'a>(game: &ParsedGame, bytes: &'a [u8]) -> Option<Box<dyn LineCoder + 'a>> {
    Some(model(game, RangeDecoder::new(bytes))?)
}

fn is_chess(board: &Board) -> bool {
    let is_army = |side| {
        board.color(side).count() <= 16 && (board.color(side) & board.role(Role::King)).count() == 1
    };
    is_army(Color::White) && is_army(Color::Black)
}

/// Whether a move is not among the model's choices. Those lack castling unless the start was usual.
fn is_rare(cursor: &Cursor, word: Word) -> bool {
    word == Word::NULL
        || !is_chess(cursor.board())
        || cursor.standard().is_none() && cursor.board().is_castling(word.from(), word.to())
}

impl<C: Coder> LineModel<C> {
    fn code_line(&mut self, mut cursor: Cursor, words: &mut [Word], known: usize) -> Option<()> {
        if known == words.len() {
            return Some(());
        }
        let mut has_rare = false;
        if !C::DECODES {
            let mut ahead = cursor;
            for (at, &word) in words.iter().enumerate() {
                has_rare |= at >= known && is_rare(&ahead, word);
                ahead.advance(word)?;
            }
        }
        let has_rare = self.coder.bit(LINE_HAS_RARE_CHANCE, has_rare);
        let mut history = GameHistory::new(0, self.outcome);
        // A cursor knows whether the last move captured, but not what.
        let victim = if cursor.last_key & 64 == 0 { NO_PIECE } else { Role::Pawn as u8 };
        history.recent[0] =
            PastMove { word: cursor.last, mover: (cursor.last_key >> 7) as u8, victim };
        for (at, word) in words.iter_mut().enumerate() {
            let mut board = *cursor.board();
            if at >= known
                && has_rare
                && self.coder.bit(MOVE_IS_RARE_CHANCE, is_rare(&cursor, *word))
            {
                *word = Word::from_bits(self.coder.raw(14, word.bits().into()) as u16);
            } else if at >= known {
                history.ply = cursor.ply.min(1000) as usize;
                history.plies = history.ply + PLIES_LEFT;
                let position =
                    cursor.standard().unwrap_or_else(|| Standard::without_castling(board));
                let replay = is_chess(&board).then(|| Replay::at(position, history))?;
                self.model.code_one(&mut self.coder, &replay, word)?;
            }
            let (step, [last, before, _]) = (board.play(*word), history.recent);
            history.recent =
                [PastMove { word: *word, mover: step.mover, victim: step.victim }, last, before];
            cursor.advance(*word)?;
        }
        Some(())
    }
}

impl LineCoder for LineModel<RangeEncoder> {
    fn code(&mut self, start: Cursor, words: &mut [Word], known: usize) -> Option<()> {
        self.code_line(start, words, known)
    }

    fn finish(self: Box<Self>) -> Vec<u8> {
        self.coder.finish()
    }
}

impl LineCoder for LineModel<RangeDecoder<'_>> {
    fn code(&mut self, start: Cursor, words: &mut [Word], known: usize) -> Option<()> {
        self.code_line(start, words, known)
    }

    fn finish(self: Box<Self>) -> Vec<u8> {
        Vec::new()
    }
}
