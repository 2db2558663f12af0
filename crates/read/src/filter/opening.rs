//! Filters on the opening. A chess game that lacks the tag is classified by its moves.

use super::condition::{Condition, Cost, Filter, Verdict};
use super::range::{self, ValueRange};
use super::tag::contains;
use crate::archive::{ColumnSet, facts};
use crate::batch::Batch;
use p16_chess::error::Result;
use p16_codec::tags::OpeningTag;

/// The ECO code is in a range, as `range::eco` numbers the codes.
#[derive(Debug)]
pub struct Eco(pub ValueRange);

pub(super) fn read_eco(text: &str) -> Result<Filter, String> {
    Ok(Filter::of(Eco(range::ecos(text)?)))
}

impl Condition for Eco {
    fn needs(&self) -> (Cost, ColumnSet) {
        (Cost::Notes, ColumnSet::tags(&["ECO", "Opening", "Variation"]))
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        let is_within = |code: &[u8]| range::eco(code).is_some_and(|code| self.0.contains(&code));
        batch.read(|block, games| facts::openings(block, games, OpeningTag::Eco, is_within))
    }

    fn lacked(&self) -> String {
        "ECO tag, and no opening by the moves".into()
    }
}

/// The name of the opening or of its variation contains this text, which is in lower case.
#[derive(Debug)]
pub struct OpeningName(pub String);

pub(super) fn read_name(text: &str) -> Result<Filter, String> {
    Ok(Filter::of(OpeningName(super::tag::lower_case(text))))
}

impl Condition for OpeningName {
    fn needs(&self) -> (Cost, ColumnSet) {
        (Cost::Notes, ColumnSet::tags(&["ECO", "Opening", "Variation"]))
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        let has_part = |value: &[u8]| contains(value, &self.0);
        batch.read(|block, games| {
            let names = facts::openings(block, games, OpeningTag::Opening, has_part)?;
            let found =
                facts::texts(block, games, b"Variation", |it| has_part(it).then_some(true))?;
            Ok(found
                .into_iter()
                .zip(names)
                .map(|(in_variation, in_name)| in_variation.or(in_name))
                .collect())
        })
    }

    fn lacked(&self) -> String {
        "Opening tag, and no opening by the moves".into()
    }
}
