//! One game's tags as typed values. What is unknown, or does not fit its type, is `None`.

use std::borrow::Cow;

use super::tag_slots::{KnownTag, TagSlots};
use crate::game::Game;
use crate::opening::Opening;
use p16_chess::game::facts::{self, Speed, is_absent, is_unknown};
use p16_chess::game::{TagSection, TimeControls, decode_text};
use p16_chess::rules::{FullPosition, Variant};

/// What the columns hold of a time control.
#[derive(Clone, Copy)]
pub struct Timing {
    pub speed: Option<Speed>,
    /// If both sides have the same single period, and both are whole seconds.
    pub base_and_increment: Option<[i32; 2]>,
    /// Whether the tag says nothing that those two do not.
    is_in_columns: bool,
}

impl Timing {
    pub fn new(controls: &TimeControls) -> Timing {
        let whole = |seconds: f64| Some(seconds as i32).filter(|&it| f64::from(it) == seconds);
        let period = controls.common().and_then(|control| control.single_period());
        let base_and_increment =
            period.and_then(|it| Some([whole(it.base)?, whole(it.increment)?]));
        let is_in_columns =
            base_and_increment.is_some() && controls.common().is_some_and(|it| it.is_plain());
        Timing { speed: controls.speed(), base_and_increment, is_in_columns }
    }
}

/// What a game's block says of it, apart from its decoded parts.
pub struct BlockFacts<'a> {
    pub archive: &'a str,
    pub plies: usize,
    /// White's and Black's.
    pub ratings: [Option<u32>; 2],
    pub timing: Option<Timing>,
    /// As `facts::date` gives it.
    pub date: Option<u32>,
    /// By its moves, if it lacks a tag that the columns `eco` and `opening` need.
    pub opening: Option<Opening>,
    /// The original text, if a column needs it.
    pub text: &'a [u8],
}

pub struct Row<'a> {
    pub game: &'a Game,
    pub facts: BlockFacts<'a>,
    pub slots: &'a TagSlots,
}

impl<'a> Row<'a> {
    /// `side` is 0 for White and 1 for Black.
    pub fn rating(&self, side: usize) -> Option<i32> {
        self.facts.ratings[side]?.try_into().ok()
    }

    pub fn rating_diff(&self, tag: KnownTag) -> Option<i32> {
        str::from_utf8(self.value(tag)?).ok()?.parse().ok()
    }

    /// A whole date, and the seconds of that day.
    pub fn timestamp(&self) -> Option<(u32, u32)> {
        let date = facts::date(self.value(KnownTag::UtcDate)?)?;
        let is_valid = Some(date) == self.facts.date && facts::days_since_1970(date).is_some();
        Some((date, facts::time(self.value(KnownTag::UtcTime)?)?)).filter(|_| is_valid)
    }

    /// A tag's value as it is written. The moves stand in for a missing ECO or Opening.
    pub fn value(&self, tag: KnownTag) -> Option<&'a [u8]> {
        let written = known_value(self.game, self.slots, tag);
        let by_moves = match tag {
            KnownTag::Eco => self.facts.opening.map(|opening| opening.eco),
            KnownTag::Opening => self.facts.opening.map(|opening| opening.name),
            _ => return written,
        };
        written.filter(|value| !is_absent(value)).or(by_moves.map(str::as_bytes))
    }

    pub fn write_final_fen(&self, out: &mut Vec<u8>) -> Option<()> {
        let mut position = FullPosition::new(&self.game.parsed.start)?;
        self.game.parsed.words.iter().for_each(|&word| position.play(word));
        position.write_fen(out);
        Some(())
    }

    pub fn variant(&self) -> Option<&'static str> {
        let variant = self.game.parsed.start.variant;
        (variant != Variant::Unknown).then(|| variant.name())
    }

    pub fn fen(&self) -> Option<Cow<'a, str>> {
        let fen = &self.game.parsed.start.fen;
        (!is_unknown(fen)).then(|| decode_text(fen))
    }

    /// Whether a tag's column tells all that its value does.
    fn is_in_column(&self, tag: KnownTag, value: &[u8]) -> bool {
        match tag {
            KnownTag::Site | KnownTag::LichessId | KnownTag::GameId => false,
            _ if is_unknown(value) => true,
            KnownTag::WhiteElo => self.rating(0).is_some(),
            KnownTag::BlackElo => self.rating(1).is_some(),
            KnownTag::WhiteDiff | KnownTag::BlackDiff => self.rating_diff(tag).is_some(),
            KnownTag::UtcDate | KnownTag::UtcTime => self.timestamp().is_some(),
            KnownTag::TimeControl => self.facts.timing.is_some_and(|timing| timing.is_in_columns),
            KnownTag::Result => value == self.game.result().as_str().as_bytes(),
            KnownTag::Variant => value == self.game.parsed.start.variant.name().as_bytes(),
            _ => true,
        }
    }

    /// Passes on the tags that no column holds, in the order of their names.
    pub fn list_other_tags(&self, each: &mut dyn FnMut(&str, &str)) {
        for tag in self.slots.by_name() {
            let Some(value) = self.game.parsed.tags.value(tag.slot) else { continue };
            if !tag.known.is_some_and(|tag| self.is_in_column(tag, value)) {
                each(&tag.name, &TagSection::unescape(value));
            }
        }
    }
}

/// Whether a game lacks its ECO or its Opening tag.
pub fn lacks_opening_tag(game: &Game, slots: &TagSlots, tag: KnownTag) -> bool {
    known_value(game, slots, tag).is_none_or(is_absent)
}

fn known_value<'a>(game: &'a Game, slots: &TagSlots, tag: KnownTag) -> Option<&'a [u8]> {
    game.parsed.tags.value(slots.slot(tag)?).filter(|value| !is_unknown(value))
}
