//! The kinds of piece and the two sides, numbered as the words number them.

/// A kind of piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Pawn = 0,
    Knight = 1,
    Bishop = 2,
    Rook = 3,
    Queen = 4,
    King = 5,
}

impl Role {
    pub const ALL: [Role; 6] =
        [Role::Pawn, Role::Knight, Role::Bishop, Role::Rook, Role::Queen, Role::King];

    #[inline]
    pub fn from_index(index: u8) -> Option<Role> {
        Role::ALL.get(usize::from(index)).copied()
    }

    /// The upper-case English letter.
    #[inline]
    pub const fn letter(self) -> u8 {
        b"PNBRQK"[self as usize]
    }

    pub fn from_letter(letter: u8) -> Option<Role> {
        Role::ALL.into_iter().find(|role| role.letter() == letter)
    }

    pub fn name(self) -> &'static str {
        ["pawn", "knight", "bishop", "rook", "queen", "king"][self as usize]
    }
}

/// A side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Color {
    White = 0,
    Black = 1,
}

impl Color {
    #[inline]
    pub const fn other(self) -> Color {
        match self {
            Color::White => Color::Black,
            Color::Black => Color::White,
        }
    }

    pub fn name(self) -> &'static str {
        ["White", "Black"][self as usize]
    }
}
