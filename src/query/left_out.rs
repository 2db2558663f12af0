//! Counts the games that a filter leaves out only because they lack its tag. Such a game stays in
//! its batch while the other filters are tested, and counts if it passes all of them.

use std::sync::{Arc, Mutex, PoisonError};

use indicatif::HumanCount;

use super::filter::Condition;
use super::{Batch, Filter};
use crate::warnings::Warnings;
use p16_chess::error::Result;

/// Some games of a batch, in rising order, on which a condition could not be tested.
pub(super) struct Undecided {
    pub condition: Arc<Condition>,
    pub games: Vec<usize>,
}

/// The games that each condition has left out so far, in one pass over a selection.
#[derive(Default)]
pub(super) struct LeftOut(Mutex<Vec<(Arc<Condition>, u64)>>);

impl LeftOut {
    pub fn add(&self, condition: &Arc<Condition>, games: u64) {
        let mut counts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match counts.iter_mut().find(|(other, _)| Arc::ptr_eq(other, condition)) {
            Some((_, count)) => *count += games,
            None => counts.push((Arc::clone(condition), games)),
        }
    }

    /// Counts a batch's undecided games, and takes them out. `later` are the conditions that later
    /// steps will test, such as the position of `explore`.
    pub fn take_from(&self, batch: &mut Batch, later: &[Arc<Condition>]) -> Result<()> {
        let undecided = std::mem::take(&mut batch.undecided);
        let mut passed = batch.take_out(&undecided);
        // The games that an index has tallied come only in part, and were counted from the index.
        if batch.is_tallied || passed.is_empty() {
            return Ok(());
        }
        for condition in later {
            passed = batch.trying(passed, |batch| condition.apply(batch).map(drop))?;
        }
        for Undecided { condition, games } in undecided {
            let counted = games.iter().filter(|game| passed.binary_search(game).is_ok());
            self.add(&condition, counted.count() as u64);
        }
        Ok(())
    }

    /// Tells of the games that a filter has left out, once.
    pub fn warn(&self, filter: &Filter, warnings: &Warnings) {
        let mut counts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let own = counts.extract_if(.., |(it, _)| Arc::ptr_eq(it, &filter.condition));
        let games: u64 = own.map(|(_, games)| games).sum();
        drop(counts);
        let (label, lacked) = (&filter.label, filter.condition.lacked());
        match games {
            0 => {}
            1 => warnings.send(format_args!("{label}: left out 1 game that has no {lacked}")),
            _ => {
                let games = HumanCount(games);
                warnings
                    .send(format_args!("{label}: left out {games} games that have no {lacked}"));
            }
        }
    }
}

impl Condition {
    /// What an undecided game lacks.
    fn lacked(&self) -> String {
        match self {
            Condition::Elo(..) | Condition::AverageElo(_) => "rating for a player".into(),
            Condition::Date(_) => "date, or none that is exact enough".into(),
            Condition::TimeControl(_) => "known time control".into(),
            Condition::Speed(_) => "time control that gives a speed".into(),
            Condition::Eco(_) => "ECO tag, and no opening by the moves".into(),
            Condition::Opening(_) => "Opening tag, and no opening by the moves".into(),
            Condition::Event { .. } => "Event tag".into(),
            Condition::Tag { name, .. } => format!("{name} tag"),
            _ => "such tag".into(),
        }
    }
}

impl Batch {
    /// Removes the games that are among some undecided ones, and returns them.
    pub(super) fn take_out(&mut self, undecided: &[Undecided]) -> Vec<usize> {
        let mut taken: Vec<usize> = undecided.iter().flat_map(|it| &it.games).copied().collect();
        taken.retain(|game| self.games.binary_search(game).is_ok());
        taken.sort_unstable();
        taken.dedup();
        if !taken.is_empty() {
            let mut next = taken.iter().peekable();
            self.games.retain(|game| next.next_if_eq(&game).is_none());
        }
        taken
    }

    /// What `narrow` leaves of other games of the block. The batch stays as it was.
    fn trying(
        &mut self,
        games: Vec<usize>,
        narrow: impl FnOnce(&mut Batch) -> Result<()>,
    ) -> Result<Vec<usize>> {
        let own_games = std::mem::replace(&mut self.games, games);
        let own_state = (self.searched_in_part, self.candidates.clone());
        let narrowed = narrow(self);
        (self.searched_in_part, self.candidates) = own_state;
        let left = std::mem::replace(&mut self.games, own_games);
        narrowed.map(|()| left)
    }
}
