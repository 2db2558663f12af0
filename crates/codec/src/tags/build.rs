//! Fills a `TagTable` from games.

use super::kind::GameValues;
use super::shape::column_for;
use super::{Cell, Derived, Kind, Shape, SlotValue, TagTable};
use crate::BlockCodec;
use crate::strings::Interner;
use p16_chess::game::{ParsedGame, TagSection};

/// How many shapes are compared with a tag section before it is looked up by its stored form.
const RECENT_SHAPES: usize = 6;

#[derive(Default)]
pub struct TagBuilder {
    table: TagTable,
    derived: Derived,
    stored_shapes: Interner,
    /// Shapes with no inline value, the last used first.
    recent: Vec<u32>,
    players: Interner,
    /// By column.
    texts: Vec<Interner>,
}

impl TagBuilder {
    pub fn new() -> TagBuilder {
        // A block of today has some 3,500 players.
        let players = Interner::with_room_for(4000);
        TagBuilder { players, ..TagBuilder::default() }
    }

    pub(crate) fn push(&mut self, game: &ParsedGame, codec: &dyn BlockCodec) {
        let row = self.table.shape_of.len();
        let shape = self.shape(&game.tags);
        self.table.shape_of.push(shape);
        let mut repeatable =
            GameValues { outcome: game.outcome, fen: &game.start.fen, site_id: None };
        let mut players = [None; 2];
        let derives = codec.packing().uses_zstd;
        for (source, value) in
            self.table.shapes[shape as usize].sources.iter().zip(game.tags.values())
        {
            let &SlotValue::Column(place) = source else { continue };
            let column = &mut self.table.columns[usize::from(place)];
            let value = match column.rule {
                Some(rule) if derives => self.derived.rest(rule, value, game, row),
                _ => value,
            };
            let cell = if column.kind == Kind::Player {
                players[usize::from(column.name[0] == b'B')] = Some((place, value));
                continue;
            } else if let Some(number) = column.kind.number(value, &mut repeatable) {
                Cell::Number(number)
            } else if let Some(opening_tag) = column.opening_tag.filter(|_| game.start.is_usual())
                && let Some(rank) = codec
                    .guess_opening(opening_tag, &game.words)
                    .iter()
                    .position(|&guess| guess == value)
            {
                Cell::Number(rank as u64)
            } else {
                let texts = &mut self.texts[usize::from(place)];
                // A date or a round has one or two values in a block.
                let number = match texts.strings().len() {
                    len @ 1..=2 => texts.intern_after(len as u32 - 1, value),
                    _ => texts.intern(value),
                };
                Cell::Text(number.into())
            };
            p16_chess::game::set_at(&mut column.cells, row, cell.pack());
        }
        for (place, name) in players.into_iter().flatten() {
            let cell = Cell::Number(self.players.intern(name).into());
            p16_chess::game::set_at(
                &mut self.table.columns[usize::from(place)].cells,
                row,
                cell.pack(),
            );
        }
    }

    fn shape(&mut self, section: &TagSection) -> u32 {
        let shapes = &self.table.shapes;
        if let Some(at) =
            self.recent.iter().position(|&shape| shapes[shape as usize].frame == section.frame)
        {
            self.recent[..=at].rotate_right(1);
            return self.recent[0];
        }
        // `used` has a bit for each column that the shape has used.
        let mut used = 0u64;
        let mut is_plain = true;
        let source = |(name, value): (&[u8], &[u8])| {
            let column =
                column_for(name, &mut self.table.columns).filter(|column| used >> column & 1 == 0);
            used |= column.map_or(0, |column| 1 << column);
            is_plain &= column.is_some();
            column.map_or_else(|| SlotValue::Inline(value.to_vec()), SlotValue::Column)
        };
        let shape = Shape {
            frame: section.frame.clone(),
            sources: section.tags().map(source).collect(),
            has_comment: section.frame.has_comment(),
        };
        self.texts.resize_with(self.table.columns.len(), Default::default);
        let number = self.stored_shapes.intern(&shape.to_bytes());
        if number as usize == self.table.shapes.len() {
            self.table.shapes.push(shape);
        }
        if is_plain {
            self.recent.truncate(RECENT_SHAPES - 1);
            self.recent.insert(0, number);
        }
        number
    }

    pub(crate) fn finish(mut self) -> (TagTable, Derived) {
        for (column, texts) in self.table.columns.iter_mut().zip(self.texts) {
            column.cells.resize(self.table.shape_of.len(), Cell::Absent.pack());
            column.texts = texts.into_strings();
        }
        (TagTable { players: self.players.into_strings(), ..self.table }, self.derived)
    }
}
