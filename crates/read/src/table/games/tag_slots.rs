//! Which slot of a tag section feeds which column. Most games have the shape of the one before, so
//! the names are looked up only when it changes.

use std::collections::HashSet;

use p16_chess::game::{TagTemplate, decode_text};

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

    fn named(name: &[u8]) -> Option<KnownTag> {
        TAGS.iter().find(|known| known.1 == name).map(|known| known.0)
    }

    fn named_in_any_case(name: &[u8]) -> Option<KnownTag> {
        TAGS.iter().find(|known| known.1.eq_ignore_ascii_case(name)).map(|known| known.0)
    }
}

#[derive(Default)]
pub struct TagSlots {
    frame: TagTemplate,
    /// By `KnownTag`, its first slot.
    known: [Option<usize>; TAGS.len()],
    by_name: Vec<NamedSlot>,
}

pub struct NamedSlot {
    pub name: String,
    pub slot: usize,
    pub known: Option<KnownTag>,
}

impl TagSlots {
    pub fn update(&mut self, frame: &TagTemplate) {
        if self.frame != *frame {
            *self = TagSlots::new(frame);
        }
    }

    fn new(frame: &TagTemplate) -> TagSlots {
        let mut known = [None; TAGS.len()];
        let mut unlisted = Vec::new();
        for (slot, name) in frame.slots.iter().map(|&slot| frame.name(slot)).enumerate() {
            match KnownTag::named(name) {
                Some(tag) => _ = known[tag as usize].get_or_insert(slot),
                None => unlisted.push((name, slot, None)),
            }
        }
        let mut seen = HashSet::new();
        unlisted.retain(|&(name, ..)| seen.insert(name));
        // A name in another letter case counts only where the usual spelling is absent.
        unlisted.retain(|&(name, slot, _)| match KnownTag::named_in_any_case(name) {
            Some(tag) if known[tag as usize].is_none() => {
                known[tag as usize] = Some(slot);
                false
            }
            _ => true,
        });
        let listed = TAGS
            .iter()
            .zip(known)
            .filter_map(|(&(tag, name), slot)| Some((name, slot?, Some(tag))));
        let named = |(name, slot, known)| NamedSlot { name: decode_text(name).into(), slot, known };
        let mut by_name: Vec<_> = listed.chain(unlisted).map(named).collect();
        by_name.sort_by(|a, b| a.name.cmp(&b.name));
        by_name.dedup_by(|later, first| later.name == first.name);
        TagSlots { frame: frame.clone(), known, by_name }
    }

    pub fn slot(&self, tag: KnownTag) -> Option<usize> {
        self.known[tag as usize]
    }

    /// All tags in the order of their names. Of two with one name, the first counts.
    pub fn by_name(&self) -> &[NamedSlot] {
        &self.by_name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_two_tags_with_one_odd_spelling_the_first_counts() {
        let mut section = p16_chess::game::TagSection::default();
        section.set_plain([("WHITE", "first"), ("WHITE", "second"), ("white", "third")]);
        let slots = TagSlots::new(&section.frame);
        let listed: Vec<_> = slots.by_name().iter().map(|it| (&it.name[..], it.slot)).collect();
        assert_eq!(listed, [("White", 0), ("white", 2)]);
    }

    #[test]
    fn each_tag_has_its_own_name() {
        assert!(
            TAGS.iter()
                .all(|&(tag, name)| tag.name() == name && KnownTag::named(name) == Some(tag))
        );
    }
}
