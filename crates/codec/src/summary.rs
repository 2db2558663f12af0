//! What the block table records of a block's games, so that a query can skip the block unread.
//! It may overstate what is there. It covers only the usual spellings of tag names.

use super::DecodeResult;
use super::part::PartReader;
use super::tags::{Cell, TagTable};
use p16_chess::game::{ParsedGame, facts};
use p16_chess::rules::Variant;

// The bits of the stored flags.
const HAS_CLOCKS: u8 = 1;
const HAS_EVALS: u8 = 2;
const HAS_STRAY_NAMES: u8 = 4;
const ALL_DATED: u8 = 8;
const ALL_HAVE_BOTH_RATINGS: u8 = 16;
const ALL_HAVE_A_RATING: u8 = 32;
const LACKS_LICHESS_AI: u8 = 64;
const LACKS_NOTES: u8 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Summary {
    /// The least and greatest day that a UTCDate or Date may mean, as `facts::date` numbers them.
    /// With no dates, the first is above the second. So too for ratings.
    pub dates: (u32, u32),
    /// The least and the greatest rating. A greater rating than fits counts as `u16::MAX`.
    pub ratings: (u16, u16),
    /// The most plies of a game, or `u16::MAX` for more.
    pub longest: u16,
    /// A bit for each variant that is played, by its number.
    pub variants: u16,
    pub has_clocks: bool,
    pub has_evals: bool,
    /// Whether a White or Black tag is kept in a shape, and so not in the dictionary of names.
    pub has_stray_names: bool,
    /// Whether every game has a date, and it is within `dates`. Without this, `dates` rules out no
    /// game: older archives never set it, and their `dates` leave out forms such as `24.11.2022`.
    pub are_all_dated: bool,
    /// The fewest of its two ratings that a game is known to have.
    pub fewest_ratings: u8,
    /// Whether no player is Lichess's own computer. Older archives never set it.
    pub lacks_lichess_ai: bool,
    /// Whether no game has a side line, or a comment with more than the clock and the evaluation
    /// that `has_clocks` and `has_evals` are about. Older archives never set it.
    pub lacks_notes: bool,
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
            are_all_dated: false,
            fewest_ratings: 0,
            lacks_lichess_ai: false,
            lacks_notes: false,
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

/// Adds 1 to the count of each game that has a tag whose text or number `is_known`.
fn count_known(tags: &TagTable, name: &[u8], is_known: fn(&[u8]) -> bool, counts: &mut [u8]) {
    let Some(column) = tags.column(name) else { return };
    let known_texts: Vec<bool> = column.texts.iter().map(is_known).collect();
    for (count, cell) in counts.iter_mut().zip(&column.cells) {
        *count += u8::from(match cell.get() {
            Cell::Absent => false,
            Cell::Number(number) => number > 0,
            Cell::Text(text) => known_texts[text as usize],
        });
    }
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
        self.lacks_lichess_ai =
            !self.has_stray_names && !tags.players.iter().any(facts::is_lichess_ai);
        let mut counts = vec![0; tags.shape_of.len()];
        for name in [&b"UTCDate"[..], b"Date"] {
            for date in tags.texts(name).filter_map(facts::date) {
                widen(&mut self.dates, date);
                widen(&mut self.dates, facts::last_day(date));
            }
            count_known(tags, name, |text| facts::date(text).is_some(), &mut counts);
        }
        self.are_all_dated = !counts.contains(&0);
        counts.fill(0);
        for name in [b"WhiteElo", b"BlackElo"] {
            let cells = tags.column(name).into_iter().flat_map(|column| &column.cells);
            let numbers = cells.filter_map(|cell| {
                if let Cell::Number(number) = cell.get() { Some(number) } else { None }
            });
            let spelled = tags.texts(name).filter_map(facts::rating).map(u64::from);
            numbers.chain(spelled).for_each(|rating| widen(&mut self.ratings, capped(rating)));
            count_known(tags, name, |text| facts::rating(text).is_some(), &mut counts);
        }
        self.fewest_ratings = counts.into_iter().min().unwrap_or(2);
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
                | flag(self.has_stray_names, HAS_STRAY_NAMES)
                | flag(self.are_all_dated, ALL_DATED)
                | flag(self.fewest_ratings == 2, ALL_HAVE_BOTH_RATINGS)
                | flag(self.fewest_ratings >= 1, ALL_HAVE_A_RATING)
                | flag(self.lacks_lichess_ai, LACKS_LICHESS_AI)
                | flag(self.lacks_notes, LACKS_NOTES),
        );
    }

    pub fn read(input: &mut PartReader<'_>) -> DecodeResult<Summary> {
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
            are_all_dated: flags & ALL_DATED != 0,
            fewest_ratings: match flags & ALL_HAVE_BOTH_RATINGS {
                0 => u8::from(flags & ALL_HAVE_A_RATING != 0),
                _ => 2,
            },
            lacks_lichess_ai: flags & LACKS_LICHESS_AI != 0,
            lacks_notes: flags & LACKS_NOTES != 0,
        })
    }
}
