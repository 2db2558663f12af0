//! A position to look for, read from a FEN that may stop after any field.

use std::fmt;

use super::line::Line;
use p16_chess::error::{Error, Result};
use p16_chess::rules::{AnyPosition, Board, PartialFen, Variant};
use p16_chess::word::{Color, Role, Square};

/// A position that games may reach by any order of moves. The default is the standard start.
///
/// It is displayed as a small board of letters, seen from White's side, or with `{:#}` from Black's.
#[derive(Clone, Debug)]
pub struct Position {
    fen: PartialFen,
    /// The variant that its moves named, or that its FEN shows by pockets or check counts.
    variant: Option<Variant>,
    /// The moves that it was read from, if it was. They may lead elsewhere under other rules.
    moves: Option<String>,
}

impl Position {
    /// Reads a FEN. Fields that are left off match anything, and so do pockets and check counts.
    /// The move counters never count.
    pub fn from_fen(fen: &str) -> Result<Position> {
        Position::read(fen).map_err(Error::argument)
    }

    /// The position after some moves from the standard start, such as `1. e4 c5` or `e2e4 c7c5`.
    /// A name in front gives the rules and the start of a variant, as in `antichess: 1. e3 b5`.
    pub fn from_moves(moves: &str) -> Result<Position> {
        Position::after_moves(Variant::Standard, moves)
    }

    /// Reads moves under the rules of `usual`, unless they name a variant of their own.
    pub(crate) fn after_moves(usual: Variant, text: &str) -> Result<Position> {
        let (variant, moves) = Line::split_variant(text);
        let (line, rules) =
            Line::read_under(variant.unwrap_or(usual), moves).map_err(Error::argument)?;
        if line.has_wildcard() {
            return Err(Error::argument(
                "* stands for any move, so the moves name no one position",
            ));
        }
        let position = Position::from_fen(&rules.fen())?;
        Ok(Position { variant, moves: Some(text.to_owned()), ..position })
    }

    /// The position's FEN, with as many fields as were given.
    pub fn fen(&self) -> &str {
        &self.fen.text
    }

    pub(crate) fn read(text: &str) -> Result<Position, String> {
        let fen = PartialFen::read(text)?;
        Ok(Position { variant: fen.extras.variant(), moves: None, fen })
    }

    /// Where its moves lead in a variant. It stays as it is if it has none, or if they are illegal there.
    pub(crate) fn under_rules_of(&self, variant: Variant) -> Position {
        let moves = self.moves.as_ref().filter(|_| variant != Variant::Standard);
        moves.and_then(|moves| Position::after_moves(variant, moves).ok()).unwrap_or(self.clone())
    }

    /// The same position, with empty pockets and no check given unless its FEN says otherwise.
    pub(crate) fn completed(&self) -> Position {
        let mut position = self.clone();
        position.fen.extras = self.fen.extras.completed();
        position
    }

    pub(crate) fn variant(&self) -> Option<Variant> {
        self.variant
    }

    pub(crate) fn partial_fen(&self) -> &PartialFen {
        &self.fen
    }

    pub(crate) fn board(&self) -> &Board {
        &self.fen.board
    }

    /// The side to move, if it was given.
    pub(crate) fn turn(&self) -> Option<Color> {
        (self.fen.fields > 1).then(|| self.fen.board.turn())
    }

    /// Whether a board has its placement, and its side to move if that was given.
    #[inline(always)]
    pub(crate) fn has_board(&self, board: &Board) -> bool {
        board.occupied() == self.board().occupied()
            && board.covers(self.board())
            && self.turn().is_none_or(|turn| turn == board.turn())
    }

    /// Whether more than placement and side to move must agree in a game of this variant.
    pub(crate) fn has_details_for(&self, variant: Variant) -> bool {
        self.fen.fields > 2 || self.fen.extras.wanted_in(variant).is_some()
    }

    /// Whether a position of a game has the rights, pockets and check counts that were given.
    pub(crate) fn has_details_of(&self, position: &AnyPosition, variant: Variant) -> bool {
        let found = position.rights();
        let wanted = self.fen.rights(variant);
        (self.fen.fields < 3 || found.castling == wanted.castling)
            && (self.fen.fields < 4 || found.en_passant == wanted.en_passant)
            && self.fen.extras.wanted_in(variant).is_none_or(|it| it == position.extras())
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
                    Role::from_index(self.fen.board.piece_at(square)).map_or(b'.', Role::letter);
                let is_black = self.fen.board.color(Color::Black).contains(square);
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
