//! Each game's variant and first position. It is stored, not worked out again from the tags,
//! so that a later p16 may learn more names for variants and still read old archives alike.

use super::part::{Effort, OUT_OF_RANGE, PartReader, PartWriter};
use super::strings::{FirstUse, Interner};
use super::{Column, ColumnId, DecodeResult, Extent, Packing};
use p16_chess::rules::{Start, Variant};

#[derive(Default)]
pub struct StartEncoder {
    /// By game: 0 for the default start, else 1 plus a reference to `known`.
    references: Vec<u64>,
    /// The variant's number, then the FEN.
    known: Interner,
    first_use: FirstUse,
}

impl StartEncoder {
    pub fn push(&mut self, start: &Start) {
        let mut reference = 0;
        if start.variant != Variant::Standard || !start.fen.is_empty() {
            let number = self.known.intern(&[&[start.variant as u8], &start.fen[..]].concat());
            reference = 1 + self.first_use.reference(number.into());
        }
        self.references.push(reference);
    }

    pub fn finish(self, packing: &'static Packing) -> Option<Column> {
        let known = self.known.strings();
        (known.len() > 0).then(|| {
            PartWriter::new(packing)
                .numbers(&self.references)
                .strings(known, Effort::Prose)
                .finish(ColumnId::Starts)
        })
    }
}

#[derive(Debug, Default)]
pub struct Starts {
    /// By game, a place in `known`, or one past it for the default.
    places: Vec<u32>,
    known: Vec<Start>,
    default: Start,
}

impl Starts {
    pub fn decode(mut input: PartReader<'_>, extent: Extent) -> DecodeResult<Starts> {
        let references = input.each(extent.games)?;
        let parse = |text: &[u8]| {
            let (&variant, fen) = text.split_first()?;
            Some(Start { variant: *Variant::ALL.get(usize::from(variant))?, fen: fen.to_vec() })
        };
        let known: Vec<Start> = input
            .strings(extent.games)?
            .iter()
            .map(parse)
            .collect::<Option<_>>()
            .ok_or(OUT_OF_RANGE)?;
        let mut first_use = FirstUse::default();
        let place = |reference: u64| match reference
            .checked_sub(1)
            .map(|reference| first_use.number(reference))
        {
            None => Ok(known.len() as u32),
            Some(number) if number < known.len() as u64 => Ok(number as u32),
            Some(_) => Err(OUT_OF_RANGE),
        };
        let places = references.into_iter().map(place).collect::<Result<_, _>>()?;
        Ok(Starts { places, known, default: Start::default() })
    }

    #[inline]
    pub fn of(&self, game: usize) -> &Start {
        self.places
            .get(game)
            .and_then(|&place| self.known.get(place as usize))
            .unwrap_or(&self.default)
    }
}
