//! The table of positions, with a row for each move of each game. A block's games are decoded
//! once, and then cut into chunks of rows, each of which one task replays and writes out.

#[cfg(any(feature = "parquet", feature = "python"))]
mod arrow;
mod columns;
mod games;
mod options;
mod row;
mod text;
mod write;

use crate::archive::ColumnSet;
use crate::query::{Batch, Selection};
use columns::{COLUMNS, PositionColumn};
use games::RowFilter;
pub use games::{GameRows, Ingredient, RowChunk};
pub use options::{PositionFormat, PositionOptions};
use p16_chess::error::{Error, Result};
pub use row::PositionRow;
pub use write::PositionTotals;

/// A choice of rows and columns.
#[derive(Clone)]
pub struct PositionTable {
    columns: Vec<&'static PositionColumn>,
    ingredients: Vec<Ingredient>,
    filter: RowFilter,
}

impl PositionTable {
    /// No names stand for all columns.
    pub fn new(
        games: &Selection,
        filter: RowFilter,
        names: &[impl AsRef<str>],
    ) -> Result<PositionTable> {
        if filter.only_matches && !games.has_search() {
            return Err(Error::argument(
                "matching rows need a filter that looks at positions or moves: \
                moves, fen, pieces, material, played, ends or scout",
            ));
        }
        let columns = super::columns::choose(&COLUMNS, |column| column.name, names)?;
        let ingredients = columns.iter().flat_map(|it| it.ingredients).copied().collect();
        Ok(PositionTable { columns, ingredients, filter })
    }

    /// The stored columns that it reads.
    pub fn stored_columns(&self) -> ColumnSet {
        GameRows::columns(&self.ingredients, &self.filter)
    }

    /// Decodes what the columns need of a batch's games, and leaves out those with no row.
    pub fn games(&self, batch: &mut Batch) -> Result<Vec<GameRows>> {
        GameRows::read(batch, &self.ingredients, &self.filter)
    }

    #[inline]
    pub fn for_each_row(&self, chunk: &RowChunk, mut visit: impl FnMut(&PositionRow<'_>)) {
        for (game, range) in &chunk.parts {
            game.for_each_row(range.clone(), &self.ingredients, &mut visit);
        }
    }
}
