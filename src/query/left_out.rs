//! Counts the games that a filter leaves out only because they lack its tag. Such a game stays in
//! its batch while the other filters are tested, and counts if it passes all of them.

use std::sync::Arc;

use super::batch::Batches;
use super::filter::Condition;
use super::{Batch, Filter};
use crate::warnings::Warnings;

/// Some games of a batch, in rising order, of which a condition could not be tested.
pub(super) struct Undecided {
    pub condition: Arc<Condition>,
    pub games: Vec<usize>,
}

impl Condition {
    /// What a game lacks if the condition cannot be tested on it. `None` if all games are decided.
    fn lacked(&self) -> Option<String> {
        Some(match self {
            Condition::Elo(..) | Condition::AverageElo(_) => "a rating".into(),
            Condition::Date(_) => "a date, or one that is exact enough".into(),
            Condition::TimeControl(_) | Condition::Speed(_) => "a known time control".into(),
            Condition::Eco(_) => "an ECO tag, and moves that name an opening".into(),
            Condition::Opening(_) => "an Opening tag, and moves that name an opening".into(),
            Condition::Event { .. } => "an Event tag".into(),
            Condition::Tag { name, .. } => format!("the tag {name}"),
            _ => return None,
        })
    }
}

impl Batch {
    /// Takes the games out that some condition has left undecided.
    pub(super) fn drop_undecided(&mut self) {
        for Undecided { games, .. } in std::mem::take(&mut self.undecided) {
            self.games.retain(|game| games.binary_search(game).is_err());
        }
    }
}

/// Takes the undecided games out of each batch, and warns of them after the last one. A pass that
/// is cut short, as by a limit, has no exact count and gives no warning.
pub(super) fn count(mut batches: Batches, filters: &[Filter], warnings: Warnings) -> Batches {
    let mut counts: Vec<(Filter, u64)> = filters.iter().map(|it| (it.clone(), 0)).collect();
    Box::new(std::iter::from_fn(move || {
        let Some(mut batch) = batches.next() else {
            counts.drain(..).for_each(|(filter, games)| warn(&warnings, &filter, games));
            return None;
        };
        if let Ok(batch) = &mut batch {
            for Undecided { condition, games } in &batch.undecided {
                let passed = games.iter().filter(|game| batch.games.binary_search(game).is_ok());
                let count = counts.iter_mut().find(|it| Arc::ptr_eq(&it.0.condition, condition));
                // The games that an index has tallied come only in part, for their details.
                if let Some((_, count)) = count.filter(|_| !batch.is_tallied) {
                    *count += passed.count() as u64;
                }
            }
            batch.drop_undecided();
        }
        Some(batch)
    }))
}

fn warn(warnings: &Warnings, filter: &Filter, games: u64) {
    let Some(lacked) = filter.condition.lacked() else { return };
    let label = &filter.label;
    match games {
        0 => {}
        1 => warnings.send(format_args!("{label}: left out 1 game that lacks {lacked}")),
        _ => warnings.send(format_args!("{label}: left out {games} games that lack {lacked}")),
    }
}
