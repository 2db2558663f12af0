//! shakmaty's rules behind `Rules`: every variant, and standard chess from any position.

use shakmaty::fen::Fen;
use shakmaty::san;
use shakmaty::variant::{self, VariantPosition};
use shakmaty::{CastlingMode, CastlingSide, Move, MoveList, Position, PositionError};

use super::position::only;
use super::{Board, MoveFault, Pattern, Rules, San, Start, Variant};
use crate::word::{Action, Bitboard, Color, Role, Square, Word};

/// A position of any variant.
#[derive(Clone, Debug)]
pub struct VariantRules {
    position: VariantPosition,
    /// The text of the last move, kept for its buffer.
    text: Vec<u8>,
}

/// A legal move, and its text without a sign.
type Named = (Move, san::San);

fn named_castling(m: Move) -> Named {
    (m, san::San::disambiguate(m, &MoveList::new()))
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
        Some(VariantRules { position: position.ok()?, text: Vec::new() })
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

    /// Castling written as the king's move, onto its rook or at least two squares along.
    fn castling_by_squares(&self, from: Bitboard, to: Square) -> Option<Move> {
        [false, true].into_iter().filter_map(|long| self.castling(long)).find(|&m| {
            let Move::Castle { king, rook } = m else { return false };
            let (king, rook) = (our_square(king), our_square(rook));
            let arrival = Square::at(if rook < king { 2 } else { 6 }, king.rank());
            from == king.bit()
                && (to == rook || to == arrival && king.file().abs_diff(to.file()) > 1)
        })
    }

    #[cfg(test)]
    pub fn legal_move(&self, word: Word) -> Option<Move> {
        self.with_word(word).map(|(m, _)| m)
    }

    /// The one legal move of a kind of piece to a square that fits, castling apart, and its text.
    fn among_candidates(
        &self,
        role: shakmaty::Role,
        to: Square,
        fits: impl Fn(Move) -> bool,
    ) -> Result<Named, MoveFault> {
        // The list is large, and is not moved.
        let candidates = &self.position.san_candidates(role, their_square(to));
        let &m = only(candidates.iter().filter(|&&m| !m.is_castle() && fits(m)))?;
        Ok((m, san::San::disambiguate(m, candidates)))
    }

    fn with_word(&self, word: Word) -> Option<Named> {
        let (role, from, to) = match word.action() {
            Action::Move { from, to, .. } => {
                (self.position.board().role_at(their_square(from))?, from.bit(), to)
            }
            Action::Drop { role, to } => (their_role(role), Bitboard::EMPTY, to),
            Action::Null => return None,
        };
        let is_it = |m: Move| self.word(m) == word;
        let castling = || self.castling_by_squares(from, to).filter(|&m| is_it(m));
        self.among_candidates(role, to, is_it).ok().or_else(|| castling().map(named_castling))
    }

    /// Any pattern but that of a null move.
    fn with_pattern(&self, pattern: Pattern) -> Result<Named, MoveFault> {
        let named = match pattern {
            Pattern::Move { role, from, to, promotion } => {
                let on_origin = || self.position.board().role_at(their_square(from.first()));
                let mover = role.map(their_role).or_else(on_origin).ok_or(MoveFault::Illegal)?;
                let fits = |m: Move| {
                    m.from().is_some_and(|origin| from.contains(our_square(origin)))
                        && m.promotion().map(our_role) == promotion
                };
                match self.among_candidates(mover, to, fits) {
                    Err(MoveFault::Illegal)
                        if mover == shakmaty::Role::King && promotion.is_none() =>
                    {
                        self.castling_by_squares(from, to).map(named_castling)
                    }
                    found => return found,
                }
            }
            Pattern::Castle { long } => self.castling(long).map(named_castling),
            Pattern::Drop { role, to } => self.with_word(Word::drop(role, to)),
            Pattern::Null => None,
        };
        named.ok_or(MoveFault::Illegal)
    }

    /// Gives the text of shakmaty's `SanPlus`, which lists all replies even when there is no check.
    fn play_named(&mut self, (m, name): Named) -> San {
        self.position.play_unchecked(m);
        self.text.clear();
        // Lichess names a dropped pawn, and shakmaty does not.
        if m.is_put() && m.role() == shakmaty::Role::Pawn {
            self.text.push(b'P');
        }
        name.append_ascii_to(&mut self.text);
        if self.position.is_check() || self.position.variant_outcome().is_known() {
            self.text.extend(san::Suffix::from_position(&self.position).map(|it| it.char() as u8));
        }
        San::new(&self.text)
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
        match pattern {
            Pattern::Null => self.passed().map(|_| Word::NULL).ok_or(MoveFault::Illegal),
            _ => self.with_pattern(pattern).map(|(m, _)| self.word(m)),
        }
    }

    fn play(&mut self, word: Word) -> Option<San> {
        if word == Word::NULL {
            self.position = self.passed()?;
            return Some(San::new(b"--"));
        }
        Some(self.play_named(self.with_word(word)?))
    }

    fn make(&mut self, pattern: Pattern) -> Result<(Word, San), MoveFault> {
        if pattern == Pattern::Null {
            return Ok((Word::NULL, self.play(Word::NULL).ok_or(MoveFault::Illegal)?));
        }
        let named = self.with_pattern(pattern)?;
        Ok((self.word(named.0), self.play_named(named)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::random::Random;

    #[test]
    fn the_texts_of_moves_and_the_plain_board_follow_every_variant() {
        let mut random = Random::new(2);
        for round in 0..180 {
            let start = random.start(Variant::ALL[round % 9]);
            let mut rules = VariantRules::new(&start).unwrap();
            let mut board = start.board();
            for word in random.words(&start, 150) {
                let m = rules.legal_move(word).unwrap();
                let named = san::SanPlus::from_move(rules.position.clone(), m).to_string();
                let named = if named.starts_with('@') { format!("P{named}") } else { named };
                assert_eq!(rules.play(word), Some(San::new(named.as_bytes())), "{start:?}");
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
