//! Builds one Arrow array, a game at a time.

use std::borrow::Cow;
use std::sync::Arc;

use arrow_array::builder::{
    Int32Builder, Int64Builder, MapBuilder, StringBuilder, TimestampMicrosecondBuilder,
};
use arrow_array::{ArrayRef, Float64Array, ListArray, StringArray, StructArray, UInt16Array};
use arrow_buffer::{NullBufferBuilder, OffsetBuffer};
use arrow_schema::{DataType, Field};

use super::columns::Content;
use super::row::Row;
use crate::game::{Clock, Eval, uci};

pub enum Filler {
    Text(StringBuilder, for<'a> fn(&Row<'a>) -> Option<Cow<'a, str>>),
    Integer(Int32Builder, fn(&Row<'_>) -> Option<i32>),
    Number(Int64Builder),
    Timestamp(TimestampMicrosecondBuilder),
    /// The text of all moves, and where each starts.
    Moves(Lists, Vec<u8>, Vec<i32>),
    Words(Lists, Vec<u16>),
    /// Seconds, and which plies have them.
    Clocks(Lists, Vec<f64>, NullBufferBuilder),
    /// Centipawns, mates, and which plies have either.
    Evals(Lists, [Int32Builder; 2], NullBufferBuilder),
    OtherTags(Box<MapBuilder<StringBuilder, StringBuilder>>),
}

/// Where each game's list starts, and which games have one.
pub struct Lists {
    offsets: Vec<i32>,
    valid: NullBufferBuilder,
}

impl Lists {
    /// No block has as many plies as would overflow.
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

impl Filler {
    pub fn new(content: Content, games: usize, plies: usize) -> Filler {
        let lists = || Lists { offsets: vec![0], valid: NullBufferBuilder::new(games) };
        let texts = || StringBuilder::with_capacity(games, 16 * games);
        match content {
            Content::Text(value) => Filler::Text(texts(), value),
            Content::Integer(value) => Filler::Integer(Int32Builder::with_capacity(games), value),
            Content::Number => Filler::Number(Int64Builder::with_capacity(games)),
            Content::Timestamp => Filler::Timestamp(
                TimestampMicrosecondBuilder::with_capacity(games).with_timezone("UTC"),
            ),
            Content::Moves => {
                let mut starts = Vec::with_capacity(plies + 1);
                starts.push(0);
                Filler::Moves(lists(), Vec::with_capacity(5 * plies), starts)
            }
            Content::Words => Filler::Words(lists(), Vec::with_capacity(plies)),
            Content::Clocks => {
                Filler::Clocks(lists(), Vec::with_capacity(plies), NullBufferBuilder::new(0))
            }
            Content::Evals => Filler::Evals(lists(), Default::default(), NullBufferBuilder::new(0)),
            Content::OtherTags => {
                Filler::OtherTags(Box::new(MapBuilder::new(None, texts(), texts())))
            }
        }
    }

    pub fn push(&mut self, row: &Row<'_>) {
        let game = &row.game.parsed;
        match self {
            Filler::Text(texts, value) => texts.append_option(value(row)),
            Filler::Integer(integers, value) => integers.append_option(value(row)),
            Filler::Number(numbers) => numbers.append_value(row.game.number() as i64),
            Filler::Timestamp(times) => {
                times.append_option(row.timestamp().map(|seconds| seconds * 1_000_000))
            }
            Filler::Moves(lists, text, starts) => {
                lists.push(Some(row.plies));
                uci::write_all(game, text, |text| starts.push(text.len() as i32));
            }
            Filler::Words(lists, words) => {
                lists.push(Some(row.plies));
                words.extend(row.game.words());
            }
            Filler::Clocks(lists, seconds, valid) => {
                lists.push(Some(game.clocks.len()).filter(|&len| len > 0));
                let each = game.clocks.iter().map(|clock| clock.millis());
                seconds.extend(each.clone().map(|millis| f64::from(millis.unwrap_or(0)) / 1000.0));
                match game.clocks.contains(&Clock::NONE) {
                    true => each.for_each(|millis| valid.append(millis.is_some())),
                    false => valid.append_n_non_nulls(game.clocks.len()),
                }
            }
            Filler::Evals(lists, [centipawns, mates], valid) => {
                lists.push(Some(game.evals.len()).filter(|&len| len > 0));
                for eval in game.evals.iter().map(|eval| eval.get()) {
                    let (cp, mate) = match eval {
                        Some(Eval::Centipawns(cp)) => (Some(cp), None),
                        Some(Eval::Mate(moves)) => (None, Some(moves)),
                        None => (None, None),
                    };
                    centipawns.append_option(cp);
                    mates.append_option(mate);
                    valid.append(eval.is_some());
                }
            }
            Filler::OtherTags(map) => {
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
            Filler::Text(mut texts, _) => Arc::new(texts.finish()),
            Filler::Integer(mut integers, _) => Arc::new(integers.finish()),
            Filler::Number(mut numbers) => Arc::new(numbers.finish()),
            Filler::Timestamp(mut times) => Arc::new(times.finish()),
            Filler::Moves(lists, text, starts) => {
                lists.finish(StringArray::new(OffsetBuffer::new(starts.into()), text.into(), None))
            }
            Filler::Words(lists, words) => lists.finish(UInt16Array::from(words)),
            Filler::Clocks(lists, seconds, mut valid) => {
                lists.finish(Float64Array::new(seconds.into(), valid.finish()))
            }
            Filler::Evals(lists, numbers, mut valid) => {
                let fields = ["cp", "mate"].map(|name| Field::new(name, DataType::Int32, true));
                let arrays = numbers.map(|mut numbers| Arc::new(numbers.finish()) as ArrayRef);
                lists.finish(StructArray::new(
                    fields.into_iter().collect(),
                    arrays.into(),
                    valid.finish(),
                ))
            }
            Filler::OtherTags(mut map) => Arc::new(map.finish()),
        }
    }
}
