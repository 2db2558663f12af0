//! A position to look for, read from a FEN that may stop after any field.

use std::fmt;

use shakmaty::fen::{Fen, ParseFenError};
use shakmaty::variant::{self, VariantPosition};
use shakmaty::{Bitboard, CastlingMode, EnPassantMode, Position as _, PositionError, Setup};

use super::line::Line;
use crate::error::{Error, Result};
use crate::rules::{AnyPosition, Board, Start, Variant, VariantRules};
use crate::word::{Color, Role, Square};

/// A position that games may reach by any order of moves. The default is the standard start.
///
/// It is displayed as a small board of letters, seen from White's side.
#[derive(Clone, Debug)]
pub struct Position {
    fen: String,
    /// How many of placement, side to move, castling rights and en passant were given.
    fields: usize,
    board: Board,
    castling: Bitboard,
    /// By variant, the en passant square if its rules allow the capture.
    en_passant: [Option<shakmaty::Square>; Variant::ALL.len()],
}

impl Position {
    /// Reads a FEN. Fields that are left off match anything, and the move counters never count.
    pub fn from_fen(fen: &str) -> Result<Position> {
        Position::read(fen).map_err(Error::argument)
    }

    /// The position after some moves from the standard start, such as `1. e4 c5` or `e2e4 c7c5`.
    /// A name in front gives the rules and the start of a variant, as in `antichess: 1. e3 b5`.
    pub fn from_moves(moves: &str) -> Result<Position> {
        let (_, rules) = Line::read(moves).map_err(Error::argument)?;
        Position::from_fen(&Fen::from_position(rules.position(), EnPassantMode::Legal).to_string())
    }

    /// Its FEN, with as many fields as were given.
    pub fn fen(&self) -> &str {
        &self.fen
    }

    pub(super) fn read(text: &str) -> Result<Position, String> {
        let fields: Vec<&str> = text.split([' ', '_', '\t']).filter(|it| !it.is_empty()).collect();
        let fen = fields.join(" ");
        let setup =
            Fen::from_ascii(fen.as_bytes()).map_err(|cause| explain(cause, &fields))?.into_setup();
        check_is_possible(&setup, fields.len() > 1)?;
        let en_passant = Variant::ALL.map(|variant| {
            let start = Start { variant, fen: fen.clone().into_bytes() };
            VariantRules::new(&start)?.position().legal_ep_square()
        });
        let (board, castling) = (board_of(&setup), setup.castling_rights);
        Ok(Position { fen, fields: fields.len().min(4), board, castling, en_passant })
    }

    pub(super) fn board(&self) -> &Board {
        &self.board
    }

    /// The side to move, if it was given.
    pub(super) fn turn(&self) -> Option<Color> {
        (self.fields > 1).then(|| self.board.turn())
    }

    /// Whether more than placement and side to move must agree.
    pub(super) fn names_rights(&self) -> bool {
        self.fields > 2
    }

    /// Whether a position of a game has the castling and en passant rights that were given.
    pub(super) fn has_rights_of(&self, position: &AnyPosition, variant: Variant) -> bool {
        let (castling, en_passant) = rights(position);
        (self.fields < 3 || castling == self.castling)
            && (self.fields < 4 || en_passant == self.en_passant[variant as usize])
    }
}

impl Default for Position {
    fn default() -> Position {
        Position::from_moves("").expect("the usual start is legal")
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for rank in (0..8).rev() {
            write!(f, "{}", rank + 1)?;
            for square in (0..8).map(|file| Square::at(file, rank)) {
                let letter =
                    Role::from_index(self.board.piece_at(square)).map_or(b'.', Role::letter);
                let is_black = self.board.color(Color::Black).contains(square);
                write!(
                    f,
                    " {}",
                    char::from(if is_black { letter.to_ascii_lowercase() } else { letter })
                )?;
            }
            writeln!(f)?;
        }
        write!(f, "  a b c d e f g h")
    }
}

/// The rooks that may still castle, and the square on which a pawn may legally take en passant.
fn rights(position: &AnyPosition) -> (Bitboard, Option<shakmaty::Square>) {
    use shakmaty::Square::{A1, A8, H1, H8};
    match position {
        AnyPosition::Variant(rules) => {
            (rules.position().castles().castling_rights(), rules.position().legal_ep_square())
        }
        AnyPosition::Standard(position) => {
            let rooks = [
                (Color::White, true, A1),
                (Color::White, false, H1),
                (Color::Black, true, A8),
                (Color::Black, false, H8),
            ];
            let rooks =
                rooks.into_iter().filter(|&(side, long, _)| position.may_castle(side, long));
            let board = position.board();
            let passed = board
                .passed()
                .squares()
                .find(|&to| position.origins(board.role(Role::Pawn), to).any());
            let passed =
                passed.map(|to| shakmaty::Square::new(u32::from(to.rank() * 8 + to.file())));
            (rooks.map(|(.., rook)| rook).collect(), passed)
        }
    }
}

fn board_of(setup: &Setup) -> Board {
    let side = |color: shakmaty::Color| color.fold_wb(Color::White, Color::Black);
    let mut board = Board::empty(side(setup.turn), false);
    for (square, piece) in &setup.board {
        let square = Square::at(square.file() as u8, square.rank() as u8);
        board.put(square, side(piece.color), Role::ALL[piece.role as usize - 1]);
    }
    board
}

/// Reads the first field of a FEN, which need not be a whole position.
pub(super) fn read_placement(text: &str) -> Result<Board, String> {
    if text.contains(char::is_whitespace) {
        return Err("expected only the first field of a FEN, like 8/8/8/3N4/8/8/8/8".to_owned());
    }
    let board = text.parse().map_err(|_| placement_fault(text))?;
    Ok(board_of(&Setup { board, ..Setup::empty() }))
}

/// Fails, with the reasons of standard chess, unless some variant has such a position.
fn check_is_possible(setup: &Setup, knows_turn: bool) -> Result<(), String> {
    let check = |(variant, turn)| {
        VariantPosition::from_setup(
            variant,
            Setup { turn, ..setup.clone() },
            CastlingMode::Chess960,
        )
        .or_else(PositionError::ignore_too_much_material)
        .or_else(PositionError::ignore_impossible_check)
        .map(drop)
        .map_err(|error| error.to_string())
    };
    let turns = [setup.turn, if knows_turn { setup.turn } else { !setup.turn }];
    let mut cases =
        variant::Variant::ALL.into_iter().flat_map(|variant| turns.map(|turn| (variant, turn)));
    if cases.any(|case| check(case).is_ok()) {
        Ok(())
    } else {
        check((variant::Variant::Chess, setup.turn))
    }
}

/// Points at the field that shakmaty refused.
fn explain(cause: ParseFenError, fields: &[&str]) -> String {
    let (field, expected) = match cause {
        _ if fields.is_empty() => return "the FEN is empty".to_owned(),
        ParseFenError::InvalidBoard => return placement_fault(fields[0]),
        ParseFenError::InvalidPocket => {
            return "the placement has more than 8 ranks, or a bad pocket".to_owned();
        }
        ParseFenError::InvalidTurn => (1, "a side to move, w or b"),
        ParseFenError::InvalidCastling => (2, "castling rights, like KQkq or -"),
        ParseFenError::InvalidEpSquare => (3, "an en passant square, like e3 or -"),
        _ => {
            return format!(
                "\"{}\" is not a pair of move counters",
                fields[fields.len().min(4)..].join(" ")
            );
        }
    };
    format!("\"{}\" is not {expected}", fields[field])
}

fn placement_fault(placement: &str) -> String {
    let ranks: Vec<&str> = placement.split('[').next().unwrap_or_default().split('/').collect();
    if ranks.len() != 8 {
        return format!("the placement needs 8 ranks, and \"{placement}\" has {}", ranks.len());
    }
    for (rank, text) in (1..=8).rev().zip(ranks) {
        if let Some(wrong) = text.chars().find(|&c| !"KQRBNPkqrbnp12345678~".contains(c)) {
            return format!(
                "rank {rank}, \"{text}\", has '{wrong}', which is not a piece or a count from 1 to 8"
            );
        }
        let squares: u32 =
            text.chars().map(|c| c.to_digit(10).unwrap_or(u32::from(c != '~'))).sum();
        if squares != 8 {
            return format!("rank {rank}, \"{text}\", has {squares} squares and needs 8");
        }
    }
    format!("\"{placement}\" is not a placement")
}
