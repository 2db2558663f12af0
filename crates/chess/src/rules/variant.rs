//! Every variant, and standard chess from any position, by shakmaty's rules.
//! Only validity and legality come from shakmaty. The FEN is parsed and the SAN written here,
//! since the bytes of archives depend on both.

use shakmaty::variant::{self, VariantPosition};
use shakmaty::{CastlingMode, CastlingSide, Move, Position, PositionError};

use super::fen::our_bitboard;
use super::position::only;
use super::{Board, MoveError, Pattern, Rules, San, Start, Variant, start_fen};
use crate::word::{Action, Bitboard, Color, Role, Square, Word};

/// A position of any variant.
#[derive(Clone, Debug)]
pub struct VariantRules {
    position: VariantPosition,
}

/// A legal move, and its text without a sign.
type Named = (Move, San);

fn named_castling(m: Move) -> Named {
    (m, name(m, &[]))
}

/// The SAN of a move without its sign. `candidates` are the legal moves of its role to its target.
fn name(m: Move, candidates: &[Move]) -> San {
    let role = our_role(m.role());
    let to = our_square(m.to());
    let from = match m {
        Move::Castle { king, rook } => {
            return San::new(if rook < king { b"O-O-O" } else { b"O-O" });
        }
        Move::Put { .. } => return San::drop(role, to),
        Move::Normal { from, .. } | Move::EnPassant { from, .. } => our_square(from),
    };
    let mut san = San::plain(role as u8, m.is_capture(), from, to);
    if role != Role::Pawn {
        let others =
            candidates.iter().filter(|other| !other.is_castle()).filter_map(|other| other.from());
        let origins = others.fold(Bitboard::EMPTY, |set, other| set | our_square(other).bit());
        san.disambiguate(from, origins & !from.bit());
    }
    if let Some(promotion) = m.promotion() {
        san.push(b'=');
        san.push(our_role(promotion).letter());
    }
    san
}

pub(super) fn our_square(square: shakmaty::Square) -> Square {
    Square::at(square.file() as u8, square.rank() as u8)
}

pub(super) fn their_square(square: Square) -> shakmaty::Square {
    shakmaty::Square::new(u32::from(square.rank() * 8 + square.file()))
}

pub(super) fn our_role(role: shakmaty::Role) -> Role {
    Role::ALL[role as usize - 1]
}

pub(super) fn their_role(role: Role) -> shakmaty::Role {
    shakmaty::Role::ALL[role as usize]
}

pub(super) fn our_color(color: shakmaty::Color) -> Color {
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
            fen => start_fen::parse(fen)?,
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

    /// Whether castling follows the rules of Chess960, by the variant's name or by the FEN's rights.
    pub fn castles_as_chess960(&self) -> bool {
        self.position.castles().mode().is_chess960()
    }

    pub fn move_number(&self) -> u32 {
        self.position.fullmoves().get()
    }

    /// The placement and the side to move.
    pub fn board(&self) -> Board {
        let explosive = self.position.variant() == variant::Variant::Atomic;
        let board = self.position.board();
        let roles = shakmaty::Role::ALL.map(|role| our_bitboard(board.by_role(role)));
        Board::of_sets(self.turn(), our_bitboard(self.position.us()), roles, Bitboard::EMPTY)
            .with_explosions(explosive)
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
            Move::Castle { king, rook } if self.castles_as_chess960() => {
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
    ) -> Result<Named, MoveError> {
        // The list is large, and is not moved.
        let candidates = &self.position.san_candidates(role, their_square(to));
        let &m = only(candidates.iter().filter(|&&m| !m.is_castle() && fits(m)))?;
        Ok((m, name(m, candidates)))
    }

    fn with_word(&self, word: Word) -> Option<Named> {
        let (role, from, to) = match word.action() {
            Action::Move { from, to, .. } => {
                (self.position.board().role_at(their_square(from))?, from.bit(), to)
            }
            Action::Drop { role, to } => (their_role(role), Bitboard::EMPTY, to),
            Action::Null => return None,
        };
        let matches = |m: Move| self.word(m) == word;
        let castling = || self.castling_by_squares(from, to).filter(|&m| matches(m));
        self.among_candidates(role, to, matches).ok().or_else(|| castling().map(named_castling))
    }

    /// Any pattern but that of a null move.
    fn with_pattern(&self, pattern: Pattern) -> Result<Named, MoveError> {
        let named = match pattern {
            Pattern::Move { role, from, to, promotion } => {
                let on_origin = || self.position.board().role_at(their_square(from.first()));
                let mover = role.map(their_role).or_else(on_origin).ok_or(MoveError::Illegal)?;
                let fits = |m: Move| {
                    m.from().is_some_and(|origin| from.contains(our_square(origin)))
                        && m.promotion().map(our_role) == promotion
                };
                match self.among_candidates(mover, to, fits) {
                    Err(MoveError::Illegal)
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
        named.ok_or(MoveError::Illegal)
    }

    /// Plays a move and adds its sign. A win by a variant's own rule counts as mate.
    fn play_named(&mut self, (m, mut san): Named) -> San {
        self.position.play_unchecked(m);
        let is_check = self.position.is_check();
        // `outcome` lists all replies, so it is asked only when the game may be over.
        let may_be_over = is_check || self.position.variant_outcome().is_known();
        if may_be_over && self.position.outcome().winner().is_some() {
            san.push(b'#');
        } else if is_check {
            san.push(b'+');
        }
        san
    }

    fn after_null_move(&self) -> Option<VariantPosition> {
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

    fn find(&self, pattern: Pattern) -> Result<Word, MoveError> {
        match pattern {
            Pattern::Null => self.after_null_move().map(|_| Word::NULL).ok_or(MoveError::Illegal),
            _ => self.with_pattern(pattern).map(|(m, _)| self.word(m)),
        }
    }

    fn play(&mut self, word: Word) -> Option<San> {
        if word == Word::NULL {
            self.position = self.after_null_move()?;
            return Some(San::new(b"--"));
        }
        Some(self.play_named(self.with_word(word)?))
    }

    fn make(&mut self, pattern: Pattern) -> Result<(Word, San), MoveError> {
        if pattern == Pattern::Null {
            return Ok((Word::NULL, self.play(Word::NULL).ok_or(MoveError::Illegal)?));
        }
        let named = self.with_pattern(pattern)?;
        Ok((self.word(named.0), self.play_named(named)))
    }
}
