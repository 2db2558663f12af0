//! Games as Arrow record batches: the one table behind Parquet, Python and Spark.

mod builder;
mod columns;
#[cfg(feature = "parquet")]
pub mod csv;
mod move_dictionary;
mod row;
mod tag_slots;

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{Field, Schema, SchemaRef};

use crate::archive::{ColumnSet, facts};
use crate::opening;
use crate::query::{Batch, Game};
use builder::ArrayBuilder;
use columns::{COLUMNS, ColumnValues, TableColumn};
use p16_chess::error::Result;
use p16_chess::game::CLOCK_TAGS;
use p16_codec::Need;
use row::{BlockFacts, Row, Timing, lacks_opening_tag};
use tag_slots::{KnownTag, TagSlots};

/// A choice of columns.
#[derive(Clone)]
pub struct Table {
    columns: Vec<&'static TableColumn>,
    schema: SchemaRef,
}

impl Table {
    /// An empty list stands for all columns but `tags_json`.
    pub fn new(names: &[impl AsRef<str>]) -> Result<Table> {
        let mut columns = super::columns::choose(&COLUMNS, |column| column.name, names)?;
        columns
            .retain(|it| !names.is_empty() || !matches!(it.values, ColumnValues::OtherTagsAsJson));
        Ok(Table::of(columns))
    }

    fn of(columns: Vec<&'static TableColumn>) -> Table {
        let field = |column: &&TableColumn| {
            let empty = ArrayBuilder::new(column.values, 0, 0).finish();
            Field::new(column.name, empty.data_type().clone(), true)
        };
        let schema = Arc::new(Schema::new(columns.iter().map(field).collect::<Vec<_>>()));
        Table { columns, schema }
    }

    /// The same table with its moves as keys of a dictionary, which Parquet stores alike but sooner.
    #[cfg(feature = "parquet")]
    pub fn with_move_keys(&self) -> Table {
        let replace = |&column: &&'static TableColumn| match column.values {
            ColumnValues::Moves => &columns::MOVE_KEYS,
            _ => column,
        };
        Table::of(self.columns.iter().map(replace).collect())
    }

    pub fn schema(&self) -> SchemaRef {
        Arc::clone(&self.schema)
    }

    fn has(&self, wanted: fn(ColumnValues) -> bool) -> bool {
        self.columns.iter().any(|it| wanted(it.values))
    }

    fn tag_names(&self) -> Vec<&'static [u8]> {
        let own = self.columns.iter().flat_map(|column| column.tags).map(|tag| tag.name());
        let has_clocks = self.has(|it| matches!(it, ColumnValues::Clocks));
        own.chain(CLOCK_TAGS.into_iter().filter(|_| has_clocks)).collect()
    }

    /// Whether a game's date is needed. UTCDate is no timestamp, and stays among the other tags,
    /// where it is not the game's date.
    fn needs_dates(&self) -> bool {
        use ColumnValues::{Date, OtherTags, OtherTagsAsJson, Timestamp};
        self.has(|it| matches!(it, Date | Timestamp | OtherTags | OtherTagsAsJson))
    }

    fn need<'a>(&self, tags: &'a [&'a [u8]]) -> Need<'a> {
        Need {
            moves: self.has(ColumnValues::needs_moves),
            clocks: self.has(|it| matches!(it, ColumnValues::Clocks)),
            evals: self.has(|it| matches!(it, ColumnValues::Evals)),
            all_tags: self
                .has(|it| matches!(it, ColumnValues::OtherTags | ColumnValues::OtherTagsAsJson)),
            tags,
            ..Need::default()
        }
    }

    /// The stored columns that it reads.
    pub fn stored_columns(&self) -> ColumnSet {
        let dates: &[_] = if self.needs_dates() { &["UTCDate", "Date"] } else { &[] };
        ColumnSet::from(self.need(&self.tag_names())).with_tags(dates)
    }

    /// A row for each game. Only what the chosen columns need is decoded.
    pub fn read(&self, batch: &mut Batch) -> Result<RecordBatch> {
        let names = self.tag_names();
        let tags = batch.read(|block, _| facts::tags_to_fill(block, &names))?;
        let tags: Vec<&[u8]> = tags.iter().map(Vec::as_slice).collect();
        let need = self.need(&tags);
        let plies: Vec<usize> =
            batch.read(|block, games| Ok(games.iter().map(|&game| block.plies(game)).collect()))?;
        let timings = if need.all_tags || names.contains(&KnownTag::TimeControl.name()) {
            batch.read(|block, games| {
                facts::time_controls(block, games, |it| Some(Timing::new(it)))
            })?
        } else {
            vec![None; plies.len()]
        };
        let dates = if self.needs_dates() {
            batch.read(|block, games| facts::dates(block, games))?
        } else {
            vec![None; plies.len()]
        };
        let builder = |column: &&TableColumn| {
            ArrayBuilder::new(column.values, plies.len(), plies.iter().sum())
        };
        let mut builders: Vec<_> = self.columns.iter().map(builder).collect();
        let archive = batch.archive.clone();
        let mut slots = TagSlots::default();
        let mut opening_tags = vec![KnownTag::Eco, KnownTag::Opening];
        opening_tags.retain(|tag| names.contains(&tag.name()));
        let mut game = Game::blank();
        for (at, ((plies, timing), date)) in plies.into_iter().zip(timings).zip(dates).enumerate() {
            batch.fill(at, need, &mut game)?;
            let slots = slots.of(&game.parsed.tags.frame);
            let opening = match opening_tags.iter().any(|&tag| lacks_opening_tag(&game, slots, tag))
            {
                false => None,
                true if need.moves => opening::of_game(&game.parsed.start, &game.parsed.words),
                true => batch.read(|block, games| opening::of_stored_game(block, games[at]))?,
            };
            let facts = BlockFacts { archive: archive.name(), plies, timing, date, opening };
            let row = Row::new(&game, slots, facts);
            builders.iter_mut().for_each(|builder| builder.push(&row));
        }
        let arrays = builders.into_iter().map(ArrayBuilder::finish).collect();
        Ok(RecordBatch::try_new(self.schema(), arrays)
            .expect("the schema comes from the same builders"))
    }
}
