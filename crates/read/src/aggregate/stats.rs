//! Games, results and mean ratings for each value of a key, or of two keys.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::collector::{Collector, collect};
use super::key::{Key, ValueGroups};
use super::no_match::warn_of_no_match;
use super::performance::Standing;
use crate::archive::ColumnSet;
use crate::batch::Batch;
use crate::plan::{Query, Wanted};
use crate::runner::Runner;
use crate::tally::Tally;
use p16_chess::error::Result;
use p16_chess::game::is_same_name;
use p16_chess::word::{Color, Outcome};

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
    /// By two keys: the value of the second.
    pub second_key: Option<String>,
    /// By `player`, `white` or `black`, its mean rating is that player's own.
    pub tally: Tally,
    /// By `player`: the games that this player won.
    pub wins: u64,
    /// By `player`: the games that this player lost.
    pub losses: u64,
    standing: Standing,
}

impl StatsRow {
    /// By `player`, `white` or `black`: that player's points, from 0 to 1, as a share of the games
    /// that have a result.
    pub fn score(&self) -> Option<f64> {
        self.standing.score()
    }

    /// By `player`, `white` or `black`: that player's performance rating as FIDE defines it, over
    /// the games with a result against rated opponents.
    pub fn performance(&self) -> Option<i64> {
        self.standing.performance()
    }

    fn add(&mut self, other: &StatsRow) {
        self.tally.add(&other.tally);
        self.wins += other.wins;
        self.losses += other.losses;
        self.standing.add(&other.standing);
    }
}

/// The rows of one table so far. Their own keys are left empty until the end.
struct Groups {
    /// The values of each of the one or two keys.
    values: Vec<ValueGroups>,
    /// With two keys: the place in `rows` of each pair of groups. With one, a group's number is its place.
    places: HashMap<[usize; 2], usize>,
    rows: Vec<StatsRow>,
}

impl Groups {
    fn new(key: &Key) -> Groups {
        let values = key.parts().iter().map(ValueGroups::new).collect();
        Groups { values, places: HashMap::default(), rows: Vec::new() }
    }

    fn add(&mut self, mut row: StatsRow) {
        let mut place = self.values[0].add(row.key.take(), row.tally.games);
        if let Some(values) = self.values.get_mut(1) {
            let pair = [place, values.add(row.second_key.take(), row.tally.games)];
            place = *self.places.entry(pair).or_insert(self.rows.len());
        }
        match self.rows.get_mut(place) {
            Some(known) => known.add(&row),
            None => self.rows.push(row),
        }
    }

    fn finish(self) -> Vec<StatsRow> {
        let (mut rows, mut values) =
            (self.rows, self.values.into_iter().map(ValueGroups::into_values));
        match (values.next().unwrap_or_default(), values.next()) {
            (keys, None) => rows.iter_mut().zip(keys).for_each(|(row, key)| row.key = key),
            (firsts, Some(seconds)) => {
                for ([first, second], place) in self.places {
                    rows[place].key.clone_from(&firsts[first]);
                    rows[place].second_key.clone_from(&seconds[second]);
                }
            }
        }
        fn order(row: &StatsRow) -> impl Ord {
            let StatsRow { key, second_key, tally, .. } = row;
            (Reverse(tally.games), key.is_none(), key, second_key.is_none(), second_key)
        }
        rows.sort_unstable_by(|a, b| order(a).cmp(&order(b)));
        rows
    }
}

/// Tallies all games, and those of each value of each key, in one pass.
pub fn stats(runner: &mut Runner<'_>, query: &Query, keys: &[Key]) -> Result<Stats> {
    let mut sums = (Tally::default(), keys.iter().map(Groups::new).collect());
    let found = collect(runner, query, ByKeys(keys.to_vec()), &mut sums)?;
    warn_of_no_match(runner, query, found.games, true)?;
    let tables = sums.1.into_iter().map(Groups::finish).collect();
    Ok(Stats { total: sums.0, tables, searched_in_part: found.searched_in_part })
}

struct ByKeys(Vec<Key>);

/// A game's result, and the ratings of White and Black.
type RatedResult = (Outcome, [Option<u32>; 2]);

impl Collector for ByKeys {
    /// The rows of a part are in no order, and several may have one value.
    type Part = Stats;
    type Total = (Tally, Vec<Groups>);

    fn wanted(&self) -> Wanted {
        let ratings = ColumnSet::default().with_ratings();
        self.0
            .iter()
            .flat_map(Key::parts)
            .fold(ratings, |columns, key| key.add_columns(columns))
            .into()
    }

    fn read(&self, batch: &mut Batch) -> Result<Stats> {
        let outcomes = batch.map(|block, game| Ok(block.outcome(game)))?;
        let games: Vec<_> = outcomes.into_iter().zip(batch.ratings()?).collect();
        let mut stats = Stats::default();
        games
            .iter()
            .for_each(|&(outcome, ratings)| stats.total.add(&Tally::of_game(outcome, ratings)));
        for key in &self.0 {
            stats.tables.push(rows_of(batch, &key.parts(), &games)?);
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

/// The rows of a batch by one key or two. A row has the rating and the score of its `player`, or
/// else of the first of `white` and `black` among its keys.
fn rows_of(batch: &mut Batch, keys: &[Key], games: &[RatedResult]) -> Result<Vec<StatsRow>> {
    let found = keys.iter().map(|key| key.values(batch)).collect::<Result<Vec<_>>>()?;
    let by_player = keys.iter().position(Key::is_player);
    let side = keys.iter().find_map(Key::side).map(|side| [Color::White, Color::Black][side]);
    let value = |key: usize, place: Option<u32>| Some(&found.get(key)?.values[place? as usize]);
    let mut rows: HashMap<[Option<u32>; 2], StatsRow> = HashMap::default();
    for (at, &(outcome, ratings)) in games.iter().enumerate() {
        // Only the key `player` has a second value for a game, which is Black's name.
        let places = |is_black: bool| {
            [0, 1].map(|key| {
                found.get(key)?.of_games[at][usize::from(is_black && by_player == Some(key))]
            })
        };
        let mut add = |places, side: Option<Color>, counts_game: bool| {
            let row = rows.entry(places).or_default();
            let tally =
                Tally::of_game(outcome, side.map_or(ratings, |it| [ratings[it as usize], None]));
            row.tally.add(&if counts_game { tally } else { tally.ratings_alone() });
            let Some(side) = side else { return };
            row.standing.add(&Standing::of_game(side, outcome, ratings[side.other() as usize]));
            if by_player.is_some() && matches!(outcome, Outcome::WhiteWon | Outcome::BlackWon) {
                let has_won = (outcome == Outcome::WhiteWon) == (side == Color::White);
                *if has_won { &mut row.wins } else { &mut row.losses } += 1;
            }
        };
        let Some(key) = by_player else {
            add(places(false), side, true);
            continue;
        };
        // A game between two players of one name counts once, with both ratings and both results.
        let is_one_name = match found[key].of_games[at].map(|place| value(key, place)) {
            [Some(white), Some(black)] => is_same_name(white, black),
            [white, black] => white == black,
        };
        add(places(false), Some(Color::White), true);
        add(places(!is_one_name), Some(Color::Black), !is_one_name);
    }
    let named = rows.into_iter().map(|([first, second], row)| StatsRow {
        key: value(0, first).cloned(),
        second_key: value(1, second).cloned(),
        ..row
    });
    Ok(named.collect())
}
