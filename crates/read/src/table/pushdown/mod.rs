//! Turns the conditions of a host, such as DuckDB or Polars, into filters that narrow a scan.
//!
//! The filters keep every row that the condition keeps, and may keep more: `white = 'x'` becomes the
//! filter `white`, which ignores case. The host then tests its own condition on the rows that are
//! left. So the host's meaning always holds, and any part of a condition may be left out here.

mod conditions;
mod intervals;

use std::ops::Bound::{Excluded, Included, Unbounded};
use std::sync::Arc;

use serde::Deserialize;

use super::positions::RowFilter;
use crate::archive::facts::LichessId;
use crate::filter::date::Dates;
use crate::filter::game::{Plies, Results};
use crate::filter::id::Ids;
use crate::filter::players::{BLACK, BOTH, HasPlayer, Sides, WHITE};
use crate::filter::rating::{EitherRating, Rating};
use crate::filter::time_control::Speeds;
use crate::filter::{Filter, NameSet};
use conditions::{ArchiveName, GameNumbers, NameBetween};
use intervals::Intervals;
use p16_chess::game::facts::Speed;
use p16_chess::game::fold_name;
use p16_chess::word::Outcome;

/// A condition on rows. Python sends it as JSON.
#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Predicate {
    /// With no parts, it keeps every row. That stands for any condition that is not understood.
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
    /// A column, and what its value is compared with. No comparison holds for null.
    Compare(String, Comparison, Constant),
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
pub enum Comparison {
    #[serde(rename = "=")]
    Equal,
    #[serde(rename = "!=")]
    Unequal,
    #[serde(rename = "<")]
    Less,
    #[serde(rename = "<=")]
    AtMost,
    #[serde(rename = ">")]
    Greater,
    #[serde(rename = ">=")]
    AtLeast,
}

impl Comparison {
    /// The comparison that says the same with its two sides swapped.
    pub fn mirrored(self) -> Comparison {
        match self {
            Comparison::Less => Comparison::Greater,
            Comparison::AtMost => Comparison::AtLeast,
            Comparison::Greater => Comparison::Less,
            Comparison::AtLeast => Comparison::AtMost,
            Comparison::Equal | Comparison::Unequal => self,
        }
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
pub enum Constant {
    Integer(i64),
    /// Texts are compared by their bytes.
    Text(String),
    /// Days since 1970.
    Date(i32),
    /// Microseconds since 1970, in UTC.
    Timestamp(i64),
}

/// What a column tells of its game. The columns of both tables are listed together.
#[derive(Clone, Copy, PartialEq)]
enum Subject {
    /// The name of any of these sides.
    Name(Sides),
    Rating(Sides),
    Id,
    Result,
    Speed,
    Archive,
    Number,
    Day,
    Plies,
    Ply,
}

impl Subject {
    /// `None` unless the constant has the type of the column.
    fn of(column: &str, constant: &Constant) -> Option<Subject> {
        use Constant::{Date, Integer, Text, Timestamp};
        Some(match (column, constant) {
            ("white", Text(_)) => Subject::Name(WHITE),
            ("black", Text(_)) => Subject::Name(BLACK),
            ("player", Text(_)) => Subject::Name(BOTH),
            ("white_elo", Integer(_)) => Subject::Rating(WHITE),
            ("black_elo", Integer(_)) => Subject::Rating(BLACK),
            ("elo" | "opponent_elo", Integer(_)) => Subject::Rating(BOTH),
            ("id", Text(_)) => Subject::Id,
            ("result", Text(_)) => Subject::Result,
            ("speed", Text(_)) => Subject::Speed,
            ("archive", Text(_)) => Subject::Archive,
            ("game", Integer(_)) => Subject::Number,
            ("date", Date(_)) | ("timestamp", Timestamp(_)) => Subject::Day,
            ("plies", Integer(_)) => Subject::Plies,
            ("ply", Integer(_)) => Subject::Ply,
            _ => return None,
        })
    }

    /// A subject that covers both, as any player's name covers White's and Black's.
    fn joined(self, other: Subject) -> Option<Subject> {
        let either = |a: Sides, b: Sides| [a[0] | b[0], a[1] | b[1]];
        match (self, other) {
            (Subject::Name(a), Subject::Name(b)) => Some(Subject::Name(either(a, b))),
            (Subject::Rating(a), Subject::Rating(b)) => Some(Subject::Rating(either(a, b))),
            _ => (self == other).then_some(self),
        }
    }
}

/// Values that a subject must have.
type Constraint = (Subject, Intervals);

impl Predicate {
    pub const UNKNOWN: Predicate = Predicate::All(Vec::new());

    /// What holds for every row that the predicate keeps. `None` if it keeps no row.
    fn constraints(&self) -> Option<Vec<Constraint>> {
        match self {
            Predicate::All(parts) => {
                let mut all: Vec<Constraint> = Vec::new();
                for (subject, values) in
                    parts.iter().map(Predicate::constraints).collect::<Option<Vec<_>>>()?.concat()
                {
                    // Two conditions on "any player" may be met by different players.
                    let is_one_value =
                        !matches!(subject, Subject::Name(BOTH) | Subject::Rating(BOTH));
                    let mut same =
                        all.iter_mut().filter(|other| is_one_value && other.0 == subject);
                    if !same.any(|other| other.1.intersect(&values)) {
                        all.push((subject, values));
                    }
                }
                Some(all)
            }
            Predicate::Any(parts) => parts.iter().filter_map(Predicate::constraints).reduce(either),
            Predicate::Compare(column, comparison, constant) => {
                let value = || constant.clone();
                let values = match comparison {
                    Comparison::Equal => vec![(Included(value()), Included(value()))],
                    Comparison::Unequal => {
                        vec![(Unbounded, Excluded(value())), (Excluded(value()), Unbounded)]
                    }
                    Comparison::Less => vec![(Unbounded, Excluded(value()))],
                    Comparison::AtMost => vec![(Unbounded, Included(value()))],
                    Comparison::Greater => vec![(Excluded(value()), Unbounded)],
                    Comparison::AtLeast => vec![(Included(value()), Unbounded)],
                };
                Some(Vec::from_iter(
                    Subject::of(column, constant).map(|it| (it, Intervals::new(values))),
                ))
            }
        }
    }

    /// Filters that all games pass which have a wanted row. It narrows the plies of `rows` too.
    pub(super) fn filters(&self, mut rows: Option<&mut RowFilter>) -> Vec<Filter> {
        let nothing = || vec![(Subject::Number, Intervals::new(Vec::new()))];
        let constraints = self.constraints().unwrap_or_else(nothing).into_iter();
        let filters = constraints.filter_map(|(subject, values)| {
            if let (Subject::Ply, Some(rows)) = (subject, &mut rows) {
                let (wanted, known) =
                    (values.span_u32(), rows.plies.take().unwrap_or(0..=u32::MAX));
                rows.plies =
                    Some(*wanted.start().max(known.start())..=*wanted.end().min(known.end()));
            }
            let mut filter = filter(subject, values)?;
            filter.is_silent = true;
            Some(filter)
        });
        filters.collect()
    }
}

/// What holds if all of `first` hold, or all of `second`.
fn either(first: Vec<Constraint>, second: Vec<Constraint>) -> Vec<Constraint> {
    let with_second = |(subject, mut values): Constraint| {
        // For `white = 'a' and black = 'b' or white = 'b' and black = 'a'` the same side is closest.
        let same = second.iter().filter(|other| other.0 == subject);
        let (subject, more) =
            same.chain(&second).find_map(|other| Some((subject.joined(other.0)?, &other.1)))?;
        values.add(more);
        Some((subject, values))
    };
    first.into_iter().filter_map(with_second).collect()
}

fn filter(subject: Subject, values: Intervals) -> Option<Filter> {
    Some(match subject {
        Subject::Name(sides) => {
            let names =
                values.texts().map(|names| Vec::from_iter(names.into_iter().map(fold_name)));
            // A set takes `*` for any text, and an index has no entry for an empty name.
            match names.filter(|names| names.iter().all(|it| !it.is_empty() && !it.contains('*'))) {
                Some(names) => Filter::of(HasPlayer(sides, Arc::new(NameSet::of(names)))),
                None => Filter::of(NameBetween(sides, values)),
            }
        }
        Subject::Rating(BOTH) => Filter::of(EitherRating(values.span_u32())),
        Subject::Rating(sides) => Filter::of(Rating(sides, values.span_u32())),
        Subject::Id => {
            let id = |text: &str| LichessId::from_letters(*text.as_bytes().as_array()?);
            Filter::of(Ids::new(values.texts()?.into_iter().map(id).collect::<Option<_>>()?))
        }
        Subject::Result => {
            let is_wanted = |it: &Outcome| *it != Outcome::Unknown && values.has_text(it.as_str());
            Filter::of(Results(Outcome::ALL.into_iter().filter(is_wanted).collect()))
        }
        Subject::Speed => Filter::of(Speeds(
            Speed::ALL.into_iter().filter(|it| values.has_text(it.name())).collect(),
        )),
        Subject::Archive => Filter::of(ArchiveName(values)),
        Subject::Number => Filter::of(GameNumbers(values.span())),
        Subject::Day => Filter::of(Dates(values.days())),
        Subject::Plies => Filter::of(Plies(values.span_u32())),
        Subject::Ply => Filter::of(Plies(*values.span_u32().start()..=u32::MAX)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filters(json: &str) -> Vec<Filter> {
        serde_json::from_str::<Predicate>(json).unwrap().filters(None)
    }

    fn compare(column: &str, comparison: &str, constant: &str) -> String {
        format!(r#"{{"compare":["{column}","{comparison}",{{{constant}}}]}}"#)
    }

    #[test]
    fn a_name_on_either_side_becomes_one_filter_that_an_index_can_look_up() {
        let [white, black] = ["white", "black"].map(|side| compare(side, "=", r#""text":"Ann""#));
        let found = filters(&format!(r#"{{"any":[{white},{black}]}}"#));
        let [Some(HasPlayer(BOTH, names))] = Vec::from_iter(found.iter().map(Filter::get))[..]
        else {
            panic!("{found:?}")
        };
        assert_eq!(Vec::from_iter(names.keys().unwrap()), ["ann"]);
        assert!(filters(&format!(r#"{{"any":[{white},{{"all":[]}}]}}"#)).is_empty());
    }

    #[test]
    fn dates_and_timestamps_become_the_days_that_they_touch() {
        let after = compare("date", ">", r#""date":19722"#);
        let before = compare("timestamp", "<", r#""timestamp":1704153600000001"#);
        let found = filters(&format!(r#"{{"all":[{after},{before}]}}"#));
        let days: Vec<_> =
            found.iter().filter_map(Filter::get).map(|Dates(it)| it.clone()).collect();
        assert_eq!(days, [20240101..=20240102]);
    }
}
