//! What a table is made of: its columns, the types that they can have, and its chunks of rows.

use std::borrow::Cow;

use crate::archive::ColumnSet;
use crate::batch::Batch;
use crate::pool::Weight;
use p16_chess::error::{Error, Result};
use p16_chess::game::ParsedGame;

/// A choice of rows and columns.
pub trait Table: Sized + Send + Sync + 'static {
    /// What the values of one row are taken from.
    type Row<'a>;
    /// Something that must be decoded or worked out for a column.
    type Requirement: Sync;
    /// What the rows of one chunk are made from.
    type Rows: Default + Send + 'static;

    fn columns(&self) -> &[&'static Column<Self>];

    /// The columns of the archive that it reads.
    fn stored_columns(&self) -> ColumnSet;

    /// Divides the rows of a batch into chunks, each of which is the work of one task.
    fn chunks(&self, batch: &mut Batch) -> Result<Vec<Chunk<Self>>>;

    /// Drops the rows that repeat earlier ones, if the table has no such rows. It is called on
    /// each chunk in order, before its rows are read.
    fn drop_repeats(&self, _chunk: &mut Chunk<Self>, _seen: &mut SeenRows) {}

    fn for_each_row(
        &self,
        chunk: &mut Chunk<Self>,
        visit: impl FnMut(&Self::Row<'_>),
    ) -> Result<()>;
}

/// The hashes of the rows so far.
pub type SeenRows = foldhash::HashSet<u128>;

/// Some consecutive rows.
pub struct Chunk<T: Table> {
    pub len: usize,
    /// About how much text of a PGN file would hold as much.
    pub text_bytes: usize,
    /// The games, if they are yet to be decoded.
    pub batch: Option<Batch>,
    pub rows: T::Rows,
}

impl<T: Table> Chunk<T> {
    pub fn empty() -> Chunk<T> {
        Chunk { len: 0, text_bytes: 0, batch: None, rows: T::Rows::default() }
    }

    /// The memory that making its rows takes.
    pub fn weight(&self) -> Weight {
        self.batch.as_ref().map_or(Weight::default(), |batch| batch.info().weight())
    }
}

pub struct Column<T: Table> {
    pub name: &'static str,
    pub requirements: &'static [T::Requirement],
    pub values: Values<T>,
}

pub const fn column<T: Table>(
    name: &'static str,
    requirements: &'static [T::Requirement],
    values: Values<T>,
) -> Column<T> {
    Column { name, requirements, values }
}

/// A function that takes a value from a row. `None` is null.
type Getter<T, V> = fn(&<T as Table>::Row<'_>) -> Option<V>;
/// A function that passes on each name and value of a row's tags.
type TagLister<T> = fn(&<T as Table>::Row<'_>, &mut dyn FnMut(&str, &str));

/// The type of a column, and how its value is taken from a row.
pub enum Values<T: Table> {
    /// Appends ASCII that p16 makes, and that JSON takes with no escapes.
    Ascii(fn(&T::Row<'_>, &mut Vec<u8>) -> Option<()>),
    Text(for<'a> fn(&'a T::Row<'_>) -> Option<Cow<'a, str>>),
    /// Text, given as a tag's value is written in PGN.
    Tag(for<'a> fn(&'a T::Row<'_>) -> Option<&'a [u8]>),
    Bool(Getter<T, bool>),
    UInt16(Getter<T, u16>),
    Int32(Getter<T, i32>),
    Int64(Getter<T, i64>),
    UInt64(Getter<T, u64>),
    /// The function gives milliseconds.
    Seconds(Getter<T, u32>),
    /// The function gives a date as `yyyymmdd`. One that names no single day is null.
    Date(Getter<T, u32>),
    /// The function gives a whole date, and the seconds of that day in UTC.
    Timestamp(Getter<T, (u32, u32)>),
    /// A list with an item for each ply of a game.
    Plies(PlyList, for<'a> fn(&'a T::Row<'_>) -> &'a ParsedGame),
    Map(TagLister<T>),
    /// The same as JSON text, for readers that have no maps.
    MapAsJson(TagLister<T>),
}

#[derive(Clone, Copy)]
pub enum PlyList {
    Uci,
    San,
    Words,
    /// Null for a game that has none, and so are its evaluations.
    Clocks,
    Evals,
}

/// The named columns in that order, or the `usual` first ones if none is named. A name may be
/// several, with commas or spaces between them.
pub fn choose<T: Table>(
    all: &'static [Column<T>],
    usual: usize,
    names: &[impl AsRef<str>],
) -> Result<Vec<&'static Column<T>>> {
    let mut chosen: Vec<&Column<T>> = Vec::new();
    for name in names.iter().flat_map(|names| split(names.as_ref())) {
        let Some(column) = all.iter().find(|column| column.name == name) else {
            let known = all.iter().map(|column| column.name).collect::<Vec<_>>().join(", ");
            return Err(Error::argument(format_args!(
                "there is no column \"{name}\"; there are {known}"
            )));
        };
        if chosen.iter().any(|other| other.name == name) {
            return Err(Error::argument(format_args!("the column {name} is named twice")));
        }
        chosen.push(column);
    }
    Ok(if chosen.is_empty() { all[..usual].iter().collect() } else { chosen })
}

/// A text with no name in it stays whole, so that it is refused and not taken for all columns.
fn split(names: &str) -> Vec<&str> {
    let parts = names.split(',').flat_map(str::split_whitespace);
    Some(Vec::from_iter(parts)).filter(|parts| !parts.is_empty()).unwrap_or_else(|| vec![names])
}
