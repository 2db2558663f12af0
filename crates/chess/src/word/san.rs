//! The `san` layout: a move by piece and target, as algebraic notation gives it.

use super::{Color, Role, Square};

/// What a move does to the other king.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    None = 0,
    Plain = 1,
    Mate = 2,
}

/// The fields of a `san` word, without its mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SanWord {
    pub color: Color,
    pub role: Role,
    pub to: Square,
    pub promotion: Option<Role>,
    /// The mover's place, in square order, among the like pieces that can legally make the move.
    pub origin: u8,
    pub check: Check,
}

// From bit 0 up, a word has the colour (1), the piece (3), the target (6), a spare field (2) and
// the check (2). The spare field is the promotion, or else the origin. These two values of the
// piece field extend it: to the second pawn that can promote, and to the fifth knight or queen and
// later.
const SECOND_PAWN_OR_LATE_KNIGHT: u8 = 6;
const LATE_QUEEN: u8 = 7;

impl SanWord {
    pub fn bits(self) -> u16 {
        let (piece, spare) = match (self.promotion, self.role, self.origin) {
            (Some(role), _, 0) => (Role::Pawn as u8, role as u8 - 1),
            (Some(role), _, _) => (SECOND_PAWN_OR_LATE_KNIGHT, role as u8 - 1),
            (None, role, origin @ 0..4) => (role as u8, origin),
            (None, Role::Knight, origin) => (SECOND_PAWN_OR_LATE_KNIGHT, origin - 4),
            (None, _, origin) => (LATE_QUEEN, origin - 4),
        };
        self.color as u16
            | u16::from(piece) << 1
            | (self.to.index() as u16) << 4
            | u16::from(spare) << 10
            | (self.check as u16) << 12
    }

    /// Fails if the check field holds its unused value.
    pub fn from_bits(bits: u16) -> Option<SanWord> {
        let to = Square::new((bits >> 4) as u8);
        let spare = (bits >> 10 & 3) as u8;
        let promoted = Role::from_index(spare + 1);
        let (role, promotion, origin) = match ((bits >> 1 & 7) as u8, to.rank()) {
            (0, 0 | 7) => (Role::Pawn, promoted, 0),
            (SECOND_PAWN_OR_LATE_KNIGHT, 0 | 7) => (Role::Pawn, promoted, 1),
            (SECOND_PAWN_OR_LATE_KNIGHT, _) => (Role::Knight, None, spare + 4),
            (LATE_QUEEN, _) => (Role::Queen, None, spare + 4),
            (piece, _) => (Role::from_index(piece)?, None, spare),
        };
        let check = *[Check::None, Check::Plain, Check::Mate].get(usize::from(bits >> 12 & 3))?;
        let color = if bits & 1 == 0 { Color::White } else { Color::Black };
        Some(SanWord { color, role, to, promotion, origin, check })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_with_a_valid_check_field_round_trips() {
        for bits in 0..1 << 14 {
            let expected = (bits >> 12 != 3).then_some(bits);
            assert_eq!(SanWord::from_bits(bits).map(SanWord::bits), expected);
        }
    }
}
