//! The columns with a value for each ply: moves, clocks, evaluations and marks, each under its
//! model.
//! A column has a stream for each segment of 64 games, so that one game is quick to reach.

mod decode;
mod encode;

pub use decode::Best1Decoder;
pub use encode::Best1Encoder;

use std::ops::Range;

use super::PACKING;
use crate::best1::annotations::clocks::{self, Control, Setting};
use crate::part::{CUT_SHORT, PartReader, PartWriter};
use crate::tags::TagTable;
use crate::{Column, ColumnId, DecodeResult, Extent};

const SEGMENT_GAMES: usize = 64;

// The lists of a column of annotations. Only clocks have more than the first.
/// 1 if the game has any value.
const IS_PRESENT: usize = 0;
/// The digits of a second's fraction.
const FRACTION_DIGITS: usize = 1;
/// 0 if the TimeControl tag is right, and else 1 plus the seconds.
const BASE: usize = 2;
const INCREMENT: usize = 3;
const CLOCK_LISTS: usize = 4;

/// The tags that the model of clocks reads.
const CLOCK_TAGS: [&[u8]; 2] = [b"TimeControl", b"Termination"];

fn segment_games(segment: usize, games: usize) -> Range<usize> {
    segment * SEGMENT_GAMES..games.min((segment + 1) * SEGMENT_GAMES)
}

/// One column: some lists with a number for each game, and a stream for each segment.
#[derive(Default)]
struct Streams {
    lists: Vec<Vec<u64>>,
    ends: Vec<usize>,
    bytes: Vec<u8>,
}

impl Streams {
    fn push(&mut self, stream: &[u8]) {
        self.bytes.extend_from_slice(stream);
        self.ends.push(self.bytes.len());
    }

    fn get(&self, segment: usize) -> &[u8] {
        &self.bytes
            [segment.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[segment]]
    }

    fn encode(&self, id: ColumnId) -> Column {
        let mut writer = PartWriter::new(&PACKING);
        self.lists.iter().for_each(|list| _ = writer.numbers(list));
        let lengths: Vec<u64> =
            (0..self.ends.len()).map(|segment| self.get(segment).len() as u64).collect();
        writer.numbers(&lengths).finish_with_stream(id, &self.bytes)
    }

    fn decode(mut input: PartReader<'_>, lists: usize, extent: Extent) -> DecodeResult<Streams> {
        let lists = (0..lists).map(|_| input.each(extent.games)).collect::<Result<_, _>>()?;
        let mut streams = Streams { lists, ..Streams::default() };
        for len in input.each(extent.games.div_ceil(SEGMENT_GAMES))? {
            streams.push(input.take(len.try_into().or(Err(CUT_SHORT))?)?);
        }
        Ok(streams)
    }
}

/// What a game's tags say of its clocks.
fn tagged_setting(tags: &TagTable, game: usize) -> Setting {
    let [control, termination] = CLOCK_TAGS.map(|name| tags.text(name, game).unwrap_or_default());
    Setting {
        control: Control::of_tag(control),
        parts: 1,
        is_timeout: clocks::is_timeout(termination),
    }
}
