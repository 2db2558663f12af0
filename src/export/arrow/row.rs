//! One game's tags as typed values. What is unknown, or does not fit its type, is `None`.

use std::borrow::Cow;

use crate::game::facts::{self, Speed, TimeControl, is_unknown};
use crate::game::{TagSection, decode_text};
use crate::query::Game;
use crate::rules::FullPosition;

/// The tags that columns are made from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KnownTag {
    Event,
    Site,
    White,
    Black,
    Result,
    UtcDate,
    UtcTime,
    WhiteElo,
    BlackElo,
    WhiteDiff,
    BlackDiff,
    WhiteTitle,
    BlackTitle,
    Eco,
    Opening,
    TimeControl,
    Termination,
    Variant,
    Fen,
    LichessId,
    GameId,
}

/// In the order of `KnownTag`.
const TAGS: [(KnownTag, &[u8]); 21] = [
    (KnownTag::Event, b"Event"),
    (KnownTag::Site, b"Site"),
    (KnownTag::White, b"White"),
    (KnownTag::Black, b"Black"),
    (KnownTag::Result, b"Result"),
    (KnownTag::UtcDate, b"UTCDate"),
    (KnownTag::UtcTime, b"UTCTime"),
    (KnownTag::WhiteElo, b"WhiteElo"),
    (KnownTag::BlackElo, b"BlackElo"),
    (KnownTag::WhiteDiff, b"WhiteRatingDiff"),
    (KnownTag::BlackDiff, b"BlackRatingDiff"),
    (KnownTag::WhiteTitle, b"WhiteTitle"),
    (KnownTag::BlackTitle, b"BlackTitle"),
    (KnownTag::Eco, b"ECO"),
    (KnownTag::Opening, b"Opening"),
    (KnownTag::TimeControl, b"TimeControl"),
    (KnownTag::Termination, b"Termination"),
    (KnownTag::Variant, b"Variant"),
    (KnownTag::Fen, b"FEN"),
    (KnownTag::LichessId, b"LichessId"),
    (KnownTag::GameId, b"GameId"),
];

impl KnownTag {
    pub fn name(self) -> &'static [u8] {
        TAGS[self as usize].1
    }

    #[inline]
    fn named(name: &[u8]) -> Option<KnownTag> {
        TAGS.iter().find(|known| known.1 == name).map(|known| known.0)
    }

    fn named_in_any_case(name: &[u8]) -> Option<KnownTag> {
        TAGS.iter().find(|known| known.1.eq_ignore_ascii_case(name)).map(|known| known.0)
    }
}

/// What the columns hold of a time control.
#[derive(Clone, Copy)]
pub struct Timing {
    pub speed: Speed,
    /// If there is one period, and both are whole seconds.
    pub base_and_increment: Option<[i32; 2]>,
    /// Whether the tag says nothing that those two do not.
    is_in_columns: bool,
}

impl Timing {
    pub fn new(control: &TimeControl) -> Timing {
        let whole = |seconds: f64| Some(seconds as i32).filter(|&it| f64::from(it) == seconds);
        let base_and_increment =
            control.single_period().and_then(|it| Some([whole(it.base)?, whole(it.increment)?]));
        let is_in_columns = base_and_increment.is_some() && control.is_in_seconds();
        Timing { speed: control.speed(), base_and_increment, is_in_columns }
    }
}

/// What a game's block says of it, apart from its decoded parts.
pub struct BlockFacts<'a> {
    pub archive: &'a str,
    pub plies: usize,
    pub timing: Option<Timing>,
    /// As `facts::date` gives it.
    pub date: Option<u32>,
}

pub struct Row<'a> {
    pub game: &'a Game,
    pub facts: BlockFacts<'a>,
    /// By `KnownTag`, the first value.
    values: [Option<&'a [u8]>; TAGS.len()],
    /// The names and values of all other tags.
    unlisted: Vec<(&'a [u8], &'a [u8])>,
}

impl<'a> Row<'a> {
    pub fn new(game: &'a Game, facts: BlockFacts<'a>) -> Row<'a> {
        let mut values = [None; TAGS.len()];
        let mut unlisted = Vec::new();
        for (name, value) in game.parsed.head.tags() {
            match KnownTag::named(name) {
                Some(tag) => _ = values[tag as usize].get_or_insert(value),
                None => unlisted.push((name, value)),
            }
        }
        // A name in another letter case counts only where the usual spelling is absent.
        unlisted.retain(|&(name, value)| match KnownTag::named_in_any_case(name) {
            Some(tag) if values[tag as usize].is_none() => {
                values[tag as usize] = Some(value);
                false
            }
            _ => true,
        });
        Row { game, facts, values, unlisted }
    }

    pub fn raw(&self, tag: KnownTag) -> Option<&'a [u8]> {
        self.values[tag as usize].filter(|value| !is_unknown(value))
    }

    pub fn text(&self, tag: KnownTag) -> Option<Cow<'a, str>> {
        self.raw(tag).map(TagSection::unescape)
    }

    pub fn final_fen(&self) -> Option<Cow<'a, str>> {
        let mut position = FullPosition::new(&self.game.parsed.start)?;
        self.game.parsed.words.iter().for_each(|&word| position.play(word));
        let mut fen = Vec::with_capacity(80);
        position.write_fen(&mut fen);
        String::from_utf8(fen).ok().map(Cow::Owned)
    }

    pub fn fen(&self) -> Option<Cow<'a, str>> {
        let fen = &self.game.parsed.start.fen;
        (!is_unknown(fen)).then(|| decode_text(fen))
    }

    pub fn rating(&self, tag: KnownTag) -> Option<i32> {
        facts::rating(self.raw(tag)?)?.try_into().ok()
    }

    pub fn difference(&self, tag: KnownTag) -> Option<i32> {
        str::from_utf8(self.raw(tag)?).ok()?.parse().ok()
    }

    /// In seconds since 1970.
    pub fn timestamp(&self) -> Option<i64> {
        let days = facts::days_since_1970(facts::date(self.raw(KnownTag::UtcDate)?)?)?;
        Some(days * 86_400 + i64::from(facts::time(self.raw(KnownTag::UtcTime)?)?))
    }

    /// Whether a tag's column tells all that its value does.
    fn is_in_column(&self, tag: KnownTag, value: &[u8]) -> bool {
        match tag {
            KnownTag::Site | KnownTag::LichessId | KnownTag::GameId => false,
            _ if is_unknown(value) => true,
            KnownTag::WhiteElo | KnownTag::BlackElo => self.rating(tag).is_some(),
            KnownTag::WhiteDiff | KnownTag::BlackDiff => self.difference(tag).is_some(),
            KnownTag::UtcDate | KnownTag::UtcTime => self.timestamp().is_some(),
            KnownTag::TimeControl => self.facts.timing.is_some_and(|timing| timing.is_in_columns),
            KnownTag::Result => value == self.game.result().as_str().as_bytes(),
            KnownTag::Variant => value == self.game.parsed.start.variant.name().as_bytes(),
            _ => true,
        }
    }

    /// The tags that no column holds, in the order of their names. Of two with one name, the first counts.
    pub fn other_tags(&self) -> Vec<(Cow<'a, str>, Cow<'a, str>)> {
        let known = TAGS.iter().zip(self.values).filter_map(|(&(tag, name), value)| {
            value.filter(|value| !self.is_in_column(tag, value)).map(|value| (name, value))
        });
        let decode = |(name, value)| (decode_text(name), TagSection::unescape(value));
        let mut tags: Vec<_> = known.chain(self.unlisted.iter().copied()).map(decode).collect();
        tags.sort_by(|a, b| a.0.cmp(&b.0));
        tags.dedup_by(|later, first| later.0 == first.0);
        tags
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tag_has_its_own_name() {
        assert!(
            TAGS.iter()
                .all(|&(tag, name)| tag.name() == name && KnownTag::named(name) == Some(tag))
        );
    }
}
