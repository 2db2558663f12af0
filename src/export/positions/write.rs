//! Writes the positions of a selection to a file, with the rows made on all cores and put in order.

use std::path::Path;
use std::sync::Arc;

use super::{PositionFormat, PositionOptions, PositionTable, RowChunk};
use crate::export::csv::CsvLines;
use crate::query::{Batch, Selection};
use crate::runner::Runner;
use crate::storage::Content;
use crate::threads::Pool;
use p16_chess::error::Result;
use p16_chess::rules::FullPosition;

/// What [`Job::positions`](crate::Job::positions) wrote.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PositionTotals {
    /// The games that were selected, with any that had no row.
    pub games: u64,
    /// The rows.
    pub positions: u64,
    /// The problem games that were met, which are known only up to their problem.
    pub searched_in_part: u64,
}

impl Runner<'_> {
    /// Writes a row for each move of each game.
    pub fn positions(
        &mut self,
        games: &Selection,
        output: &Path,
        options: &PositionOptions,
    ) -> Result<PositionTotals> {
        let table = Arc::new(options.table(games)?);
        let to_text: fn(&PositionTable, &RowChunk) -> Vec<u8> = match options.format {
            PositionFormat::Fen => |table, chunk| table.lines(chunk, FullPosition::write_fen),
            PositionFormat::Epd => |table, chunk| table.lines(chunk, FullPosition::write_epd),
            PositionFormat::Csv => PositionTable::csv,
            PositionFormat::Jsonl => PositionTable::jsonl,
            #[cfg(feature = "parquet")]
            PositionFormat::Parquet => return self.positions_as_parquet(games, output, &table),
        };
        let mut output = self.output(output, Content::Text, &games.paths())?;
        if options.format == PositionFormat::Csv {
            output.put(&CsvLines::header(table.columns.iter().map(|column| column.name)))?;
        }
        let pool = self.pool()?;
        let mut queue = pool.queue();
        let totals = self.for_each_chunk(games, &pool, &table, |chunk| {
            let table = Arc::clone(&table);
            queue.push(move || to_text(&table, &chunk));
            queue.make_room().map_or(Ok(()), |text| output.put(&text))
        })?;
        while let Some(text) = queue.pop() {
            output.put(&text)?;
        }
        output.commit().map(|()| totals)
    }

    #[cfg(feature = "parquet")]
    fn positions_as_parquet(
        &mut self,
        games: &Selection,
        output: &Path,
        table: &Arc<PositionTable>,
    ) -> Result<PositionTotals> {
        const GROUP_ROWS: usize = 1 << 20;
        let mut output = self.output(output, Content::Binary, &games.paths())?;
        let pool = self.pool()?;
        let mut file =
            crate::export::parquet::ParquetFile::new(&mut output, table.schema(), &pool)?;
        let mut add_group = |chunks: Vec<RowChunk>| {
            let table = Arc::clone(table);
            file.add_row_group(chunks.into_iter().map(move |it| Ok(table.record_batch(&it))))
        };
        let mut group = Vec::new();
        let mut rows = 0;
        let totals = self.for_each_chunk(games, &pool, table, |chunk| {
            if rows >= GROUP_ROWS {
                add_group(std::mem::take(&mut group))?;
                rows = 0;
            }
            rows += chunk.rows;
            group.push(chunk);
            Ok(())
        })?;
        if !group.is_empty() {
            add_group(group)?;
        }
        file.finish(|| self.report(games.blocks(), Some(games.blocks())))?;
        output.commit().map(|()| totals)
    }

    fn for_each_chunk(
        &mut self,
        games: &Selection,
        pool: &Pool,
        table: &Arc<PositionTable>,
        mut take: impl FnMut(RowChunk) -> Result<()>,
    ) -> Result<PositionTotals> {
        let games = &games.reading(table.stored_columns());
        let table = Arc::clone(table);
        let decode = move |batch: &mut Batch| table.games(batch).map(RowChunk::split);
        let mut positions = 0;
        let found = self.run(games, pool, decode, |chunks| {
            positions += chunks.iter().map(|chunk| chunk.rows as u64).sum::<u64>();
            chunks.into_iter().try_for_each(&mut take)
        })?;
        Ok(PositionTotals {
            games: found.games,
            positions,
            searched_in_part: found.searched_in_part,
        })
    }
}
