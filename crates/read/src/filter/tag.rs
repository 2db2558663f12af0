//! Filters on the text of a tag.

use super::condition::{Condition, Cost, Filter, Verdict};
use crate::archive::{ColumnSet, facts};
use crate::batch::Batch;
use p16_chess::error::Result;
use p16_chess::game::TagSection;
use p16_chess::game::facts::is_unknown;

/// Most games lack these tags, and that says something: no title, no berserk, the usual start.
const OPTIONAL_TAGS: [&str; 7] =
    ["WhiteTitle", "BlackTitle", "WhiteBerserk", "BlackBerserk", "Variant", "FEN", "SetUp"];

/// A tag has exactly this value, or with `is_equal` off does not.
#[derive(Debug)]
pub struct TagValue {
    pub name: String,
    pub value: String,
    pub is_equal: bool,
}

pub(super) fn read(text: &str) -> Result<Filter, String> {
    let expected = "expected NAME=VALUE or NAME!=VALUE";
    let (name, value) = text.split_once('=').ok_or(expected)?;
    let (name, is_equal) = name.strip_suffix('!').map_or((name, true), |name| (name, false));
    let name = Some(name.trim()).filter(|name| !name.is_empty()).ok_or(expected)?.to_owned();
    Ok(Filter::of(TagValue { name, value: value.to_owned(), is_equal }))
}

impl Condition for TagValue {
    fn needs(&self) -> (Cost, ColumnSet) {
        (Cost::TextTags, ColumnSet::tags(&[&self.name]))
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        let is_same = |found: &[u8]| verdict_on(found, TagSection::unescape(found) == self.value);
        let is_optional = OPTIONAL_TAGS.iter().any(|it| it.eq_ignore_ascii_case(&self.name));
        let verdict = |is_same: Verdict| match self.is_equal {
            true => is_same.or(is_optional.then_some(false)),
            false => Some(is_same != Some(true)),
        };
        Ok(batch.tag_values(&self.name, is_same)?.into_iter().map(verdict).collect())
    }

    fn lacked(&self) -> String {
        format!("{} tag", self.name)
    }
}

/// The Event contains any of these texts, which are in lower case. With `is_in` off it has none.
#[derive(Debug)]
pub struct Event {
    pub parts: Vec<String>,
    pub is_in: bool,
}

pub(super) fn read_event(text: &str) -> Result<Filter, String> {
    Ok(Filter::of(Event { parts: vec![lower_case(text)], is_in: true }))
}

impl Condition for Event {
    fn needs(&self) -> (Cost, ColumnSet) {
        (Cost::TextTags, ColumnSet::tags(&["Event"]))
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        let has_part =
            |event: &[u8]| verdict_on(event, self.parts.iter().any(|it| contains(event, it)));
        let have_part =
            batch.read(|block, games| facts::texts(block, games, b"Event", has_part))?;
        let lacks_part = |has_part| Some(has_part != Some(true));
        Ok(if self.is_in { have_part } else { have_part.into_iter().map(lacks_part).collect() })
    }

    fn lacked(&self) -> String {
        "Event tag".into()
    }
}

/// A Greek sigma has another form at the end of a word, and a part of a text may end anywhere.
pub(super) fn lower_case(text: &str) -> String {
    text.to_lowercase().replace('ς', "σ")
}

/// Whether a tag's value contains a text that is in lower case.
pub(super) fn contains(value: &[u8], part: &str) -> bool {
    lower_case(&TagSection::unescape(value)).contains(part)
}

/// A value such as `?` that does not pass is as good as no tag.
fn verdict_on(value: &[u8], passes: bool) -> Verdict {
    (passes || !is_unknown(value)).then_some(passes)
}
