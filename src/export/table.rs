//! Writes either table as text, with the rows made on all cores and put in order.

use std::path::Path;
use std::sync::Arc;

use crate::archive::Selection;
use crate::job::Job;
use crate::storage::{Content, Output};
use p16_chess::error::Result;
use p16_read::Batch;
use p16_read::aggregate::{Found, for_each};
use p16_read::table::csv::CsvLines;
use p16_read::table::{Chunk, SeenRows, Table, text};

/// The games that were selected, and the rows that were written.
pub type Written = (Found, u64);

impl Job<'_> {
    pub(super) fn write_csv<T: Table>(
        &mut self,
        games: &Selection,
        output: &Path,
        table: T,
    ) -> Result<Written> {
        let mut output = self.output(output, Content::Text, &games.paths)?;
        output.put(&CsvLines::header(table.columns().iter().map(|column| column.name)))?;
        let is_for_terminal = output.is_terminal();
        self.write_text(games, output, table, move |table, chunk| {
            text::csv(table, chunk, is_for_terminal)
        })
    }

    pub(super) fn write_text<T: Table>(
        &mut self,
        games: &Selection,
        mut output: Output,
        table: T,
        to_text: impl Fn(&T, &mut Chunk<T>) -> Result<Vec<u8>> + Copy + Send + 'static,
    ) -> Result<Written> {
        let table = Arc::new(table);
        let mut queue = self.runner.pool()?.queue::<Result<Vec<u8>>>();
        let written = self.for_each_chunk(games, &table, |mut chunk| {
            while let Some(text) = queue.make_room_for(chunk.weight()) {
                output.put(&text?)?;
            }
            let table = Arc::clone(&table);
            queue.push_weighted(chunk.weight(), move || to_text(&table, &mut chunk));
            Ok(())
        })?;
        while let Some(text) = queue.pop() {
            output.put(&text?)?;
        }
        output.commit().map(|()| written)
    }

    pub(super) fn for_each_chunk<T: Table>(
        &mut self,
        games: &Selection,
        table: &Arc<T>,
        mut take: impl FnMut(Chunk<T>) -> Result<()>,
    ) -> Result<Written> {
        let (cutter, mut seen, mut rows) = (Arc::clone(table), SeenRows::default(), 0);
        let cut = move |batch: &mut Batch| cutter.chunks(batch);
        let found =
            for_each(&mut self.runner, &games.query, table.stored_columns(), cut, |chunks| {
                chunks.into_iter().try_for_each(|mut chunk| {
                    table.drop_repeats(&mut chunk, &mut seen);
                    rows += chunk.len as u64;
                    if chunk.len == 0 { Ok(()) } else { take(chunk) }
                })
            })?;
        Ok((found, rows))
    }
}
