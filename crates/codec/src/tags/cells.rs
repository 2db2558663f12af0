//! The cells of a `TagTable` as stored columns: one for each name, and one for both players.

use super::{Cell, Kind, SIDES, TagColumn, TagTable};
use crate::part::{CUT_SHORT, Effort, OUT_OF_RANGE, PartReader, PartWriter, unzigzag, zigzag};
use crate::strings::FirstUse;
use crate::{Column, ColumnCodec, ColumnId, DecodeResult, Extent, Packing, Strings};

const ABSENT: u64 = 0;
const NUMBER: u64 = 1;
/// This and above: a reference to a text, as `FirstUse` makes them.
const TEXT: u64 = 2;

impl TagColumn {
    pub fn encode(&self, packing: &'static Packing) -> Column {
        let mut numbers = Vec::new();
        let mut last = 0;
        let mut first_use = FirstUse::default();
        let choose = |game| match self.cell(game) {
            Cell::Absent => ABSENT,
            Cell::Text(number) => TEXT + first_use.reference(number),
            Cell::Number(number) => {
                let change = number as i64 - std::mem::replace(&mut last, number as i64);
                numbers.push(if self.kind == Kind::Time { zigzag(change) } else { number });
                NUMBER
            }
        };
        let choices: Vec<u64> = (0..self.cells.len()).map(choose).collect();
        let mut writer = PartWriter::new(packing);
        self.write_texts(writer.numbers(&choices).numbers(&numbers));
        writer.finish(ColumnId::Tag(self.name.clone()))
    }

    /// For each text, 0 if it is stored as text and else 1 plus its number in the vocabulary.
    /// Then those that are stored as text.
    pub fn write_texts(&self, writer: &mut PartWriter) {
        let mut words = Vec::new();
        let mut literals = Strings::default();
        for text in self.texts.iter() {
            let word = (writer.vocabulary().number)(text);
            words.push(word.map_or(0, |word| word as u32 + 1));
            if word.is_none() {
                literals.push(text);
            }
        }
        writer.numbers(&words).strings(&literals, Effort::Prose);
    }

    pub fn read_texts(&mut self, input: &mut PartReader<'_>, extent: Extent) -> DecodeResult<()> {
        let words = input.numbers(extent.games)?;
        let literals = input.strings(extent.games)?;
        let mut literals = literals.iter();
        self.texts = Strings::default();
        for word in words {
            let text = word
                .checked_sub(1)
                .map_or_else(|| literals.next(), |word| (input.vocabulary().word)(word as usize));
            self.texts.push(text.ok_or(OUT_OF_RANGE)?);
        }
        Ok(())
    }

    pub fn decode(&mut self, mut input: PartReader<'_>, extent: Extent) -> DecodeResult<()> {
        let choices = input.each(extent.games)?;
        let mut numbers = input.numbers(extent.games)?.into_iter();
        self.read_texts(&mut input, extent)?;
        let mut last = 0u64;
        let mut first_use = FirstUse::default();
        self.cells.reserve(extent.games);
        for choice in choices {
            let cell = match choice {
                ABSENT => Cell::Absent,
                NUMBER => {
                    let stored = numbers.next().ok_or(CUT_SHORT)?;
                    last = if self.kind == Kind::Time {
                        last.wrapping_add_signed(unzigzag(stored))
                    } else {
                        stored
                    };
                    Cell::Number(last)
                }
                _ => Cell::Text(first_use.number(choice - TEXT)),
            };
            self.cells.push(cell.pack());
        }
        Ok(())
    }
}

impl TagTable {
    /// The columns of all cells, in order of first use.
    pub(crate) fn encode_cells(&self, packing: &'static Packing) -> Vec<Column> {
        let mut columns: Vec<Column> = Vec::new();
        for column in &self.columns {
            if column.kind != Kind::Player {
                columns.push(column.encode(packing));
            } else if columns.iter().all(|column| column.id != ColumnId::Players) {
                columns.push(self.encode_players(packing));
            }
        }
        columns
    }

    /// Fills in the cells of the tag at `place` from the column that `encode_cells` made for it.
    pub(crate) fn decode_cells(
        &mut self,
        place: usize,
        codec: ColumnCodec,
        input: PartReader<'_>,
        extent: Extent,
    ) -> DecodeResult<()> {
        match (codec, self.columns[place].kind) {
            (ColumnCodec::PARTS, Kind::Player) => self.decode_players(input, extent),
            (ColumnCodec::PARTS, _) => self.columns[place].decode(input, extent),
            _ => Err(codec.unknown(&self.columns[place].id())),
        }
    }
    /// For each game, White and then Black: 0 for no such tag, else 1 plus a reference.
    fn encode_players(&self, packing: &'static Packing) -> Column {
        let sides = SIDES.map(|side| self.column(side));
        let mut first_use = FirstUse::default();
        let cells = (0..self.shape_of.len())
            .flat_map(|game| sides.map(|side| side.map(|column| column.cell(game))));
        let reference = |cell| {
            if let Some(Cell::Number(player)) = cell { 1 + first_use.reference(player) } else { 0 }
        };
        let references: Vec<u64> = cells.map(reference).collect();
        PartWriter::new(packing).numbers(&references).finish(ColumnId::Players)
    }

    fn decode_players(&mut self, mut input: PartReader<'_>, extent: Extent) -> DecodeResult<()> {
        let mut first_use = FirstUse::default();
        let cell = |reference: u64| {
            reference
                .checked_sub(1)
                .map_or(Cell::Absent, |reference| Cell::Number(first_use.number(reference)))
        };
        let cells: Vec<_> =
            input.each(2 * extent.games)?.into_iter().map(cell).map(Cell::pack).collect();
        self.set_cells(
            SIDES,
            [0, 1].map(|side| cells.iter().skip(side).step_by(2).copied().collect()),
        );
        Ok(())
    }
}
