//! A position's key and a move's code, as Polyglot books have them.

use shakmaty::zobrist::{Zobrist64, ZobristValue};
use shakmaty::{CastlingSide, EnPassantMode, Position as _};

use super::variant::{their_role, their_square};
use super::{AnyPosition, Board, Standard, attacks};
use crate::word::{Action, Color, Role, Square, Word};

/// shakmaty's 64-bit numbers are Polyglot's.
pub fn key(position: &AnyPosition) -> u64 {
    match position {
        AnyPosition::Standard(position) => standard_key(position),
        AnyPosition::Variant(rules) => rules.position().zobrist_hash(EnPassantMode::PseudoLegal),
    }
    .0
}

fn standard_key(position: &Standard) -> Zobrist64 {
    let board = position.board();
    let mut key = Zobrist64::default();
    for side in [Color::White, Color::Black] {
        let color = shakmaty::Color::from_white(side == Color::White);
        for role in Role::ALL {
            for square in (board.role(role) & board.color(side)).squares() {
                key ^=
                    Zobrist64::zobrist_for_piece(their_square(square), their_role(role).of(color));
            }
        }
        for (long, wing) in [(false, CastlingSide::KingSide), (true, CastlingSide::QueenSide)] {
            if position.may_castle(side, long) {
                key ^= Zobrist64::zobrist_for_castling_right(color, wing);
            }
        }
    }
    // The file counts if a pawn stands ready to take, even if that pawn is pinned.
    let attacked = attacks::pawns(board.turn(), board.role(Role::Pawn) & board.us());
    for square in (attacked & board.passed()).squares() {
        key ^= Zobrist64::zobrist_for_en_passant_file(their_square(square).file());
    }
    if board.turn() == Color::White {
        key ^= Zobrist64::zobrist_for_white_turn();
    }
    key
}

/// From the low bits up, three each: the target's file and rank, the origin's, and the promotion.
/// Castling is the king taking its rook. A null move has no code.
pub fn move_code(board: &Board, word: Word) -> Option<u16> {
    let Action::Move { from, mut to, promotion } = word.action() else { return None };
    let promotion = if board.is_promotion(from, to) { their_role(promotion) as u16 - 1 } else { 0 };
    if board.is_castling(from, to) {
        to = Square::at(if to < from { 0 } else { 7 }, from.rank());
    }
    let [from, to] = [from, to].map(|square| u16::from(their_square(square)));
    Some(promotion << 12 | from << 6 | to)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::random::Random;
    use crate::rules::{Rules, Start, VariantRules};

    #[test]
    fn the_start_has_its_published_key_and_both_kinds_of_position_agree() {
        assert_eq!(key(&AnyPosition::Standard(Standard::START)), 0x463B_9618_1691_FC9C);
        let mut random = Random::new(17);
        for _ in 0..200 {
            let mut ours = AnyPosition::Standard(Standard::START);
            let mut theirs = VariantRules::new(&Start::default()).unwrap();
            for _ in 0..80 {
                let words = theirs.legal_words();
                let Some(&word) = words.get(random.below(words.len().max(1))) else { break };
                assert_eq!(ours.play(word), theirs.play(word));
                assert_eq!(key(&ours), key(&AnyPosition::Variant(theirs.clone())));
            }
        }
    }
}
