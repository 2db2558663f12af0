//! Rows as Arrow record batches, for Parquet, Python and Spark.

use std::sync::Arc;

use arrow_array::builder::{
    ArrayBuilder, BinaryBuilder, BooleanBuilder, Int32Builder, MapBuilder, PrimitiveBuilder,
    StringBuilder,
};
use arrow_array::types::{
    Date32Type, Float64Type, Int32Type, Int64Type, TimestampMicrosecondType, UInt16Type,
    UInt32Type, UInt64Type,
};
use arrow_array::{
    ArrayRef, ArrowPrimitiveType, BinaryArray, DictionaryArray, Float64Array, ListArray,
    RecordBatch, StringArray, StructArray, UInt16Array,
};
use arrow_buffer::{NullBufferBuilder, OffsetBuffer};
use arrow_schema::{DataType, Field, SchemaRef};

use super::column::{Chunk, PlyList, Table, Values};
use super::move_dictionary;
use p16_chess::error::Result;
use p16_chess::game::facts::days_since_1970;
use p16_chess::game::{Clock, ParsedGame, Score, TagSection, decode_text, uci};

/// How the lists of moves are held.
#[derive(Clone, Copy, PartialEq)]
pub enum MoveEncoding {
    Text,
    /// As keys of a dictionary. Parquet stores the same for those, but sooner.
    Keys,
}

pub fn schema(table: &impl Table) -> SchemaRef {
    record_batch(table, &mut Chunk::empty(), MoveEncoding::Text).expect("no game is read").schema()
}

pub fn record_batch<T: Table>(
    table: &T,
    chunk: &mut Chunk<T>,
    moves: MoveEncoding,
) -> Result<RecordBatch> {
    let extent = chunk.batch.as_ref().map(|batch| batch.info().extent).unwrap_or_default();
    let plies = extent.plies * chunk.len / extent.games.max(1);
    let columns = table.columns().iter();
    let mut sinks: Vec<_> =
        columns.clone().map(|it| sink_for(&it.values, chunk.len, plies, moves)).collect();
    table.for_each_row(chunk, |row| sinks.iter_mut().for_each(|sink| sink.push(row)))?;
    let arrays = columns.zip(sinks).map(|(column, sink)| (column.name, sink.finish(), true));
    Ok(RecordBatch::try_from_iter_with_nullable(arrays).expect("each column has every row"))
}

/// An array that is built a row at a time.
trait Sink<T: Table> {
    fn push(&mut self, row: &T::Row<'_>);
    fn finish(self: Box<Self>) -> ArrayRef;
}

/// A builder, the function that appends a row's value to it, and the one that makes its array.
impl<T: Table, B, P: FnMut(&mut B, &T::Row<'_>), F: FnOnce(B) -> ArrayRef> Sink<T> for (B, P, F) {
    fn push(&mut self, row: &T::Row<'_>) {
        self.1(&mut self.0, row);
    }

    fn finish(self: Box<Self>) -> ArrayRef {
        self.2(self.0)
    }
}

fn sink<T: Table, B: 'static>(
    builder: B,
    push: impl FnMut(&mut B, &T::Row<'_>) + 'static,
    finish: impl FnOnce(B) -> ArrayRef + 'static,
) -> Box<dyn Sink<T>> {
    Box::new((builder, push, finish))
}

fn finish(mut builder: impl ArrayBuilder) -> ArrayRef {
    builder.finish()
}

fn numbers<T: Table, N: ArrowPrimitiveType>(
    rows: usize,
    mut number: impl FnMut(&T::Row<'_>) -> Option<N::Native> + 'static,
) -> Box<dyn Sink<T>> {
    sink::<T, _>(
        PrimitiveBuilder::<N>::with_capacity(rows),
        move |it, row| it.append_option(number(row)),
        finish,
    )
}

/// `rows` and `plies` say how much room to make.
fn sink_for<T: Table>(
    values: &'static Values<T>,
    rows: usize,
    plies: usize,
    moves: MoveEncoding,
) -> Box<dyn Sink<T>> {
    let texts = || StringBuilder::with_capacity(rows, 16 * rows);
    match *values {
        Values::Ascii(_) | Values::MapAsJson(_) => {
            let mut text = Vec::new();
            let push = move |texts: &mut StringBuilder, row: &T::Row<'_>| {
                text.clear();
                texts.append_option(values.write(row, &mut text).and(str::from_utf8(&text).ok()));
            };
            sink::<T, _>(texts(), push, finish)
        }
        Values::Text(text) => {
            sink::<T, _>(texts(), move |it, row| it.append_option(text(row)), finish)
        }
        Values::Tag(value) => sink::<T, _>(
            BinaryBuilder::with_capacity(rows, 16 * rows),
            move |it, row| it.append_option(value(row)),
            |mut values| Arc::new(unescape_all(&values.finish())),
        ),
        Values::Bool(value) => sink::<T, _>(
            BooleanBuilder::with_capacity(rows),
            move |it, row| it.append_option(value(row)),
            finish,
        ),
        Values::UInt16(number) => numbers::<T, UInt16Type>(rows, number),
        Values::Int32(number) => numbers::<T, Int32Type>(rows, number),
        Values::Int64(number) => numbers::<T, Int64Type>(rows, number),
        Values::UInt64(number) => numbers::<T, UInt64Type>(rows, number),
        Values::Seconds(millis) => {
            numbers::<T, Float64Type>(rows, move |row| Some(f64::from(millis(row)?) / 1000.0))
        }
        Values::Date(date) => {
            // Most rows have the date of the row before.
            let mut last = (None, None);
            numbers::<T, Date32Type>(rows, move |row| {
                let date = date(row);
                if date != last.0 {
                    last = (date, date.and_then(days_since_1970).map(|days| days as i32));
                }
                last.1
            })
        }
        Values::Timestamp(timestamp) => {
            let micros = |(date, time)| {
                Some((days_since_1970(date)? * 86_400 + i64::from(time)) * 1_000_000)
            };
            let times = PrimitiveBuilder::<TimestampMicrosecondType>::with_capacity(rows);
            sink::<T, _>(
                times.with_timezone("UTC"),
                move |it, row| it.append_option(timestamp(row).and_then(micros)),
                finish,
            )
        }
        Values::Plies(list, game) => sink::<T, _>(
            ListBuilder::new(list, plies, moves),
            move |it, row| it.push(game(row)),
            ListBuilder::finish,
        ),
        Values::Map(list) => {
            let push = move |map: &mut MapBuilder<StringBuilder, StringBuilder>,
                             row: &T::Row<'_>| {
                list(row, &mut |name, value| {
                    map.keys().append_value(name);
                    map.values().append_value(value);
                });
                map.append(true).expect("each name has a value");
            };
            sink::<T, _>(MapBuilder::new(None, texts(), texts()), push, finish)
        }
    }
}

/// Values are mostly UTF-8 with no escape, which is checked for all at once.
fn unescape_all(values: &BinaryArray) -> StringArray {
    match StringArray::try_from_binary(values.clone()) {
        Ok(texts) if !values.value_data().contains(&b'\\') => texts,
        _ => values.iter().map(|value| value.map(TagSection::unescape)).collect(),
    }
}

/// Builds a list for each game, with an item for each ply.
struct ListBuilder {
    /// Where each game's list starts. They cannot overflow, since a block's plies fit an `i32`.
    offsets: Vec<i32>,
    has_list: NullBufferBuilder,
    items: PlyItems,
}

enum PlyItems {
    /// The text of all moves and where each starts, and whether they are in SAN.
    Moves(Vec<u8>, Vec<i32>, bool),
    MoveKeys(Vec<u16>),
    /// Keys, the key of each SAN by its bits, and the texts that the keys stand for.
    SanKeys(Vec<u32>, foldhash::HashMap<u64, u32>, Box<StringBuilder>),
    Words(Vec<u16>),
    /// Seconds, and which plies have them.
    Clocks(Vec<f64>, NullBufferBuilder),
    /// Centipawns, mates, and which plies have either.
    Evals(Box<[Int32Builder; 2]>, NullBufferBuilder),
}

impl ListBuilder {
    fn new(list: PlyList, plies: usize, moves: MoveEncoding) -> ListBuilder {
        let items = match list {
            PlyList::Uci if moves == MoveEncoding::Keys => {
                PlyItems::MoveKeys(Vec::with_capacity(plies))
            }
            PlyList::San if moves == MoveEncoding::Keys => {
                PlyItems::SanKeys(Vec::with_capacity(plies), Default::default(), Box::default())
            }
            PlyList::Uci | PlyList::San => {
                let mut starts = Vec::with_capacity(plies + 1);
                starts.push(0);
                PlyItems::Moves(Vec::with_capacity(5 * plies), starts, matches!(list, PlyList::San))
            }
            PlyList::Words => PlyItems::Words(Vec::with_capacity(plies)),
            PlyList::Clocks => {
                PlyItems::Clocks(Vec::with_capacity(plies), NullBufferBuilder::new(0))
            }
            PlyList::Evals => PlyItems::Evals(Box::default(), NullBufferBuilder::new(0)),
        };
        ListBuilder { offsets: vec![0], has_list: NullBufferBuilder::new(0), items }
    }

    fn push(&mut self, game: &ParsedGame) {
        let end = match &mut self.items {
            PlyItems::Moves(text, starts, false) => {
                uci::write_all(game, text, |text| starts.push(text.len() as i32));
                starts.len() - 1
            }
            PlyItems::Moves(text, starts, true) => {
                for san in game.sans().iter() {
                    san.write(text);
                    starts.push(text.len() as i32);
                }
                starts.len() - 1
            }
            PlyItems::MoveKeys(keys) => {
                move_dictionary::push_keys(game, keys);
                keys.len()
            }
            PlyItems::SanKeys(keys, known, texts) => {
                keys.extend(game.sans().iter().map(|san| {
                    *known.entry(san.bits()).or_insert_with(|| {
                        texts.append_value(decode_text(&san.padded()[..san.len()]));
                        texts.len() as u32 - 1
                    })
                }));
                keys.len()
            }
            PlyItems::Words(words) => {
                words.extend(game.words.iter().map(|word| word.bits()));
                words.len()
            }
            PlyItems::Clocks(seconds, valid) => {
                let clocks = game.clocks_left();
                let each = clocks.iter().map(|clock| clock.millis());
                seconds.extend(each.clone().map(|millis| f64::from(millis.unwrap_or(0)) / 1000.0));
                match clocks.contains(&Clock::NONE) {
                    true => each.for_each(|millis| valid.append(millis.is_some())),
                    false => valid.append_n_non_nulls(clocks.len()),
                }
                seconds.len()
            }
            PlyItems::Evals(numbers, valid) => {
                for eval in game.scores() {
                    numbers[0].append_option(eval.and_then(Score::centipawns));
                    numbers[1].append_option(eval.and_then(Score::moves_to_mate));
                    valid.append(eval.is_some());
                }
                valid.len()
            }
        } as i32;
        let may_be_null = matches!(self.items, PlyItems::Clocks(..) | PlyItems::Evals(..));
        self.has_list.append(!may_be_null || self.offsets.last() != Some(&end));
        self.offsets.push(end);
    }

    fn finish(mut self) -> ArrayRef {
        let items: ArrayRef = match self.items {
            PlyItems::Moves(text, starts, _) => {
                Arc::new(StringArray::new(OffsetBuffer::new(starts.into()), text.into(), None))
            }
            PlyItems::MoveKeys(keys) => Arc::new(move_dictionary::array(keys)),
            PlyItems::SanKeys(keys, _, texts) => {
                Arc::new(DictionaryArray::<UInt32Type>::new(keys.into(), finish(*texts)))
            }
            PlyItems::Words(words) => Arc::new(UInt16Array::from(words)),
            PlyItems::Clocks(seconds, mut valid) => {
                Arc::new(Float64Array::new(seconds.into(), valid.finish()))
            }
            PlyItems::Evals(numbers, mut valid) => {
                let fields = ["cp", "mate"].map(|name| Field::new(name, DataType::Int32, true));
                let fields = fields.into_iter().collect();
                Arc::new(StructArray::new(fields, numbers.map(finish).into(), valid.finish()))
            }
        };
        let field = Arc::new(Field::new_list_field(items.data_type().clone(), true));
        Arc::new(ListArray::new(
            field,
            OffsetBuffer::new(self.offsets.into()),
            items,
            self.has_list.finish(),
        ))
    }
}
