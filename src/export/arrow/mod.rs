//! Games as Arrow record batches: the one table behind Parquet, Python and Spark.

mod columns;
mod fill;
mod row;

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{Field, Schema, SchemaRef};

use crate::archive::facts;
use crate::codec::Need;
use crate::error::{Error, Result};
use crate::query::Batch;
use columns::{COLUMNS, Column, Content};
use fill::Filler;
use row::{Row, Tag, Timing};

/// A choice of columns.
#[derive(Clone)]
pub struct Table {
    columns: Vec<&'static Column>,
    schema: SchemaRef,
}

impl Table {
    /// No names stand for all columns.
    pub fn new(names: &[impl AsRef<str>]) -> Result<Table> {
        let mut columns: Vec<&Column> = Vec::new();
        for name in names.iter().map(AsRef::as_ref) {
            let Some(column) = COLUMNS.iter().find(|column| column.name == name) else {
                let known = COLUMNS.each_ref().map(|column| column.name).join(", ");
                return Err(Error::argument(format_args!(
                    "there is no column \"{name}\"; there are {known}"
                )));
            };
            if columns.iter().any(|other| other.name == name) {
                return Err(Error::argument(format_args!("the column {name} is named twice")));
            }
            columns.push(column);
        }
        if columns.is_empty() {
            columns.extend(&COLUMNS);
        }
        let field = |column: &&Column| {
            let empty = Filler::new(column.content, 0, 0).finish();
            Field::new(column.name, empty.data_type().clone(), true)
        };
        let schema = Arc::new(Schema::new(columns.iter().map(field).collect::<Vec<_>>()));
        Ok(Table { columns, schema })
    }

    pub fn schema(&self) -> SchemaRef {
        Arc::clone(&self.schema)
    }

    /// A row for each game. Only what the chosen columns need is decoded.
    pub fn read(&self, batch: &mut Batch) -> Result<RecordBatch> {
        let tags = self.columns.iter().flat_map(|column| column.tags);
        let names: Vec<&[u8]> = tags.map(|tag| tag.name()).collect();
        let spellings = batch.read(|block, _| facts::spellings(block, &names))?;
        let mut tags: Vec<&[u8]> = spellings.iter().map(Vec::as_slice).collect();
        // A tag that has no column of its own comes only if some tag is asked for.
        tags.extend(names.first());
        let has = |wanted: fn(Content) -> bool| self.columns.iter().any(|it| wanted(it.content));
        let need = Need {
            moves: has(|it| matches!(it, Content::Moves | Content::Words)),
            clocks: has(|it| matches!(it, Content::Clocks)),
            evals: has(|it| matches!(it, Content::Evals)),
            all_tags: has(|it| matches!(it, Content::OtherTags)),
            tags: &tags,
            ..Need::default()
        };
        let plies: Vec<usize> = batch
            .read(|block, places| Ok(places.iter().map(|&game| block.plies(game)).collect()))?;
        let timings = if need.all_tags || names.contains(&Tag::TimeControl.name()) {
            batch.read(|block, games| facts::time_controls(block, games, Timing::new))?
        } else {
            vec![None; plies.len()]
        };
        let filler =
            |column: &&Column| Filler::new(column.content, plies.len(), plies.iter().sum());
        let mut fillers: Vec<_> = self.columns.iter().map(filler).collect();
        let mut game_facts = plies.into_iter().zip(timings);
        batch.for_each_game(need, |game| {
            let (plies, timing) = game_facts.next().expect("each game has its facts");
            let row = Row::new(game, plies, timing);
            fillers.iter_mut().for_each(|filler| filler.push(&row));
            Ok(())
        })?;
        let arrays = fillers.into_iter().map(Filler::finish).collect();
        Ok(RecordBatch::try_new(self.schema(), arrays)
            .expect("the schema comes from the same fillers"))
    }
}
