//! FENs as queries use them: a position to look for, which may stop after any field, and the
//! castling and en passant rights that it is compared with. No stored byte depends on this file.

use shakmaty::fen::{Epd, Fen, ParseFenError};
use shakmaty::variant::{self, VariantPosition};
use shakmaty::{CastlingMode, EnPassantMode, Position as _, PositionError, Setup};

use super::extras::GivenExtras;
use super::variant::{our_color, our_role, our_square};
use super::{AnyPosition, Board, Start, Variant, VariantRules};
use crate::word::{Bitboard, Color, Role, Square};

/// The third and fourth fields of a FEN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rights {
    /// The rooks that may still castle.
    pub castling: Bitboard,
    /// The square on which a pawn may legally take en passant.
    pub en_passant: Option<Square>,
}

pub(super) fn our_bitboard(squares: shakmaty::Bitboard) -> Bitboard {
    // Each numbering is the other one mirrored in the long diagonal.
    Bitboard(Bitboard(squares.0).by_rank())
}

impl AnyPosition {
    pub fn rights(&self) -> Rights {
        match self {
            AnyPosition::Variant(rules) => Rights {
                castling: our_bitboard(rules.position().castles().castling_rights()),
                en_passant: rules.position().legal_ep_square().map(our_square),
            },
            AnyPosition::Standard(position) => {
                let mut castling = Bitboard::EMPTY;
                for side in [Color::White, Color::Black] {
                    for (long, file) in [(true, 0), (false, 7)] {
                        if position.may_castle(side, long) {
                            castling |= Square::at(file, 0).seen_by(side).bit();
                        }
                    }
                }
                let board = position.board();
                let can_take = |&to: &Square| position.origins(board.role(Role::Pawn), to).any();
                Rights { castling, en_passant: board.passed().squares().find(can_take) }
            }
        }
    }
}

impl VariantRules {
    /// With an en passant square only where the capture is legal.
    pub fn fen(&self) -> String {
        Fen::from_position(self.position(), EnPassantMode::Legal).to_string()
    }

    /// The same without the move counters.
    pub fn epd(&self) -> String {
        Epd::from_position(self.position(), EnPassantMode::Legal).to_string()
    }
}

/// A FEN whose missing fields match anything.
#[derive(Clone, Debug)]
pub struct PartialFen {
    /// The FEN's fields, with single spaces between them.
    pub text: String,
    /// How many of placement, side to move, castling rights and en passant were given.
    pub fields: usize,
    pub board: Board,
    pub extras: GivenExtras,
    castling: Bitboard,
    /// By variant, the en passant square if its rules allow the capture.
    en_passant: [Option<Square>; Variant::ALL.len()],
}

impl PartialFen {
    /// The error says which field is wrong.
    pub fn read(text: &str) -> Result<PartialFen, String> {
        let fields: Vec<&str> = text.split([' ', '_', '\t']).filter(|it| !it.is_empty()).collect();
        let text = fields.join(" ");
        let setup =
            Fen::from_ascii(text.as_bytes()).map_err(|cause| explain(cause, &fields))?.into_setup();
        check_is_possible(&setup, fields.len() > 1)?;
        let en_passant = Variant::ALL.map(|variant| {
            setup.ep_square?;
            let start = Start { variant, fen: text.clone().into_bytes() };
            VariantRules::new(&start)?.position().legal_ep_square().map(our_square)
        });
        Ok(PartialFen {
            text,
            fields: fields.len().min(4),
            board: board_of(&setup),
            extras: GivenExtras::of(&setup),
            castling: our_bitboard(setup.castling_rights),
            en_passant,
        })
    }

    /// The FEN's rights under the rules of a variant. A field that was left off gives no rights.
    pub fn rights(&self, variant: Variant) -> Rights {
        Rights { castling: self.castling, en_passant: self.en_passant[variant as usize] }
    }
}

fn board_of(setup: &Setup) -> Board {
    let mut board = Board::empty(our_color(setup.turn), false);
    for (square, piece) in &setup.board {
        board.put(our_square(square), our_color(piece.color), our_role(piece.role));
    }
    board
}

/// Reads the first field of a FEN, which need not be a whole position.
pub fn read_placement(text: &str) -> Result<Board, String> {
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
