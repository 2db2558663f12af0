//! What is left of the text: each game's style, and its edits. The texts of the edits are
//! mostly comments and side lines, and `edit_texts` stores them.

use super::offsets::PerPly;
use super::part::{CUT_SHORT, Effort, OUT_OF_RANGE, PartReader, PartWriter, write_bytes};
use super::strings::{FirstUse, Interner};
use super::{Column, ColumnId, DecodeResult, Extent, Packing};
use p16_chess::game::ParsedGame;
use p16_chess::game::style::{
    BlackNumbers, BreakText, Breaks, Castling, Dots, Fill, LineEnd, Notation, Numbers, PlyPart,
    Signs, Style, StyleChoices, Wrap,
};

const PIECES: u64 = PlyPart::ALL.len() as u64;

fn write_style(style: &Style, out: &mut Vec<u8>) {
    let StyleChoices { line_end, numbers, black_numbers, dots, notation, signs, castling, wrap } =
        style.choices;
    out.extend([
        line_end as u8,
        numbers as u8,
        black_numbers as u8,
        dots as u8,
        notation as u8,
        signs as u8,
        castling as u8,
    ]);
    out.extend([wrap.breaks as u8, wrap.fill as u8, wrap.seam as u8, wrap.width]);
    style
        .notes
        .iter()
        .chain([&style.ending, &style.trailer])
        .for_each(|text| write_bytes(text, out));
}

fn read_style(bytes: &[u8]) -> Option<Style> {
    let mut input = PartReader::new(bytes, 0);
    let [
        line_end,
        numbers,
        black_numbers,
        dots,
        notation,
        signs,
        castling,
        breaks,
        fill,
        seam,
        width,
    ] = input.array().ok()?;
    let choices = StyleChoices {
        line_end: LineEnd::from_byte(line_end)?,
        numbers: Numbers::from_byte(numbers)?,
        black_numbers: BlackNumbers::from_byte(black_numbers)?,
        dots: Dots::from_byte(dots)?,
        notation: Notation::from_byte(notation)?,
        signs: Signs::from_byte(signs)?,
        castling: Castling::from_byte(castling)?,
        wrap: Wrap {
            breaks: Breaks::from_byte(breaks)?,
            fill: Fill::from_byte(fill)?,
            seam: BreakText::from_byte(seam)?,
            width,
        },
    };
    let mut text = || input.bytes().ok().map(<[u8]>::to_vec);
    Some(Style { choices, notes: [text()?, text()?, text()?], ending: text()?, trailer: text()? })
}

#[derive(Default)]
pub struct LayoutEncoder {
    styles: Interner,
    first_use: FirstUse,
    last_style: Vec<u8>,
    style: Vec<u8>,
    last_number: u32,
    references: Vec<u32>,
    edit_counts: Vec<u32>,
    /// For each edit: the plies since the game's last, times `PIECES`, plus the piece.
    places: Vec<u64>,
    break_counts: Vec<u32>,
    break_gaps: Vec<u32>,
}

impl LayoutEncoder {
    pub fn push(&mut self, game: &ParsedGame) {
        self.style.clear();
        write_style(&game.style, &mut self.style);
        if self.style != self.last_style {
            self.last_number = self.styles.intern(&self.style);
            std::mem::swap(&mut self.style, &mut self.last_style);
        }
        self.references.push(self.first_use.reference(self.last_number.into()) as u32);

        self.edit_counts.push(game.edits.len() as u32);
        let mut last = 0;
        for edit in game.edits.iter() {
            self.places.push(
                (edit.ply - std::mem::replace(&mut last, edit.ply)) as u64 * PIECES
                    + edit.piece as u64,
            );
        }
        self.break_counts.push(game.edits.wrong_breaks.len() as u32);
        let mut last = 0;
        self.break_gaps.extend(
            game.edits
                .wrong_breaks
                .iter()
                .map(|&space| space - std::mem::replace(&mut last, space)),
        );
    }

    /// Whether no game has more in its notes than a clock and an evaluation.
    pub fn lacks_notes(&self) -> bool {
        let is_plain = |style| read_style(style).is_some_and(|style| style.has_plain_notes());
        self.places.is_empty() && self.styles.strings().iter().all(is_plain)
    }

    pub fn finish(self, packing: &'static Packing) -> Column {
        let mut writer = PartWriter::new(packing);
        writer.strings(self.styles.strings(), Effort::Prose).numbers(&self.references);
        writer
            .numbers(&self.edit_counts)
            .numbers(&self.places)
            .numbers(&self.break_counts)
            .numbers(&self.break_gaps);
        writer.finish(ColumnId::Layout)
    }
}

#[derive(Debug, Default)]
pub struct Layouts {
    styles: Vec<Style>,
    style_of: Vec<u64>,
    /// By style, whether it `has_plain_notes`.
    are_plain: Vec<bool>,
    /// The place of an edit, and its number in the block.
    edits: PerPly<(u64, u32)>,
    /// The games that have edits.
    edited: Vec<usize>,
    break_gaps: PerPly<u64>,
}

/// Cuts a flat list into the items of each game.
fn split_by_game<T: Copy>(
    counts: Vec<u64>,
    items: impl IntoIterator<Item = T>,
) -> DecodeResult<PerPly<T>> {
    let mut items = items.into_iter();
    let mut by_game = PerPly::default();
    for count in counts {
        for _ in 0..count {
            by_game.values.push(items.next().ok_or(CUT_SHORT)?);
        }
        by_game.end_game();
    }
    Ok(by_game)
}

impl Layouts {
    pub fn decode(mut input: PartReader<'_>, extent: Extent) -> DecodeResult<Layouts> {
        let styles: Vec<Style> = input
            .strings(extent.games)?
            .iter()
            .map(read_style)
            .collect::<Option<_>>()
            .ok_or(OUT_OF_RANGE)?;
        let mut first_use = FirstUse::default();
        let style_of = input
            .each(extent.games)?
            .into_iter()
            .map(|reference| first_use.number(reference))
            .collect();

        let edits = split_by_game(
            input.each(extent.games)?,
            input.numbers(3 * extent.plies)?.into_iter().zip(0..),
        )?;
        let break_gaps =
            split_by_game(input.each(extent.games)?, input.numbers(extent.source_bytes)?)?;
        let are_plain = styles.iter().map(Style::has_plain_notes).collect();
        let edited = (0..extent.games).filter(|&game| !edits.of(game).is_empty()).collect();
        Ok(Layouts { styles, style_of, are_plain, edits, edited, break_gaps })
    }

    /// Whether a game may have more in its notes than clocks and evaluations.
    #[inline]
    pub fn has_notes(&self, game: usize) -> bool {
        let style = self.style_of.get(game).and_then(|&style| self.are_plain.get(style as usize));
        style != Some(&true) || !self.edits.of(game).is_empty()
    }

    /// The number in the block of a game's first edit, and the ply and the part of each of its
    /// edits. `None` if it has none.
    #[inline]
    pub fn edits(&self, game: usize) -> Option<(usize, impl Iterator<Item = (usize, PlyPart)>)> {
        let edits = self.edits.of(game);
        let mut ply = 0usize;
        let places = edits.iter().map(move |&(place, _)| {
            ply = ply.wrapping_add((place / PIECES) as usize);
            (ply, PlyPart::from_byte((place % PIECES) as u8).unwrap_or_default())
        });
        Some((edits.first()?.1 as usize, places))
    }

    /// How many of the games before this one have edits.
    pub fn edited_before(&self, game: usize) -> usize {
        self.edited.partition_point(|&other| other < game)
    }

    /// Fills in a game's style and its wrong breaks, and leaves it with no edits.
    pub fn fill(&self, game: usize, parsed: &mut ParsedGame) -> DecodeResult<()> {
        let style = self.style_of.get(game).and_then(|&number| self.styles.get(number as usize));
        parsed.style.clone_from(style.ok_or(OUT_OF_RANGE)?);
        parsed.edits.clear();
        let mut space = 0u32;
        parsed.edits.wrong_breaks.extend(self.break_gaps.of(game).iter().map(|&gap| {
            space = space.wrapping_add(gap as u32);
            space
        }));
        Ok(())
    }
}
