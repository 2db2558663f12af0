//! The table of positions, with a row for each move of each game. A block's games are decoded
//! once, and then cut into chunks of rows, each of which one task replays and writes out.

mod games;
mod row;

pub use games::{GameRows, RowFilter};
pub use row::PositionRow;

use std::borrow::Cow;
use std::sync::Arc;

use super::column::Values::{Ascii, Bool, Int32, Int64, Seconds, Text, UInt16, UInt64};
use super::column::{Chunk, Column, SeenRows, Table, choose, column};
use crate::archive::ColumnSet;
use crate::batch::Batch;
use crate::plan::Query;
use games::Requirement::{
    self, Clocks, Comments, Evals, Id, Marks, Moves, Names, Players, Positions, Ratings, Speed,
};
use p16_chess::error::{Error, Result};
use p16_chess::rules::Board;
use p16_chess::word::{Color, Role};

/// The rows that one task makes. A whole block's would take hundreds of megabytes as text.
const CHUNK_ROWS: usize = 1 << 14;
/// A row holds about as much as this many bytes of a game's text.
const TEXT_BYTES_PER_ROW: usize = 48;

const BOARD: &[Requirement] = &[Moves, Positions];
const NAMED: &[Requirement] = &[Moves, Positions, Names];

#[rustfmt::skip]
static COLUMNS: &[Column<PositionTable>] = &[
    column("game", &[], Int64(|row| Some(row.game.number as i64))),
    column("id", &[Id], Text(|row| row.game.id.as_deref().map(Cow::from))),
    column("ply", &[], Int32(|row| row.ply.try_into().ok())),
    column("fen", BOARD, Ascii(|row, out| Some(row.position).map(|it| it.write_fen(out)))),
    column("move", BOARD, Ascii(|row, out| row.word.map(|word| row.board().write_uci(word, out)))),
    column("san", NAMED, Ascii(|row, out| row.named.map(|named| named.san.write(out)))),
    column("word", &[Moves], UInt16(|row| Some(row.word?.bits()))),
    column("piece", BOARD, Ascii(|row, out| letter(row.piece(), out))),
    column("captured", BOARD, Ascii(|row, out| letter(row.captured(), out))),
    column("promotion", BOARD, Ascii(|row, out| letter(row.promotion(), out))),
    column("check", NAMED, Bool(|row| Some(row.named?.is_check))),
    column("mate", NAMED, Bool(|row| Some(row.named?.is_mate))),
    column("en_passant", BOARD, Bool(|row| row.is(Board::is_en_passant))),
    column("castle", BOARD, Bool(|row| row.is(Board::is_castling))),
    column("pawns", BOARD, UInt64(|row| Some(row.board().role(Role::Pawn).by_rank()))),
    column("knights", BOARD, UInt64(|row| Some(row.board().role(Role::Knight).by_rank()))),
    column("bishops", BOARD, UInt64(|row| Some(row.board().role(Role::Bishop).by_rank()))),
    column("rooks", BOARD, UInt64(|row| Some(row.board().role(Role::Rook).by_rank()))),
    column("queens", BOARD, UInt64(|row| Some(row.board().role(Role::Queen).by_rank()))),
    column("kings", BOARD, UInt64(|row| Some(row.board().role(Role::King).by_rank()))),
    column("white_pieces", BOARD, UInt64(|row| Some(row.board().color(Color::White).by_rank()))),
    column("black_pieces", BOARD, UInt64(|row| Some(row.board().color(Color::Black).by_rank()))),
    column("elo", &[Ratings], Int32(|row| row.rating(row.turn))),
    column("opponent_elo", &[Ratings], Int32(|row| row.rating(row.turn.other()))),
    column("result", &[], Ascii(|row, out| row.result().map(|it| out.extend(it.bytes())))),
    column("speed", &[Speed], Ascii(|row, out| row.game.speed.map(|it| out.extend(it.name().bytes())))),
    column("clock", &[Clocks], Seconds(|row| row.clock())),
    column("spent", &[Clocks, Moves], Seconds(|row| row.game.times.spent(row.ply))),
    column("eval_cp", &[Evals], Int32(|row| row.eval()?.centipawns())),
    column("eval_mate", &[Evals], Int32(|row| row.eval()?.moves_to_mate())),
    column("eval_after_cp", &[Evals], Int32(|row| row.eval_after()?.centipawns())),
    column("eval_after_mate", &[Evals], Int32(|row| row.eval_after()?.moves_to_mate())),
    column("depth", &[Evals], Int32(|row| row.depth())),
    column("mark", &[Marks], Ascii(|row, out| row.mark().map(|it| out.extend(it.bytes())))),
    column("comment", &[Comments], Text(|row| row.game.comments.get(row.ply + 1)?.as_deref().map(Cow::from))),
    column("turn", &[], Text(|row| Some(["white", "black"][row.turn as usize].into()))),
    column("player", &[Players], Text(|row| row.game.players[row.turn as usize].as_deref().map(Cow::from))),
    column("in_check", BOARD, Bool(|row| Some(row.position.position().is_check()))),
    column("archive", &[], Text(|row| Some(Cow::from(&*row.game.archive)))),
];

fn letter(role: Option<Role>, out: &mut Vec<u8>) -> Option<()> {
    role.map(|role| out.push(role.letter()))
}

#[derive(Clone)]
pub struct PositionTable {
    columns: Vec<&'static Column<PositionTable>>,
    requirements: Vec<Requirement>,
    filter: RowFilter,
}

impl PositionTable {
    /// No names stand for all columns.
    pub fn new(
        games: &Query,
        filter: RowFilter,
        names: &[impl AsRef<str>],
    ) -> Result<PositionTable> {
        if filter.only_matches && games.filters().iter().all(|it| it.search().is_none()) {
            return Err(Error::argument(
                "matching rows need a filter that looks at positions or moves: \
                moves, fen, pieces, material, played, ends or scout",
            ));
        }
        let columns = choose(COLUMNS, COLUMNS.len(), names)?;
        let requirements = columns.iter().flat_map(|it| it.requirements).copied().collect();
        Ok(PositionTable { columns, requirements, filter })
    }

    /// Decodes what the columns need of a batch's games, and leaves out those with no row.
    pub fn games(&self, batch: &mut Batch) -> Result<Vec<GameRows>> {
        GameRows::read(batch, &self.requirements, &self.filter)
    }

    /// Whether a row depends on all the rows before it, so that no worker can take a share alone.
    pub fn is_distinct(&self) -> bool {
        self.filter.is_distinct
    }

    /// Visits all rows of a game.
    pub fn for_each_row_of(&self, game: &GameRows, visit: impl FnMut(&PositionRow<'_>)) {
        game.for_each_row(&game.plies, &self.requirements, visit);
    }
}

impl Table for PositionTable {
    type Row<'a> = PositionRow<'a>;
    type Requirement = Requirement;
    /// Games, each with some of its `plies`.
    type Rows = Vec<(Arc<GameRows>, Vec<u32>)>;

    fn columns(&self) -> &[&'static Column<PositionTable>] {
        &self.columns
    }

    fn stored_columns(&self) -> ColumnSet {
        GameRows::columns(&self.requirements, &self.filter)
    }

    fn chunks(&self, batch: &mut Batch) -> Result<Vec<Chunk<PositionTable>>> {
        let mut chunks: Vec<Chunk<PositionTable>> = Vec::new();
        for game in self.games(batch)?.into_iter().map(Arc::new) {
            for part in game.plies.chunks(CHUNK_ROWS) {
                let last = chunks.pop_if(|last| last.len < CHUNK_ROWS);
                let mut chunk = last.unwrap_or_else(Chunk::empty);
                chunk.len += part.len();
                chunk.text_bytes = TEXT_BYTES_PER_ROW * chunk.len;
                chunk.rows.push((Arc::clone(&game), part.to_vec()));
                chunks.push(chunk);
            }
        }
        Ok(chunks)
    }

    fn drop_repeats(&self, chunk: &mut Chunk<Self>, seen: &mut SeenRows) {
        if self.filter.is_distinct {
            for (game, plies) in &mut chunk.rows {
                plies.retain(|&ply| seen.insert(game.keys[ply as usize]));
            }
            chunk.rows.retain(|(_, plies)| !plies.is_empty());
            chunk.len = chunk.rows.iter().map(|(_, plies)| plies.len()).sum();
            chunk.text_bytes = TEXT_BYTES_PER_ROW * chunk.len;
        }
    }

    #[inline]
    fn for_each_row(
        &self,
        chunk: &mut Chunk<Self>,
        mut visit: impl FnMut(&PositionRow<'_>),
    ) -> Result<()> {
        for (game, plies) in &chunk.rows {
            game.for_each_row(plies, &self.requirements, &mut visit);
        }
        Ok(())
    }
}
