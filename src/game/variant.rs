//! shakmaty's rules behind `Rules`: every variant, and standard chess from any position.

use shakmaty::fen::Fen;
use shakmaty::san::SanPlus;
use shakmaty::variant::{self, VariantPosition};
use shakmaty::{CastlingMode, CastlingSide, Move, Position, PositionError};

use super::rules::only;
use super::{Board, MoveFault, Pattern, Rules, San, Start, Variant};
use crate::word::{Action, Color, Role, Square, Word};

/// A position of any variant.
#[derive(Clone, Debug)]
pub struct VariantRules {
    position: VariantPosition,
}

fn our_square(square: shakmaty::Square) -> Square {
    Square::at(square.file() as u8, square.rank() as u8)
}

fn their_square(square: Square) -> shakmaty::Square {
    shakmaty::Square::new(u32::from(square.rank() * 8 + square.file()))
}

fn our_role(role: shakmaty::Role) -> Role {
    Role::ALL[role as usize - 1]
}

fn their_role(role: Role) -> shakmaty::Role {
    shakmaty::Role::ALL[role as usize]
}

fn our_color(color: shakmaty::Color) -> Color {
    color.fold_wb(Color::White, Color::Black)
}

impl VariantRules {
    /// `None` for an unknown variant or a bad FEN.
    pub fn new(start: &Start) -> Option<VariantRules> {
        let rules = match start.variant {
            Variant::Standard | Variant::Chess960 => variant::Variant::Chess,
            Variant::Crazyhouse => variant::Variant::Crazyhouse,
            Variant::Antichess => variant::Variant::Antichess,
            Variant::Atomic => variant::Variant::Atomic,
            Variant::Horde => variant::Variant::Horde,
            Variant::KingOfTheHill => variant::Variant::KingOfTheHill,
            Variant::RacingKings => variant::Variant::RacingKings,
            Variant::ThreeCheck => variant::Variant::ThreeCheck,
            Variant::Unknown => return None,
        };
        let setup = match &start.fen[..] {
            b"" => VariantPosition::new(rules).to_setup(shakmaty::EnPassantMode::Always),
            fen => Fen::from_ascii(fen).ok()?.into_setup(),
        };
        #[expect(
            clippy::result_large_err,
            reason = "the error is shakmaty's, and holds the position"
        )]
        let build = |mode| VariantPosition::from_setup(rules, setup.clone(), mode);
        // Castling that only Chess960 allows shows such a game, whatever its tags say.
        let position = match (start.variant, build(CastlingMode::Standard)) {
            (Variant::Chess960, _) => build(CastlingMode::Chess960),
            (_, Err(error)) => build(CastlingMode::Chess960).or(Err(error)),
            (_, position) => position,
        };
        // Real files have stale rights and composed positions, and their moves replay well.
        let position = position
            .or_else(PositionError::ignore_invalid_castling_rights)
            .or_else(PositionError::ignore_invalid_ep_square)
            .or_else(PositionError::ignore_too_much_material)
            .or_else(PositionError::ignore_impossible_check);
        Some(VariantRules { position: position.ok()? })
    }

    pub fn position(&self) -> &VariantPosition {
        &self.position
    }

    pub fn move_number(&self) -> u32 {
        self.position.fullmoves().get()
    }

    /// The placement and the side to move.
    pub fn board(&self) -> Board {
        let explosive = self.position.variant() == variant::Variant::Atomic;
        let mut board = Board::empty(self.turn(), explosive);
        for (square, piece) in self.position.board() {
            board.put(our_square(square), our_color(piece.color), our_role(piece.role));
        }
        board
    }

    /// The legal moves, in the order of their words.
    pub fn legal_words(&self) -> Vec<Word> {
        let mut words: Vec<Word> =
            self.position.legal_moves().iter().map(|&m| self.word(m)).collect();
        words.sort();
        words
    }

    fn word(&self, m: Move) -> Word {
        match m {
            Move::Normal { from, to, promotion: Some(role), .. } => {
                Word::promotion(our_square(from), our_square(to), our_role(role))
            }
            Move::Normal { from, to, .. } | Move::EnPassant { from, to } => {
                Word::new(our_square(from), our_square(to))
            }
            Move::Castle { king, rook } if self.position.castles().mode().is_chess960() => {
                Word::new(our_square(king), our_square(rook))
            }
            Move::Castle { king, rook } => {
                let king = our_square(king);
                Word::new(
                    king,
                    Square::at(if our_square(rook) < king { 2 } else { 6 }, king.rank()),
                )
            }
            Move::Put { role, to } => Word::drop(our_role(role), our_square(to)),
        }
    }

    fn castling(&self, long: bool) -> Option<Move> {
        self.position.castling_moves(CastlingSide::from_queen_side(long)).first().copied()
    }

    /// The legal moves of one kind of piece to a square, drops among them.
    fn candidates(&self, role: shakmaty::Role, to: Square) -> impl Iterator<Item = Move> {
        self.position.san_candidates(role, their_square(to)).into_iter().filter(|m| !m.is_castle())
    }

    /// Castling written as the king's move, onto its rook or at least two squares along.
    fn castling_by_squares(&self, from: u64, to: Square) -> Option<Move> {
        [false, true].into_iter().filter_map(|long| self.castling(long)).find(|&m| {
            let Move::Castle { king, rook } = m else { return false };
            let (king, rook) = (our_square(king), our_square(rook));
            let arrival = Square::at(if rook < king { 2 } else { 6 }, king.rank());
            from == king.bit()
                && (to == rook || to == arrival && king.file().abs_diff(to.file()) > 1)
        })
    }

    pub fn legal_move(&self, word: Word) -> Option<Move> {
        let (role, from, to) = match word.action() {
            Action::Move { from, to, .. } => {
                (self.position.board().role_at(their_square(from))?, from.bit(), to)
            }
            Action::Drop { role, to } => (their_role(role), 0, to),
            Action::Null => return None,
        };
        let is_it = |m: &Move| self.word(*m) == word;
        self.candidates(role, to)
            .find(is_it)
            .or_else(|| self.castling_by_squares(from, to).filter(is_it))
    }

    fn passed(&self) -> Option<VariantPosition> {
        let swapped = self.position.clone().swap_turn();
        swapped
            .or_else(PositionError::ignore_too_much_material)
            .or_else(PositionError::ignore_impossible_check)
            .ok()
    }
}

impl Rules for VariantRules {
    fn turn(&self) -> Color {
        our_color(self.position.turn())
    }

    fn find(&self, pattern: Pattern) -> Result<Word, MoveFault> {
        let word = match pattern {
            Pattern::Move { role, from, to, promotion } => {
                let on_origin = || self.position.board().role_at(their_square(Square::first(from)));
                let mover = role.map(their_role).or_else(on_origin).ok_or(MoveFault::Illegal)?;
                let fits = |m: &Move| {
                    m.from().is_some_and(|origin| from & our_square(origin).bit() != 0)
                        && m.promotion().map(our_role) == promotion
                };
                match only(self.candidates(mover, to).filter(fits).map(|m| self.word(m))) {
                    Err(MoveFault::Illegal)
                        if mover == shakmaty::Role::King && promotion.is_none() =>
                    {
                        self.castling_by_squares(from, to).map(|m| self.word(m))
                    }
                    found => return found,
                }
            }
            Pattern::Castle { long } => self.castling(long).map(|m| self.word(m)),
            Pattern::Drop { role, to } => {
                self.legal_move(Word::drop(role, to)).map(|m| self.word(m))
            }
            Pattern::Null => self.passed().map(|_| Word::NULL),
        };
        word.ok_or(MoveFault::Illegal)
    }

    fn play(&mut self, word: Word) -> Option<San> {
        if word == Word::NULL {
            self.position = self.passed()?;
            return Some(San::new(b"--"));
        }
        let m = self.legal_move(word)?;
        // Lichess names a dropped pawn, and shakmaty does not.
        let mut text = Vec::with_capacity(8);
        if m.is_put() && m.role() == shakmaty::Role::Pawn {
            text.push(b'P');
        }
        SanPlus::from_move_and_play_unchecked(&mut self.position, m).append_ascii_to(&mut text);
        Some(San::new(&text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::random::Random;

    #[test]
    fn the_plain_board_follows_every_variant() {
        let mut random = Random::new(2);
        for round in 0..180 {
            let start = random.start(Variant::ALL[round % 9]);
            let mut rules = VariantRules::new(&start).unwrap();
            let mut board = start.board();
            for word in random.words(&start, 150) {
                assert!(rules.play(word).is_some(), "{start:?} {word:?}");
                board.play(word);
                let expected = rules.board();
                assert_eq!(
                    Role::ALL.map(|role| board.role(role)),
                    Role::ALL.map(|role| expected.role(role))
                );
                assert_eq!((board.us(), board.them()), (expected.us(), expected.them()));
            }
        }
    }
}
