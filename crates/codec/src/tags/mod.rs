//! A block's tags as a table: a column of typed cells for each name, and for each game a shape
//! that says which tags it has, in what order, and what text stands between their values.

mod build;
mod cells;
mod derived;
mod kind;
mod rule;
mod shape;

pub use build::TagBuilder;
pub(super) use derived::Derived;
pub use kind::{Kind, OpeningTag, id_number};
pub(super) use kind::{NEW_IDS, OLD_IDS, decimal};
pub use rule::Rule;
pub use shape::{Shape, SlotValue};

use super::part::OUT_OF_RANGE;
use super::{BlockCodec, ColumnId, DecodeResult, Need, Strings};
use p16_chess::game::{ParsedGame, TagSection};
use p16_chess::word::Word;

/// The tags that name the players.
pub(super) const SIDES: [&[u8]; 2] = [b"White", b"Black"];

/// What one game has in one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    Absent,
    /// A number below 2 to the 48, whose meaning depends on the column's `Kind`.
    Number(u64),
    /// A place in the column's texts, which are in order of first use.
    Text(u64),
}

/// A `Cell` in eight bytes: its number times 4, plus 1 for `Number` or 2 for `Text`.
/// Models hash these bits, so they are part of the format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PackedCell(u64);

impl Cell {
    #[inline]
    pub fn pack(self) -> PackedCell {
        PackedCell(match self {
            Cell::Absent => 0,
            Cell::Number(number) => number << 2 | 1,
            Cell::Text(number) => number << 2 | 2,
        })
    }
}

impl PackedCell {
    pub fn bits(self) -> u64 {
        self.0
    }

    #[inline]
    pub fn get(self) -> Cell {
        match self.0 & 3 {
            0 => Cell::Absent,
            1 => Cell::Number(self.0 >> 2),
            _ => Cell::Text(self.0 >> 2),
        }
    }
}

/// The values of one tag name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TagColumn {
    pub name: Vec<u8>,
    pub kind: Kind,
    /// Which tag it is, if it is one that may be guessed from the moves.
    pub opening_tag: Option<OpeningTag>,
    /// The rule by which its values may follow from the rest of their game.
    pub rule: Option<Rule>,
    /// A cell for each game, or none at all if the column was not asked for.
    pub cells: Vec<PackedCell>,
    pub texts: Strings,
}

impl TagColumn {
    pub fn new(name: &[u8]) -> TagColumn {
        TagColumn {
            name: name.to_vec(),
            kind: Kind::of(name),
            opening_tag: OpeningTag::of(name),
            rule: Rule::of(name),
            cells: Vec::new(),
            texts: Strings::default(),
        }
    }

    /// The stored column that holds its cells, unless a codec has one of its own for them.
    pub(super) fn id(&self) -> ColumnId {
        if self.kind == Kind::Player { ColumnId::Players } else { ColumnId::Tag(self.name.clone()) }
    }

    #[inline]
    pub fn cell(&self, game: usize) -> Cell {
        self.cells.get(game).map_or(Cell::Absent, |cell| cell.get())
    }
}

fn guessed(
    codec: &dyn BlockCodec,
    opening_tag: OpeningTag,
    line: &[Word],
    rank: u64,
) -> DecodeResult<&'static [u8]> {
    codec.guess_opening(opening_tag, line).get(rank as usize).copied().ok_or(OUT_OF_RANGE)
}

#[inline(always)]
fn push_text(section: &mut TagSection, texts: &Strings, number: u64) -> DecodeResult<()> {
    section.push_value_from(texts.bytes(), texts.place(number as usize).ok_or(OUT_OF_RANGE)?);
    Ok(())
}

/// All the tags of a block.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TagTable {
    /// In order of first use.
    pub shapes: Vec<Shape>,
    /// By game, a place in `shapes`.
    pub shape_of: Vec<u32>,
    /// In the order in which the shapes first name them.
    pub columns: Vec<TagColumn>,
    /// What the numbers of `Kind::Player` refer to, in order of first use, White before Black.
    pub players: Strings,
}

impl TagTable {
    pub fn column(&self, name: &[u8]) -> Option<&TagColumn> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub(super) fn place(&self, name: &[u8]) -> Option<usize> {
        self.columns.iter().position(|column| column.name == name)
    }

    /// For each game, whether its shape has a slot for the column at `place`.
    pub(super) fn presence(&self, place: usize) -> impl Iterator<Item = bool> {
        let by_shape: Vec<bool> = self
            .shapes
            .iter()
            .map(|shape| shape.sources.contains(&SlotValue::Column(place as u8)))
            .collect();
        self.shape_of.iter().map(move |&shape| by_shape.get(shape as usize) == Some(&true))
    }

    /// The numbers of White and Black.
    pub(super) fn players_of(&self, game: usize) -> [Option<u64>; 2] {
        SIDES.map(|side| {
            if let Cell::Number(player) = self.column(side)?.cell(game) {
                Some(player)
            } else {
                None
            }
        })
    }

    pub(super) fn set_cells<const N: usize>(
        &mut self,
        names: [&[u8]; N],
        cells: [Vec<PackedCell>; N],
    ) {
        for (name, cells) in names.into_iter().zip(cells) {
            if let Some(place) = self.place(name) {
                self.columns[place].cells = cells;
            }
        }
    }

    /// A game's value in a column, if it is kept as text.
    pub fn text(&self, name: &[u8], game: usize) -> Option<&[u8]> {
        let column = self.column(name)?;
        if let Cell::Text(number) = column.cell(game) {
            column.texts.get(number as usize)
        } else {
            None
        }
    }

    /// Whether a game has a needed tag whose cell is a guess from the moves.
    #[inline]
    pub fn has_guess(&self, game: usize, need: Need<'_>) -> bool {
        let mut guessable = self
            .columns
            .iter()
            .filter(|column| column.opening_tag.is_some() && need.wants_tag(&column.name));
        guessable.any(|column| matches!(column.cell(game), Cell::Number(_)))
    }

    /// Turns a game's guesses into texts, given its moves.
    pub(super) fn resolve_guesses(
        &mut self,
        game: usize,
        line: &[Word],
        codec: &dyn BlockCodec,
    ) -> DecodeResult<()> {
        for column in &mut self.columns {
            if let (Some(opening_tag), Cell::Number(rank)) = (column.opening_tag, column.cell(game))
            {
                column.cells[game] = Cell::Text(column.texts.len() as u64).pack();
                column.texts.push(guessed(codec, opening_tag, line, rank)?);
            }
        }
        Ok(())
    }

    /// The values of a tag that are not kept as numbers, each at least once.
    pub fn texts<'a>(&'a self, name: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        let inline = self.shapes.iter().flat_map(move |shape| shape.inline(name));
        self.column(name).into_iter().flat_map(|column| column.texts.iter()).chain(inline)
    }

    /// Fills in a game's tag section. `parsed` must have its outcome, its start and, if it
    /// `has_guess`, its words. Tags that were not asked for are empty.
    pub(super) fn fill(
        &self,
        game: usize,
        need: Need<'_>,
        codec: &dyn BlockCodec,
        parsed: &mut ParsedGame,
    ) -> DecodeResult<()> {
        let shape = self
            .shape_of
            .get(game)
            .and_then(|&shape| self.shapes.get(shape as usize))
            .ok_or(OUT_OF_RANGE)?;
        let ParsedGame { tags: section, start, outcome, words, .. } = parsed;
        // Rendering has pushed the cells out of the cache. This fetches those of the next games
        // all at once, which the branches below would not.
        const CELLS_PER_LINE: usize = 8;
        if need.all_tags && game.is_multiple_of(CELLS_PER_LINE) {
            let ahead = self.columns.iter().filter_map(|it| it.cells.get(game + CELLS_PER_LINE));
            std::hint::black_box(ahead.fold(0, |all, cell| all ^ cell.0));
        }
        section.frame.clone_from(&shape.frame);
        section.clear_values();
        let mut repeatable = kind::GameValues { outcome: *outcome, fen: &start.fen, site_id: None };
        for source in &shape.sources {
            let column = match source {
                SlotValue::Column(column) => &self.columns[usize::from(*column)],
                SlotValue::Inline(value) => {
                    section.push_value(value);
                    continue;
                }
            };
            match (column.cell(game), column.kind) {
                // Other tags may have been loaded as another's context, without their texts.
                (_, Kind::Text | Kind::Player) if !need.wants_tag(&column.name) => {
                    section.push_value(b"")
                }
                (Cell::Absent, _) => section.push_value(b""),
                (Cell::Text(number), _) => push_text(section, &column.texts, number)?,
                (Cell::Number(number), Kind::Player) => push_text(section, &self.players, number)?,
                (Cell::Number(rank), Kind::Text) => section.push_value(guessed(
                    codec,
                    column.opening_tag.ok_or(OUT_OF_RANGE)?,
                    words,
                    rank,
                )?),
                (Cell::Number(number), kind) => {
                    section.push_value_with(|out| kind.write(number, &mut repeatable, out))
                }
            }
        }
        Ok(())
    }
}
