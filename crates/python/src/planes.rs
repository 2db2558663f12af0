//! Batches of board planes for training. Rows wait in a compact form, in which those of thousands
//! of games are shuffled together, and become planes only as they are handed out.

use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use super::shard::Shard;
use p16_chess::word::{Bitboard, Color, Role, Square, Word};
use p16_read::table::positions::{GameRows, PositionRow, PositionTable};

/// The columns whose requirements a `PackedRow` is made from.
pub const COLUMNS: [&str; 4] = ["fen", "elo", "clock", "eval_cp"];
const PLANES: usize = 18;
/// How many rows, at least, are shuffled together.
const SHUFFLE_WINDOW: usize = 1 << 18;

/// What `p16.PositionBatch` holds of one row.
struct PackedRow {
    /// As `Bitboard::by_rank` gives them, and so are all sets here.
    roles: [u64; 6],
    /// The pieces that are shown as White's.
    white: u64,
    en_passant: u64,
    /// The planes that are all ones or all zeros: White to move, and castling K, Q, k and q.
    flags: [bool; 5],
    is_whites_move: bool,
    result: u8,
    word: u16,
    elos: [i32; 2],
    clock: f32,
    centipawns: f32,
    game: u64,
    ply: u32,
}

impl PackedRow {
    fn new(row: &PositionRow<'_>, flip: bool) -> PackedRow {
        let board = row.board();
        // The side that is shown as White, at the bottom.
        let near = if flip { row.turn } else { Color::White };
        let shown = |squares: Bitboard| match near {
            Color::White => squares.by_rank(),
            Color::Black => squares.by_rank().swap_bytes(),
        };
        let rights = row.position.position().rights();
        let may_castle = |side: Color, long: bool| {
            let mut rooks = (rights.castling & board.color(side)).squares();
            rooks.any(|rook| (rook < board.king(side)) == long)
        };
        PackedRow {
            roles: Role::ALL.map(|role| shown(board.role(role))),
            white: shown(board.color(near)),
            en_passant: shown(rights.en_passant.map_or(Bitboard::EMPTY, Square::bit)),
            flags: [
                row.turn == near,
                may_castle(near, false),
                may_castle(near, true),
                may_castle(near.other(), false),
                may_castle(near.other(), true),
            ],
            is_whites_move: row.turn == Color::White,
            result: row.game.outcome as u8,
            word: row.word.unwrap_or(Word::NULL).seen_by(near).bits(),
            elos: [row.turn, row.turn.other()].map(|side| row.rating(side).unwrap_or(0)),
            clock: row.clock().map_or(f32::NAN, |millis| millis as f32 / 1000.0),
            centipawns: row
                .eval()
                .and_then(|it| it.centipawns())
                .map_or(f32::NAN, |number| number as f32),
            game: row.game.number,
            ply: row.ply as u32,
        }
    }

    fn write_planes(&self, planes: &mut [[u8; 64]]) {
        /// By the bits of a rank, a byte for each of its squares.
        static RANKS: [[u8; 8]; 256] = {
            let mut ranks = [[0; 8]; 256];
            let mut at = 0;
            while at < 256 * 8 {
                ranks[at / 8][at % 8] = ((at / 8) >> (at % 8)) as u8 & 1;
                at += 1;
            }
            ranks
        };
        let mut sets = [self.en_passant; PLANES];
        sets[..6].copy_from_slice(&self.roles.map(|role| role & self.white));
        sets[6..12].copy_from_slice(&self.roles.map(|role| role & !self.white));
        sets[12..17].copy_from_slice(&self.flags.map(|flag| u64::from(flag) * u64::MAX));
        for (plane, set) in planes.iter_mut().zip(sets) {
            plane.copy_from_slice(
                set.to_le_bytes().map(|rank| RANKS[usize::from(rank)]).as_flattened(),
            );
        }
    }
}

/// One worker's rows.
#[pyclass(module = "p16._native")]
pub struct Planes {
    games: Shard<GameRows>,
    table: PositionTable,
    flip: bool,
    window: Vec<PackedRow>,
    /// How many of `window` were handed out.
    taken: usize,
}

impl Planes {
    pub fn new(games: Shard<GameRows>, table: PositionTable, flip: bool) -> Planes {
        Planes { games, table, flip, window: Vec::new(), taken: 0 }
    }

    /// Adds the rows of the next games, or of as many as fill a window to shuffle.
    /// Returns whether there were any.
    fn refill(&mut self, py: Python<'_>) -> PyResult<bool> {
        const UNSHUFFLED_ROWS: usize = 1 << 12;
        let wanted = if self.games.is_shuffled() { SHUFFLE_WINDOW } else { UNSHUFFLED_ROWS };
        let games = self.games.take(py, wanted, |game| game.plies.len())?;
        self.window.drain(..std::mem::take(&mut self.taken));
        let left_over = self.window.len();
        py.detach(|| {
            for game in &games {
                self.table
                    .for_each_row_of(game, |row| self.window.push(PackedRow::new(row, self.flip)));
            }
            self.games.shuffle(&mut self.window[left_over..]);
        });
        Ok(self.window.len() > left_over)
    }
}

#[pymethods]
impl Planes {
    /// The next rows, as the bytes of the fields of `p16.PositionBatch`, in their order.
    fn take<'py>(
        &mut self,
        py: Python<'py>,
        size: usize,
    ) -> PyResult<Option<[Bound<'py, PyByteArray>; 10]>> {
        while self.window.len() - self.taken < size && self.refill(py)? {}
        let rest = &self.window[self.taken..];
        let rows = &rest[..size.min(rest.len())];
        if rows.is_empty() {
            return Ok(None);
        }
        let planes = PyByteArray::new_with(py, rows.len() * PLANES * 64, |bytes| {
            let boards = bytes.as_chunks_mut().0.chunks_exact_mut(PLANES);
            boards.zip(rows).for_each(|(planes, row)| row.write_planes(planes));
            Ok(())
        })?;
        self.taken += rows.len();
        Ok(Some([
            planes,
            field(py, rows, |it| it.word.to_ne_bytes()),
            field(py, rows, |it| it.elos[0].to_ne_bytes()),
            field(py, rows, |it| it.elos[1].to_ne_bytes()),
            field(py, rows, |it| it.clock.to_ne_bytes()),
            field(py, rows, |it| it.centipawns.to_ne_bytes()),
            field(py, rows, |it| [it.result]),
            field(py, rows, |it| it.game.to_ne_bytes()),
            field(py, rows, |it| it.ply.to_ne_bytes()),
            field(py, rows, |it| [it.is_whites_move.into()]),
        ]))
    }
}

fn field<'py, const N: usize>(
    py: Python<'py>,
    rows: &[PackedRow],
    bytes: impl Fn(&PackedRow) -> [u8; N],
) -> Bound<'py, PyByteArray> {
    PyByteArray::new(py, rows.iter().map(bytes).collect::<Vec<_>>().as_flattened())
}
