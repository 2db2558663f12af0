//! A position to look for, read from a FEN that may stop after any field.

use std::fmt;

use super::line::Line;
use crate::error::{Error, Result};
use crate::rules::{AnyPosition, Board, PartialFen, Variant};
use crate::word::{Color, Role, Square};

/// A position that games may reach by any order of moves. The default is the standard start.
///
/// It is displayed as a small board of letters, seen from White's side, or with `{:#}` from Black's.
#[derive(Clone, Debug)]
pub struct Position(PartialFen);

impl Position {
    /// Reads a FEN. Fields that are left off match anything, and the move counters never count.
    pub fn from_fen(fen: &str) -> Result<Position> {
        Position::read(fen).map_err(Error::argument)
    }

    /// The position after some moves from the standard start, such as `1. e4 c5` or `e2e4 c7c5`.
    /// A name in front gives the rules and the start of a variant, as in `antichess: 1. e3 b5`.
    pub fn from_moves(moves: &str) -> Result<Position> {
        let (line, rules) = Line::read(moves).map_err(Error::argument)?;
        if line.has_wildcard() {
            return Err(Error::argument(
                "* stands for any move, so the moves name no one position",
            ));
        }
        Position::from_fen(&rules.fen())
    }

    /// Its FEN, with as many fields as were given.
    pub fn fen(&self) -> &str {
        &self.0.text
    }

    pub(super) fn read(text: &str) -> Result<Position, String> {
        PartialFen::read(text).map(Position)
    }

    pub(super) fn partial_fen(&self) -> &PartialFen {
        &self.0
    }

    pub(super) fn board(&self) -> &Board {
        &self.0.board
    }

    /// The side to move, if it was given.
    pub(super) fn turn(&self) -> Option<Color> {
        (self.0.fields > 1).then(|| self.0.board.turn())
    }

    /// Whether more than placement and side to move must agree.
    pub(super) fn names_rights(&self) -> bool {
        self.0.fields > 2
    }

    /// Whether a position of a game has the castling and en passant rights that were given.
    pub(super) fn has_rights_of(&self, position: &AnyPosition, variant: Variant) -> bool {
        let found = position.rights();
        let wanted = self.0.rights(variant);
        (self.0.fields < 3 || found.castling == wanted.castling)
            && (self.0.fields < 4 || found.en_passant == wanted.en_passant)
    }
}

impl Default for Position {
    fn default() -> Position {
        Position::from_moves("").expect("the usual start is legal")
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_flipped = f.alternate();
        let in_order = move |line: u8| if is_flipped { 7 - line } else { line };
        for rank in (0..8).rev().map(in_order) {
            write!(f, "{}", rank + 1)?;
            for square in (0..8).map(|file| Square::at(in_order(file), rank)) {
                let letter =
                    Role::from_index(self.0.board.piece_at(square)).map_or(b'.', Role::letter);
                let is_black = self.0.board.color(Color::Black).contains(square);
                write!(
                    f,
                    " {}",
                    char::from(if is_black { letter.to_ascii_lowercase() } else { letter })
                )?;
            }
            writeln!(f)?;
        }
        f.write_str(if is_flipped { "  h g f e d c b a" } else { "  a b c d e f g h" })
    }
}
