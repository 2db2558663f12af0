//! Filters on the time control, and on the speed that follows from it.

use super::condition::{Condition, Cost, Filter, Verdict, list};
use crate::archive::{ColumnSet, facts};
use crate::batch::Batch;
use p16_chess::error::Result;
use p16_chess::game::facts::{Speed, TimeControl};

/// Both sides have one of these time controls.
#[derive(Debug)]
pub struct Controls(pub Vec<TimeControl>);

pub(super) fn read(text: &str) -> Result<Filter, String> {
    let expected = "a time control like 180+2 or -; the filter \"tag\" takes any other";
    Ok(Filter::of(Controls(list(text, expected, |it| TimeControl::read(it.as_bytes()))?)))
}

impl Condition for Controls {
    fn needs(&self) -> (Cost, ColumnSet) {
        (Cost::ShortTags, ColumnSet::tags(&["TimeControl", "Site"]))
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        let is_wanted = |found: &TimeControl| self.0.iter().any(|wanted| found.matches(wanted));
        batch.read(|block, games| {
            facts::time_controls(block, games, |it| Some(it.common().is_some_and(is_wanted)))
        })
    }

    fn lacked(&self) -> String {
        "known time control".into()
    }

    fn hint(&self) -> Option<String> {
        self.0.iter().find_map(minutes_hint)
    }
}

/// Players give the base in minutes, and PGN in seconds. The least on Lichess is 15 seconds, and
/// so short a game hardly ever has a long increment.
fn minutes_hint(control: &TimeControl) -> Option<String> {
    let (base, increment) = control.single_period().map(|it| (it.base, it.increment))?;
    let is_minutes = base > 0.0 && (base < 15.0 || base < 60.0 && increment >= 10.0);
    is_minutes.then(|| {
        format!("times are in seconds; if {base} is minutes, write {}+{increment}", 60.0 * base)
    })
}

/// Lichess's class for the time control is one of these.
#[derive(Debug)]
pub struct Speeds(pub Vec<Speed>);

pub(super) fn read_speeds(text: &str) -> Result<Filter, String> {
    let expected = format!("a speed: {}", Speed::ALL.map(Speed::name).join(", "));
    Ok(Filter::of(Speeds(list(text, &expected, Speed::from_name)?)))
}

impl Condition for Speeds {
    fn needs(&self) -> (Cost, ColumnSet) {
        (Cost::ShortTags, ColumnSet::tags(&["TimeControl", "Site"]))
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        Ok(batch.speeds()?.into_iter().map(|speed| Some(self.0.contains(&speed?))).collect())
    }

    fn lacked(&self) -> String {
        "time control that gives a speed".into()
    }
}
