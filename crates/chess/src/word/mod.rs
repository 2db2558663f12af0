//! The 16-bit words of the .p16 format: the header word and the two move layouts.
//! This folder packs and unpacks fields. What a word means on a board is for `rules`.

mod bitboard;
mod header;
mod role;
mod san;
mod square;
mod squares;

pub use bitboard::Bitboard;
pub use header::{Header, Outcome};
pub use role::{Color, Role};
pub use san::{Check, SanWord};
pub use square::Square;
pub use squares::{Action, Word};

/// How a move is laid out in its 16 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Layout {
    /// From square, to square, promotion and mark.
    #[default]
    Squares,
    /// Colour, piece, to square, promotion, check and mark.
    San,
}

impl Layout {
    /// The name used on the command line: `squares` or `san`.
    pub fn name(self) -> &'static str {
        match self {
            Layout::Squares => "squares",
            Layout::San => "san",
        }
    }

    /// The glyphs that the values of bits 14 and 15 stand for.
    #[doc(hidden)]
    pub fn glyphs(self) -> [&'static str; 4] {
        match self {
            Layout::Squares => ["", "?", "!", "!!"],
            Layout::San => ["", "?", "!", "?!"],
        }
    }
}

/// Where the mark sits in both layouts.
pub const MARK_SHIFT: u32 = 14;
/// The bits of a word that hold the move, in both layouts.
pub const MOVE_BITS: u16 = (1 << MARK_SHIFT) - 1;
