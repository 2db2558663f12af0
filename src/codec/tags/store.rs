//! Which stored columns a table's cells go to, and which must be read to get a tag's.

use super::people::{self, RATINGS, SIDES};
use super::{Kind, TagTable, guess};
use crate::codec::best1::coder::{Decoder, Encoder};
use crate::codec::offsets::Offsets;
use crate::codec::part::{PartReader, PartWriter};
use crate::codec::{Codec, Column, ColumnId, Extent, Fault, Level};

/// Fetches a stored column that must be there.
pub type Fetch<'a> = &'a dyn Fn(&ColumnId) -> Result<(Codec, Vec<u8>), Fault>;

impl TagTable {
    /// The stored column that holds the cells of the tag at `place`.
    fn home(&self, place: usize, level: Level) -> ColumnId {
        match &self.columns[place] {
            column if column.kind == Kind::Player => ColumnId::Players,
            column if level == Level::Best && RATINGS.contains(&&column.name[..]) => {
                ColumnId::Ratings
            }
            column => ColumnId::Tag(column.name.clone()),
        }
    }

    /// The columns of all cells, in order of first use.
    pub fn encode_cells(&self, level: Level, offsets: &Offsets) -> Vec<Column> {
        let mut columns: Vec<Column> = Vec::new();
        for place in 0..self.columns.len() {
            let (id, mut writer) = (self.home(place, level), PartWriter::new(level));
            if columns.iter().any(|column| column.id == id) {
                continue;
            }
            let coder = match (&id, level) {
                (ColumnId::Players, Level::Best) => {
                    people::code_players(Encoder::default(), self, &mut Default::default())
                }
                (ColumnId::Ratings, _) => {
                    RATINGS
                        .iter()
                        .filter_map(|name| self.column(name))
                        .for_each(|column| column.write_texts(level, &mut writer));
                    people::code_ratings(Encoder::default(), self, offsets, &mut Default::default())
                }
                (_, Level::Best) => {
                    self.columns[place].write_texts(level, &mut writer);
                    guess::code(Encoder::default(), self, place, offsets, &mut Vec::new())
                }
                _ => {
                    columns.push(if id == ColumnId::Players {
                        self.encode_players(level)
                    } else {
                        self.columns[place].encode(level)
                    });
                    continue;
                }
            };
            let modelled = writer.finish_with_stream(id, &coder.finish());
            // Values that repeat in long runs are zstd's strength, and no model's here.
            let plain = matches!(modelled.id, ColumnId::Tag(_))
                .then(|| self.columns[place].encode(Level::Fast));
            columns.push(
                plain.filter(|plain| plain.bytes.len() < modelled.bytes.len()).unwrap_or(modelled),
            );
        }
        columns
    }

    /// Fills in the cells of the column at `place`, unless that is done already.
    pub fn load(
        &mut self,
        place: usize,
        fetch: Fetch<'_>,
        level: Level,
        extent: Extent,
        offsets: &Offsets,
    ) -> Result<(), Fault> {
        if !self.columns[place].cells.is_empty() {
            return Ok(());
        }
        let id = self.home(place, level);
        let (codec, bytes) = fetch(&id)?;
        let mut input = PartReader::new(&bytes, extent.longest_part());
        match (codec, &id) {
            (Codec::PARTS, ColumnId::Players) => return self.decode_players(input, extent),
            (Codec::PARTS, ColumnId::Tag(_)) => return self.columns[place].decode(input, extent),
            (Codec::MODEL, ColumnId::Players) => {
                let mut cells = Default::default();
                people::code_players(Decoder::new(&bytes), self, &mut cells);
                self.set_cells(SIDES, cells);
                return Ok(());
            }
            (Codec::MODEL, _) => {}
            (unknown, _) => return Err(unknown.unknown(&id)),
        }
        let parent = if id == ColumnId::Ratings {
            Some(&b"TimeControl"[..])
        } else {
            guess::parent_of(&self.columns[place].name)
        };
        for earlier in SIDES.map(Some).into_iter().chain([parent]) {
            if let Some(earlier) = earlier.and_then(|name| self.place(name)) {
                self.load(earlier, fetch, level, extent, offsets)?;
            }
        }
        if id == ColumnId::Ratings {
            for place in RATINGS.map(|name| self.place(name)).into_iter().flatten() {
                self.columns[place].read_texts(&mut input, extent)?;
            }
            let mut cells = Default::default();
            people::code_ratings(Decoder::new(input.rest()), self, offsets, &mut cells);
            self.set_cells(RATINGS, cells);
        } else {
            self.columns[place].read_texts(&mut input, extent)?;
            let mut cells = Vec::with_capacity(extent.games);
            guess::code(Decoder::new(input.rest()), self, place, offsets, &mut cells);
            self.columns[place].cells = cells;
        }
        Ok(())
    }
}
