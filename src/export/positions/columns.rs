//! The columns of the table of positions: each one's name, ingredients and values.

use self::PositionValues::{Bitboard, Bool, Int32, Int64, Seconds, Text, UInt16, UserText};
use super::games::Ingredient::{self, Clocks, Evals, Id, Moves, Names, Positions, Ratings, Speed};
use super::row::PositionRow;
use p16_chess::rules::Board;
use p16_chess::word::{self, Color, Outcome, Role};

/// The type of a column, and how a value is got from a row. `None` is null.
#[derive(Clone, Copy)]
pub enum PositionValues {
    /// Appends ASCII that p16 makes, and that JSON takes with no escapes.
    Text(fn(&PositionRow<'_>, &mut Vec<u8>) -> Option<()>),
    UserText(for<'a> fn(&PositionRow<'a>) -> Option<&'a str>),
    Bool(fn(&PositionRow<'_>) -> Option<bool>),
    UInt16(fn(&PositionRow<'_>) -> Option<u16>),
    Int32(fn(&PositionRow<'_>) -> Option<i32>),
    Int64(fn(&PositionRow<'_>) -> i64),
    Bitboard(fn(&Board) -> word::Bitboard),
    /// The function gives milliseconds.
    Seconds(fn(&PositionRow<'_>) -> Option<u32>),
}

pub struct PositionColumn {
    pub name: &'static str,
    pub ingredients: &'static [Ingredient],
    pub values: PositionValues,
}

const fn column(
    name: &'static str,
    ingredients: &'static [Ingredient],
    values: PositionValues,
) -> PositionColumn {
    PositionColumn { name, ingredients, values }
}

const BOARD: &[Ingredient] = &[Moves, Positions];
const NAMED: &[Ingredient] = &[Moves, Positions, Names];

pub static COLUMNS: [PositionColumn; 30] = [
    column("game", &[], Int64(|row| row.game.number as i64)),
    column("id", &[Id], UserText(|row| row.game.id.as_deref())),
    column("ply", &[], Int32(|row| row.ply.try_into().ok())),
    column("fen", BOARD, Text(fen)),
    column("move", BOARD, Text(|row, out| row.word.map(|word| row.board().write_uci(word, out)))),
    column("san", NAMED, Text(|row, out| row.named.map(|named| named.san.write(out)))),
    column("word", &[Moves], UInt16(|row| Some(row.word?.bits()))),
    column("piece", BOARD, Text(|row, out| letter(row.piece(), out))),
    column("captured", BOARD, Text(|row, out| letter(row.captured(), out))),
    column("promotion", BOARD, Text(|row, out| letter(row.promotion(), out))),
    column("check", NAMED, Bool(|row| Some(row.named?.is_check))),
    column("mate", NAMED, Bool(|row| Some(row.named?.is_mate))),
    column("en_passant", BOARD, Bool(|row| row.is(Board::is_en_passant))),
    column("castle", BOARD, Bool(|row| row.is(Board::is_castling))),
    column("pawns", BOARD, Bitboard(|board| board.role(Role::Pawn))),
    column("knights", BOARD, Bitboard(|board| board.role(Role::Knight))),
    column("bishops", BOARD, Bitboard(|board| board.role(Role::Bishop))),
    column("rooks", BOARD, Bitboard(|board| board.role(Role::Rook))),
    column("queens", BOARD, Bitboard(|board| board.role(Role::Queen))),
    column("kings", BOARD, Bitboard(|board| board.role(Role::King))),
    column("white_pieces", BOARD, Bitboard(|board| board.color(Color::White))),
    column("black_pieces", BOARD, Bitboard(|board| board.color(Color::Black))),
    column("elo", &[Ratings], Int32(|row| row.rating(row.turn))),
    column("opponent_elo", &[Ratings], Int32(|row| row.rating(row.turn.other()))),
    column("result", &[], Text(result)),
    column("speed", &[Speed], Text(speed)),
    column("clock", &[Clocks], Seconds(|row| row.clock())),
    column("spent", &[Clocks, Moves], Seconds(|row| row.game.times.spent(row.ply))),
    column("eval_cp", &[Evals], Int32(|row| row.centipawns())),
    column("eval_mate", &[Evals], Int32(|row| row.moves_to_mate())),
];

fn fen(row: &PositionRow<'_>, out: &mut Vec<u8>) -> Option<()> {
    row.position.write_fen(out);
    Some(())
}

fn letter(role: Option<Role>, out: &mut Vec<u8>) -> Option<()> {
    role.map(|role| out.push(role.letter()))
}

fn result(row: &PositionRow<'_>, out: &mut Vec<u8>) -> Option<()> {
    let outcome = row.game.outcome;
    (outcome != Outcome::Unknown).then(|| out.extend_from_slice(outcome.as_str().as_bytes()))
}

fn speed(row: &PositionRow<'_>, out: &mut Vec<u8>) -> Option<()> {
    row.game.speed.map(|speed| out.extend_from_slice(speed.name().as_bytes()))
}
