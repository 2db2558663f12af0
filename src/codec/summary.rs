//! What the block table records of a block's games, so that a query can skip the block unread.
//! It may overstate what is there. It covers only the usual spellings of tag names.

use super::Fault;
use super::part::PartReader;
use super::tags::{Cell, TagTable};
use crate::game::{ParsedGame, facts};
use crate::rules::Variant;

// The bits of the stored flags.
const HAS_CLOCKS: u8 = 1;
const HAS_EVALS: u8 = 2;
const HAS_STRAY_NAMES: u8 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Summary {
    /// The least and greatest UTCDate or Date, as `facts::date` gives them.
    /// With no dates, the first is above the second. So too for ratings.
    pub dates: (u32, u32),
    /// Of both players. A greater rating than fits counts as `u16::MAX`.
    pub ratings: (u16, u16),
    /// The most plies of a game, or `u16::MAX` for more.
    pub longest: u16,
    /// A bit for each variant that is played, by its number.
    pub variants: u16,
    pub has_clocks: bool,
    pub has_evals: bool,
    /// Whether a White or Black tag is kept in a shape, and so not in the dictionary of names.
    pub has_stray_names: bool,
}

impl Default for Summary {
    fn default() -> Summary {
        Summary {
            dates: (u32::MAX, 0),
            ratings: (u16::MAX, 0),
            longest: 0,
            variants: 0,
            has_clocks: false,
            has_evals: false,
            has_stray_names: false,
        }
    }
}

fn widen<T: Ord + Copy>(range: &mut (T, T), value: T) {
    *range = (range.0.min(value), range.1.max(value));
}

fn capped(number: u64) -> u16 {
    number.try_into().unwrap_or(u16::MAX)
}

fn variant_bit(variant: Variant) -> u16 {
    1 << variant as u8
}

impl Summary {
    pub fn has_variant(&self, variant: Variant) -> bool {
        self.variants & variant_bit(variant) != 0
    }

    pub fn add_game(&mut self, game: &ParsedGame) {
        self.longest = self.longest.max(capped(game.words.len() as u64));
        self.variants |= variant_bit(game.start.variant);
        self.has_clocks |= !game.clocks.is_empty();
        self.has_evals |= !game.evals.is_empty();
    }

    pub fn add_tags(&mut self, tags: &TagTable) {
        self.has_stray_names |= tags.texts(b"White").chain(tags.texts(b"Black")).next().is_some();
        for name in [&b"UTCDate"[..], b"Date"] {
            tags.texts(name).filter_map(facts::date).for_each(|date| widen(&mut self.dates, date));
        }
        for name in [b"WhiteElo", b"BlackElo"] {
            let cells = tags.column(name).into_iter().flat_map(|column| &column.cells);
            let numbers = cells.filter_map(|cell| {
                if let Cell::Number(number) = cell.get() { Some(number) } else { None }
            });
            let spelled = tags.texts(name).filter_map(facts::rating).map(u64::from);
            numbers.chain(spelled).for_each(|rating| widen(&mut self.ratings, capped(rating)));
        }
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend([self.dates.0, self.dates.1].map(u32::to_le_bytes).as_flattened());
        out.extend(
            [self.ratings.0, self.ratings.1, self.longest, self.variants]
                .map(u16::to_le_bytes)
                .as_flattened(),
        );
        let flag = |is_set: bool, bit: u8| if is_set { bit } else { 0 };
        out.push(
            flag(self.has_clocks, HAS_CLOCKS)
                | flag(self.has_evals, HAS_EVALS)
                | flag(self.has_stray_names, HAS_STRAY_NAMES),
        );
    }

    pub fn read(input: &mut PartReader<'_>) -> Result<Summary, Fault> {
        let dates = (u32::from_le_bytes(input.array()?), u32::from_le_bytes(input.array()?));
        let mut read_u16 = || input.array().map(u16::from_le_bytes);
        let ratings = (read_u16()?, read_u16()?);
        let longest = read_u16()?;
        let variants = read_u16()?;
        let flags = input.byte()?;
        Ok(Summary {
            dates,
            ratings,
            longest,
            variants,
            has_clocks: flags & HAS_CLOCKS != 0,
            has_evals: flags & HAS_EVALS != 0,
            has_stray_names: flags & HAS_STRAY_NAMES != 0,
        })
    }
}
