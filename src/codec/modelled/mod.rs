//! The per-ply columns at level `best`: moves, clocks, evaluations and marks, each under its
//! model. A column is cut into a stream for every few dozen games, so one game is quick to reach.

mod decode;
mod encode;

pub use decode::{Basis, Modelled, Notes};
pub use encode::ModelEncoder;

use std::ops::Range;

use super::part::{CUT_SHORT, PartReader, PartWriter};
use super::tags::TagTable;
use super::{Column, ColumnId, Extent, Fault, Level};
use crate::codec::best1::notes::clocks::{self, Control, Setting};

/// The games of one stream.
const SEGMENT: usize = 64;

/// The tags that the model of clocks goes by.
pub const CLOCK_TAGS: [&[u8]; 2] = [b"TimeControl", b"Termination"];

fn segment_games(segment: usize, games: usize) -> Range<usize> {
    segment * SEGMENT..games.min((segment + 1) * SEGMENT)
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
        let mut writer = PartWriter::new(Level::Best);
        self.lists.iter().for_each(|list| _ = writer.numbers(list));
        let lengths: Vec<u64> =
            (0..self.ends.len()).map(|segment| self.get(segment).len() as u64).collect();
        writer.numbers(&lengths).finish_with_stream(id, &self.bytes)
    }

    fn decode(bytes: &[u8], lists: usize, extent: Extent) -> Result<Streams, Fault> {
        let mut input = PartReader::new(bytes, extent.longest_part());
        let lists = (0..lists).map(|_| input.each(extent.games)).collect::<Result<_, _>>()?;
        let mut streams = Streams { lists, ..Streams::default() };
        for len in input.each(extent.games.div_ceil(SEGMENT))? {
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
