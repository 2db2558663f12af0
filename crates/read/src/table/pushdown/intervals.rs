//! The values that a condition allows for one column.

use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::ops::{RangeBounds, RangeInclusive};

use arrow_array::temporal_conversions::date32_to_datetime;
use chrono::Datelike;

use super::Constant;

type Interval = (Bound<Constant>, Bound<Constant>);

const DAY_MICROS: i64 = 24 * 60 * 60 * 1_000_000;

/// A value is allowed if it is in any of these.
#[derive(Clone, Debug)]
pub struct Intervals(Vec<Interval>);

impl Intervals {
    pub fn new(intervals: Vec<Interval>) -> Intervals {
        Intervals(intervals)
    }

    pub fn add(&mut self, more: &Intervals) {
        self.0.extend(more.0.iter().cloned());
    }

    /// Joins `x >= a` and `x <= b` into one interval. Returns whether the two were of that form.
    pub fn intersect(&mut self, other: &Intervals) -> bool {
        match (&mut self.0[..], &other.0[..]) {
            ([(_, open @ Unbounded)], [(Unbounded, end)])
            | ([(open @ Unbounded, _)], [(end, Unbounded)]) => *open = end.clone(),
            _ => return false,
        }
        true
    }

    pub fn has_text(&self, text: &str) -> bool {
        let text = Constant::Text(text.to_owned());
        self.0.iter().any(|interval| interval.contains(&text))
    }

    /// The allowed texts, if each interval is a single one.
    pub fn texts(&self) -> Option<Vec<&str>> {
        let texts = self.0.iter().map(|interval| match interval {
            (Included(Constant::Text(first)), Included(Constant::Text(last))) if first == last => {
                Some(&**first)
            }
            _ => None,
        });
        texts.collect()
    }

    /// From the least allowed number to the greatest. A date or a timestamp counts as its day.
    pub fn span(&self) -> RangeInclusive<i64> {
        let end = |bound: &Bound<Constant>, inward: i64, open: i64| {
            let (constant, step) = match bound {
                Included(constant) => (constant, 0),
                Excluded(constant) => (constant, inward),
                Unbounded => return open,
            };
            match *constant {
                Constant::Integer(number) => number.saturating_add(step),
                Constant::Date(day) => i64::from(day) + step,
                Constant::Timestamp(micros) => micros.saturating_add(step).div_euclid(DAY_MICROS),
                Constant::Text(_) => open,
            }
        };
        let least = self.0.iter().map(|(first, _)| end(first, 1, i64::MIN)).min();
        let most = self.0.iter().map(|(_, last)| end(last, -1, i64::MAX)).max();
        least.unwrap_or(1)..=most.unwrap_or(0)
    }

    pub fn span_u32(&self) -> RangeInclusive<u32> {
        let (least, most) = self.span().into_inner();
        let clamped = |number: i64| number.clamp(0, u32::MAX.into()) as u32;
        clamped(least)..=clamped(most)
    }

    /// The span of dates or timestamps, as `yyyymmdd`.
    pub fn days(&self) -> RangeInclusive<u32> {
        let number = |day: i64| {
            let date = i32::try_from(day).ok().and_then(date32_to_datetime);
            match date.filter(|date| (0..=9999).contains(&date.year())) {
                Some(date) => date.year() as u32 * 10_000 + date.month() * 100 + date.day(),
                None if day < 0 => 0,
                None => u32::MAX,
            }
        };
        let (first, last) = self.span().into_inner();
        number(first)..=number(last)
    }
}
