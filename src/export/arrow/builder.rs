//! Builds the Arrow array of one column, a game at a time.

use std::borrow::Cow;
use std::sync::Arc;

use arrow_array::builder::{
    BinaryBuilder, Date32Builder, Int32Builder, Int64Builder, MapBuilder, StringBuilder,
    TimestampMicrosecondBuilder,
};
use arrow_array::{
    ArrayRef, BinaryArray, Float64Array, ListArray, StringArray, StructArray, UInt16Array,
};
use arrow_buffer::{NullBufferBuilder, OffsetBuffer};
use arrow_schema::{DataType, Field};

use super::columns::ColumnValues;
use super::move_dictionary;
use super::row::Row;
use super::tag_slots::KnownTag;
use p16_chess::game::{Clock, ParsedGame, Score, TagSection, facts, uci};

pub enum ArrayBuilder {
    Text(StringBuilder, for<'a> fn(&Row<'a>) -> Option<Cow<'a, str>>),
    Tag(BinaryBuilder, KnownTag),
    Integer(Int32Builder, fn(&Row<'_>) -> Option<i32>),
    GameNumber(Int64Builder),
    Timestamp(TimestampMicrosecondBuilder),
    Date(Date32Builder),
    /// The text of all moves, where each starts, and what appends a game's to those two.
    Moves(ListOffsets, Vec<u8>, Vec<i32>, fn(&ParsedGame, &mut Vec<u8>, &mut Vec<i32>)),
    MoveKeys(ListOffsets, Vec<u16>),
    Words(ListOffsets, Vec<u16>),
    /// Seconds, and which plies have them.
    Clocks(ListOffsets, Vec<f64>, NullBufferBuilder),
    /// Centipawns, mates, and which plies have either.
    Evals(ListOffsets, [Int32Builder; 2], NullBufferBuilder),
    OtherTags(Box<MapBuilder<StringBuilder, StringBuilder>>),
}

/// Where each game's list starts, and which games have one.
pub struct ListOffsets {
    offsets: Vec<i32>,
    valid: NullBufferBuilder,
}

impl ListOffsets {
    /// The offsets cannot overflow, since a block's plies fit an `i32`.
    fn push(&mut self, len: Option<usize>) {
        self.offsets.push(self.offsets[self.offsets.len() - 1] + len.unwrap_or(0) as i32);
        self.valid.append(len.is_some());
    }

    fn finish(mut self, items: impl arrow_array::Array + 'static) -> ArrayRef {
        let field = Arc::new(Field::new_list_field(items.data_type().clone(), true));
        let offsets = OffsetBuffer::new(self.offsets.into());
        Arc::new(ListArray::new(field, offsets, Arc::new(items), self.valid.finish()))
    }
}

fn write_uci(game: &ParsedGame, text: &mut Vec<u8>, starts: &mut Vec<i32>) {
    uci::write_all(game, text, |text| starts.push(text.len() as i32));
}

fn write_san(game: &ParsedGame, text: &mut Vec<u8>, starts: &mut Vec<i32>) {
    for san in game.sans().iter() {
        san.write(text);
        starts.push(text.len() as i32);
    }
}

/// Values are mostly UTF-8 with no escape, which is checked for all at once.
fn unescape_all(values: &BinaryArray) -> StringArray {
    match StringArray::try_from_binary(values.clone()) {
        Ok(texts) if !values.value_data().contains(&b'\\') => texts,
        _ => values.iter().map(|value| value.map(TagSection::unescape)).collect(),
    }
}

impl ArrayBuilder {
    pub fn new(values: ColumnValues, games: usize, plies: usize) -> ArrayBuilder {
        let lists = || ListOffsets { offsets: vec![0], valid: NullBufferBuilder::new(games) };
        let texts = || StringBuilder::with_capacity(games, 16 * games);
        let moves = |write| {
            let mut starts = Vec::with_capacity(plies + 1);
            starts.push(0);
            ArrayBuilder::Moves(lists(), Vec::with_capacity(5 * plies), starts, write)
        };
        match values {
            ColumnValues::Text(value) => ArrayBuilder::Text(texts(), value),
            ColumnValues::Tag(tag) => {
                ArrayBuilder::Tag(BinaryBuilder::with_capacity(games, 16 * games), tag)
            }
            ColumnValues::Integer(value) => {
                ArrayBuilder::Integer(Int32Builder::with_capacity(games), value)
            }
            ColumnValues::GameNumber => {
                ArrayBuilder::GameNumber(Int64Builder::with_capacity(games))
            }
            ColumnValues::Timestamp => ArrayBuilder::Timestamp(
                TimestampMicrosecondBuilder::with_capacity(games).with_timezone("UTC"),
            ),
            ColumnValues::Date => ArrayBuilder::Date(Date32Builder::with_capacity(games)),
            ColumnValues::FinalFen => ArrayBuilder::Text(texts(), |row| row.final_fen()),
            ColumnValues::Moves => moves(write_uci),
            ColumnValues::MoveKeys => ArrayBuilder::MoveKeys(lists(), Vec::with_capacity(plies)),
            ColumnValues::San => moves(write_san),
            ColumnValues::Words => ArrayBuilder::Words(lists(), Vec::with_capacity(plies)),
            ColumnValues::Clocks => {
                ArrayBuilder::Clocks(lists(), Vec::with_capacity(plies), NullBufferBuilder::new(0))
            }
            ColumnValues::Evals => {
                ArrayBuilder::Evals(lists(), Default::default(), NullBufferBuilder::new(0))
            }
            ColumnValues::OtherTagsAsJson => ArrayBuilder::Text(texts(), |row| {
                Some(serde_json::Value::from_iter(row.other_tags()).to_string().into())
            }),
            ColumnValues::OtherTags => {
                ArrayBuilder::OtherTags(Box::new(MapBuilder::new(None, texts(), texts())))
            }
        }
    }

    pub fn push(&mut self, row: &Row<'_>) {
        let game = &row.game.parsed;
        match self {
            ArrayBuilder::Text(texts, value) => texts.append_option(value(row)),
            ArrayBuilder::Tag(values, tag) => values.append_option(row.value(*tag)),
            ArrayBuilder::Integer(integers, value) => integers.append_option(value(row)),
            ArrayBuilder::GameNumber(numbers) => numbers.append_value(row.game.number() as i64),
            ArrayBuilder::Timestamp(times) => {
                times.append_option(row.timestamp.map(|seconds| seconds * 1_000_000))
            }
            ArrayBuilder::Date(dates) => dates
                .append_option(row.facts.date.and_then(facts::days_since_1970).map(|it| it as i32)),
            ArrayBuilder::Moves(lists, text, starts, write) => {
                let before = starts.len();
                write(game, text, starts);
                lists.push(Some(starts.len() - before));
            }
            ArrayBuilder::MoveKeys(lists, keys) => {
                lists.push(Some(game.words.len()));
                move_dictionary::push_keys(game, keys);
            }
            ArrayBuilder::Words(lists, words) => {
                lists.push(Some(row.facts.plies));
                words.extend(row.game.words());
            }
            ArrayBuilder::Clocks(lists, seconds, valid) => {
                let clocks = game.clocks_left();
                lists.push(Some(clocks.len()).filter(|&len| len > 0));
                let each = clocks.iter().map(|clock| clock.millis());
                seconds.extend(each.clone().map(|millis| f64::from(millis.unwrap_or(0)) / 1000.0));
                match clocks.contains(&Clock::NONE) {
                    true => each.for_each(|millis| valid.append(millis.is_some())),
                    false => valid.append_n_non_nulls(clocks.len()),
                }
            }
            ArrayBuilder::Evals(lists, [centipawns, mates], valid) => {
                lists.push(Some(game.evals.len()).filter(|&len| len > 0));
                for eval in game.evals.iter().map(|eval| eval.meaning()) {
                    centipawns.append_option(eval.and_then(Score::centipawns));
                    mates.append_option(eval.and_then(Score::moves_to_mate));
                    valid.append(eval.is_some());
                }
            }
            ArrayBuilder::OtherTags(map) => {
                for (name, value) in row.other_tags() {
                    map.keys().append_value(name);
                    map.values().append_value(value);
                }
                map.append(true).expect("each name has a value");
            }
        }
    }

    pub fn finish(self) -> ArrayRef {
        match self {
            ArrayBuilder::Text(mut texts, _) => Arc::new(texts.finish()),
            ArrayBuilder::Tag(mut values, _) => Arc::new(unescape_all(&values.finish())),
            ArrayBuilder::Integer(mut integers, _) => Arc::new(integers.finish()),
            ArrayBuilder::GameNumber(mut numbers) => Arc::new(numbers.finish()),
            ArrayBuilder::Timestamp(mut times) => Arc::new(times.finish()),
            ArrayBuilder::Date(mut dates) => Arc::new(dates.finish()),
            ArrayBuilder::Moves(lists, text, starts, _) => {
                lists.finish(StringArray::new(OffsetBuffer::new(starts.into()), text.into(), None))
            }
            ArrayBuilder::MoveKeys(lists, keys) => lists.finish(move_dictionary::array(keys)),
            ArrayBuilder::Words(lists, words) => lists.finish(UInt16Array::from(words)),
            ArrayBuilder::Clocks(lists, seconds, mut valid) => {
                lists.finish(Float64Array::new(seconds.into(), valid.finish()))
            }
            ArrayBuilder::Evals(lists, numbers, mut valid) => {
                let fields = ["cp", "mate"].map(|name| Field::new(name, DataType::Int32, true));
                let arrays = numbers.map(|mut numbers| Arc::new(numbers.finish()) as ArrayRef);
                lists.finish(StructArray::new(
                    fields.into_iter().collect(),
                    arrays.into(),
                    valid.finish(),
                ))
            }
            ArrayBuilder::OtherTags(mut map) => Arc::new(map.finish()),
        }
    }
}
