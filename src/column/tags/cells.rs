//! The cells of a `TagTable` as stored columns: one for each name, and one for both players.

use super::{Cell, Kind, TagColumn, TagTable};
use crate::column::part::{
    CUT_SHORT, Effort, OUT_OF_RANGE, PartReader, PartWriter, unzigzag, zigzag,
};
use crate::column::strings::FirstUse;
use crate::column::{Column, ColumnId, Extent, Fault, Level, Strings};
use crate::model::vocabulary;

const ABSENT: u64 = 0;
const NUMBER: u64 = 1;
/// This and above: a reference to a text, as `FirstUse` makes them.
const TEXT: u64 = 2;

impl TagColumn {
    pub fn encode(&self, level: Level) -> Column {
        let (mut numbers, mut last, mut first_use) = (Vec::new(), 0, FirstUse::default());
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
        // By text: 0 if it is spelled out, else 1 plus its number in the vocabulary.
        let (mut words, mut spelled) = (Vec::new(), Strings::default());
        for text in self.texts.iter() {
            let word = (level != Level::Store).then(|| vocabulary::number(text)).flatten();
            words.push(word.map_or(0, |word| word as u32 + 1));
            if word.is_none() {
                spelled.push(text);
            }
        }
        let mut writer = PartWriter::new(level);
        writer.numbers(&choices).numbers(&numbers).numbers(&words).strings(&spelled, Effort::Prose);
        writer.finish(ColumnId::Tag(self.name.clone()))
    }

    pub fn decode(&mut self, mut input: PartReader<'_>, extent: Extent) -> Result<(), Fault> {
        let choices = input.each(extent.games)?;
        let mut numbers = input.numbers(extent.games)?.into_iter();
        let (words, spelled) = (input.numbers(extent.games)?, input.strings(extent.games)?);
        let mut spelled = spelled.iter();
        for word in words {
            let text = word
                .checked_sub(1)
                .map_or_else(|| spelled.next(), |word| vocabulary::word(word as usize));
            self.texts.push(text.ok_or(OUT_OF_RANGE)?);
        }
        let (mut last, mut first_use) = (0u64, FirstUse::default());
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

const SIDES: [&[u8]; 2] = [b"White", b"Black"];

impl TagTable {
    /// For each game, White and then Black: 0 for no such tag, else 1 plus a reference.
    pub fn encode_players(&self, level: Level) -> Option<Column> {
        let (sides, mut first_use) = (SIDES.map(|side| self.column(side)), FirstUse::default());
        let cells = (0..self.shape_of.len())
            .flat_map(|game| sides.map(|side| side.map(|column| column.cell(game))));
        let reference = |cell| {
            if let Some(Cell::Number(player)) = cell { 1 + first_use.reference(player) } else { 0 }
        };
        let references: Vec<u64> = cells.map(reference).collect();
        (self.players.len() > 0)
            .then(|| PartWriter::new(level).numbers(&references).finish(ColumnId::Players))
    }

    pub fn decode_players(
        &mut self,
        mut input: PartReader<'_>,
        extent: Extent,
    ) -> Result<(), Fault> {
        let mut first_use = FirstUse::default();
        let cell = |reference: u64| {
            reference
                .checked_sub(1)
                .map_or(Cell::Absent, |reference| Cell::Number(first_use.number(reference)))
        };
        let cells: Vec<_> =
            input.each(2 * extent.games)?.into_iter().map(cell).map(Cell::pack).collect();
        for column in &mut self.columns {
            if let Some(side) = SIDES.iter().position(|side| column.name == *side) {
                column.cells = cells.iter().skip(side).step_by(2).copied().collect();
            }
        }
        Ok(())
    }
}
