//! Games, results and mean ratings for each value of a key.

use std::cmp::Reverse;

use super::collector::{Collector, collect};
use super::key::{Key, ValueGroups};
use super::no_match::warn_of_no_match;
use crate::archive::ColumnSet;
use crate::batch::Batch;
use crate::plan::{Query, Wanted};
use crate::runner::Runner;
use crate::tally::Tally;
use p16_chess::error::Result;
use p16_chess::game::is_same_name;
use p16_chess::word::Outcome;

/// What `Job::stats` found.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// All the games.
    pub total: Tally,
    /// For each key that was asked for, a row for each of its values. Those with the most games
    /// come first, and equals are in the order of their values.
    pub tables: Vec<Vec<StatsRow>>,
    /// The problem games that a filter could search only up to their problem.
    pub searched_in_part: u64,
}

/// The games that have one value of a key.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StatsRow {
    /// `None` for the games that have none.
    pub key: Option<String>,
    /// By `player`, `white` or `black`, its mean rating is that player's own.
    pub tally: Tally,
    /// By `player`: the games that this player won.
    pub wins: u64,
    /// By `player`: the games that this player lost.
    pub losses: u64,
}

impl StatsRow {
    fn add(&mut self, other: &StatsRow) {
        self.tally.add(&other.tally);
        self.wins += other.wins;
        self.losses += other.losses;
    }
}

/// The rows of one key so far. Their own `key` is left empty until the end.
struct Groups {
    values: ValueGroups,
    rows: Vec<StatsRow>,
}

impl Groups {
    fn add(&mut self, mut row: StatsRow) {
        let place = self.values.add(row.key.take(), row.tally.games);
        match self.rows.get_mut(place) {
            Some(known) => known.add(&row),
            None => self.rows.push(row),
        }
    }

    fn finish(mut self) -> Vec<StatsRow> {
        self.rows.iter_mut().zip(self.values.into_values()).for_each(|(row, key)| row.key = key);
        let order = |row: &StatsRow| (Reverse(row.tally.games), row.key.is_none());
        self.rows.sort_unstable_by(|a, b| order(a).cmp(&order(b)).then_with(|| a.key.cmp(&b.key)));
        self.rows
    }
}

/// Tallies all games, and those of each value of each key, in one pass.
pub fn stats(runner: &mut Runner<'_>, query: &Query, keys: &[Key]) -> Result<Stats> {
    let no_rows = |key| Groups { values: ValueGroups::new(key), rows: Vec::new() };
    let mut sums = (Tally::default(), keys.iter().map(no_rows).collect());
    let found = collect(runner, query, ByKeys(keys.to_vec()), &mut sums)?;
    warn_of_no_match(runner, query, found.games, true)?;
    let tables = sums.1.into_iter().map(Groups::finish).collect();
    Ok(Stats { total: sums.0, tables, searched_in_part: found.searched_in_part })
}

struct ByKeys(Vec<Key>);

impl Collector for ByKeys {
    /// The rows of a part are in no order, and several may have one value.
    type Part = Stats;
    type Total = (Tally, Vec<Groups>);

    fn wanted(&self) -> Wanted {
        let ratings = ColumnSet::default().with_ratings();
        self.0.iter().fold(ratings, |columns, key| key.add_columns(columns)).into()
    }

    fn read(&self, batch: &mut Batch) -> Result<Stats> {
        let outcomes = batch.map(|block, game| Ok(block.outcome(game)))?;
        let games: Vec<_> = outcomes.into_iter().zip(batch.ratings()?).collect();
        let mut stats = Stats::default();
        games
            .iter()
            .for_each(|&(outcome, ratings)| stats.total.add(&Tally::of_game(outcome, ratings)));
        for key in &self.0 {
            let found = key.values(batch)?;
            let keys = found.values.into_iter().map(Some).chain([None]);
            let mut rows: Vec<_> =
                keys.map(|key| StatsRow { key, ..StatsRow::default() }).collect();
            let none = rows.len() - 1;
            for (places, &(outcome, ratings)) in found.of_games.into_iter().zip(&games) {
                let places = places.map(|place| place.map_or(none, |place| place as usize));
                if key.is_player() {
                    add_players(&mut rows, places, outcome, ratings);
                } else {
                    let ratings = key.side().map_or(ratings, |side| [ratings[side], None]);
                    rows[places[0]].tally.add(&Tally::of_game(outcome, ratings));
                }
            }
            rows.retain(|row| row.tally.games > 0);
            stats.tables.push(rows);
        }
        Ok(stats)
    }

    fn merge(&self, (total, groups): &mut Self::Total, part: Stats) -> Result<()> {
        total.add(&part.total);
        for (groups, rows) in groups.iter_mut().zip(part.tables) {
            rows.into_iter().for_each(|row| groups.add(row));
        }
        Ok(())
    }
}

/// A game between two players of one name counts once.
fn add_players(
    rows: &mut [StatsRow],
    [white, black]: [usize; 2],
    outcome: Outcome,
    ratings: [Option<u32>; 2],
) {
    let is_one_name = match (&rows[white].key, &rows[black].key) {
        (Some(white), Some(black)) => is_same_name(white, black),
        (white, black) => white == black,
    };
    if is_one_name {
        rows[white].tally.add(&Tally::of_game(outcome, ratings));
        return add_decision(rows, [white, white], outcome);
    }
    rows[white].tally.add(&Tally::of_game(outcome, [ratings[0], None]));
    rows[black].tally.add(&Tally::of_game(outcome, [ratings[1], None]));
    add_decision(rows, [white, black], outcome);
}

fn add_decision(rows: &mut [StatsRow], [white, black]: [usize; 2], outcome: Outcome) {
    let [winner, loser] = match outcome {
        Outcome::WhiteWon => [white, black],
        Outcome::BlackWon => [black, white],
        Outcome::Draw | Outcome::Unknown => return,
    };
    rows[winner].wins += 1;
    rows[loser].losses += 1;
}
