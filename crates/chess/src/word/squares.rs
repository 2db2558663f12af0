//! The `squares` layout, which is also how a move is held in memory.
//! Moves that standard chess lacks take values that no standard move uses.

use super::{Color, MOVE_BITS, Role, Square};

/// A move in the `squares` layout, without its mark. Bits 0 to 5 are the origin, 6 to 11 the
/// target, and 12 and 13 the promotion: knight, bishop, rook or queen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(u16);

/// What a word asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// `promotion` counts only if a pawn reaches the first or last rank.
    Move {
        from: Square,
        to: Square,
        promotion: Role,
    },
    Drop {
        role: Role,
        to: Square,
    },
    Null,
}

// No pawn promotes from the fourth or fifth rank, so "to a queen" is free there.
const DROP_RANK: u8 = 3;
const KING_PROMOTION_RANK: u8 = 4;
const NULL_FILE: u8 = 5;

impl Word {
    /// The promotion field of a move that makes a queen.
    pub const QUEEN_PROMOTION: u16 = 3 << 12;
    pub const NULL: Word = Word::pack(Square::at(NULL_FILE, DROP_RANK), Square::new(0), 3);

    #[inline]
    const fn pack(from: Square, to: Square, promotion: u16) -> Word {
        Word(from.index() as u16 | (to.index() as u16) << 6 | promotion << 12)
    }

    #[inline]
    pub const fn new(from: Square, to: Square) -> Word {
        Word::pack(from, to, 0)
    }

    pub fn promotion(from: Square, to: Square, role: Role) -> Word {
        match role {
            Role::King => Word::pack(Square::at(from.file(), KING_PROMOTION_RANK), to, 3),
            role => Word::pack(from, to, (role as u16).saturating_sub(1)),
        }
    }

    /// Castling as standard chess has it: the king's move from the e-file.
    #[inline]
    pub fn castling(side: Color, long: bool) -> Word {
        Word::new(
            Square::at(4, 0).seen_by(side),
            Square::at(if long { 2 } else { 6 }, 0).seen_by(side),
        )
    }

    pub fn drop(role: Role, to: Square) -> Word {
        Word::pack(Square::at(role as u8, DROP_RANK), to, 3)
    }

    /// The word with these bits, less the mark.
    #[inline]
    pub const fn from_bits(bits: u16) -> Word {
        Word(bits & MOVE_BITS)
    }

    #[inline]
    pub const fn bits(self) -> u16 {
        self.0
    }

    /// The "from" field. It is the origin of the move if the word `is_simple`.
    #[inline]
    pub const fn from(self) -> Square {
        Square::new(self.0 as u8)
    }

    #[inline]
    pub const fn to(self) -> Square {
        Square::new((self.0 >> 6) as u8)
    }

    /// Whether the promotion field is 0, as it is for nearly all moves.
    #[inline]
    pub const fn is_simple(self) -> bool {
        self.0 >> 12 == 0
    }

    /// The piece that the promotion field names, taken at its face value.
    #[inline]
    pub fn promotion_field(self) -> Role {
        Role::ALL[usize::from(self.0 >> 12 & 3) + 1]
    }

    /// The move as `side` sees it, with its own back rank as rank 1.
    pub fn seen_by(self, side: Color) -> Word {
        match self.action() {
            Action::Null => self,
            Action::Drop { role, to } => Word::drop(role, to.seen_by(side)),
            Action::Move { from, to, promotion } => {
                Word::promotion(from.seen_by(side), to.seen_by(side), promotion)
            }
        }
    }

    pub fn action(self) -> Action {
        let from = self.from();
        let to = self.to();
        let promotion = self.promotion_field();
        match (promotion, from.rank()) {
            (Role::Queen, DROP_RANK) if from.file() >= NULL_FILE => Action::Null,
            (Role::Queen, DROP_RANK) => {
                Action::Drop { role: Role::ALL[usize::from(from.file())], to }
            }
            (Role::Queen, KING_PROMOTION_RANK) => {
                let rank = if to.rank() == 0 { 1 } else { 6 };
                Action::Move { from: Square::at(from.file(), rank), to, promotion: Role::King }
            }
            _ => Action::Move { from, to, promotion },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn square(name: &str) -> Square {
        Square::from_name(name.as_bytes()[0], name.as_bytes()[1]).unwrap()
    }

    #[test]
    fn promotions_in_both_corners_have_their_bits() {
        assert_eq!(Word::promotion(square("a2"), square("a1"), Role::Knight).bits(), 0x0001);
        let queening = Word::promotion(square("h7"), square("h8"), Role::Queen);
        assert_eq!(queening.bits() | 3 << 14, 0xFFFE);
        assert_eq!(Word::from_bits(0xFFFE), queening);
    }

    #[test]
    fn moves_beyond_standard_chess_read_back() {
        assert_eq!(Word::NULL.action(), Action::Null);
        for to in crate::word::Bitboard::FULL.squares() {
            for role in &Role::ALL[..5] {
                assert_eq!(Word::drop(*role, to).action(), Action::Drop { role: *role, to });
            }
        }
        for (from, to) in [("a7", "b8"), ("h2", "h1")] {
            let from = square(from);
            let to = square(to);
            let promotion = Role::King;
            assert_eq!(
                Word::promotion(from, to, promotion).action(),
                Action::Move { from, to, promotion }
            );
        }
    }
}
