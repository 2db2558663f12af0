//! The opening explorer: what was played in a position, and how it scored.

use std::collections::BTreeMap;

use super::search::{MoveHistory, Target};
use super::{Batch, Position, Selection};
use crate::archive::facts;
use crate::error::Result;
use crate::game::decode_text;
use crate::rules::Rules;
use crate::runner::Runner;
use crate::word::{Outcome, Word};

/// How some games ended. Those with no result count in `games` alone.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tally {
    /// All the games.
    pub games: u64,
    /// Those that White won.
    pub white: u64,
    /// Those that were drawn.
    pub draws: u64,
    /// Those that Black won.
    pub black: u64,
    /// How many ratings are known.
    ratings: u64,
    rating_sum: u64,
}

impl Tally {
    /// The mean of the known ratings of both players, to the nearest whole number.
    pub fn average_elo(&self) -> Option<u32> {
        (self.rating_sum + self.ratings / 2).checked_div(self.ratings).map(|mean| mean as u32)
    }

    fn of_game(outcome: Outcome, ratings: [Option<u32>; 2]) -> Tally {
        Tally {
            games: 1,
            white: u64::from(outcome == Outcome::WhiteWon),
            draws: u64::from(outcome == Outcome::Draw),
            black: u64::from(outcome == Outcome::BlackWon),
            ratings: ratings.iter().flatten().count() as u64,
            rating_sum: ratings.into_iter().flatten().map(u64::from).sum(),
        }
    }

    fn add(&mut self, other: &Tally) {
        self.games += other.games;
        self.white += other.white;
        self.draws += other.draws;
        self.black += other.black;
        self.ratings += other.ratings;
        self.rating_sum += other.rating_sum;
    }
}

/// A move that was played in a position.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Continuation {
    /// The move as [`Game::uci`](crate::Game::uci) writes it.
    pub uci: String,
    /// The move in standard algebraic notation.
    pub san: String,
    /// The games that went on with it.
    pub tally: Tally,
}

/// What [`Job::explore`](crate::Job::explore) found.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Explored {
    /// The games that reached the position, those that ended there among them.
    pub total: Tally,
    /// The most played first.
    pub moves: Vec<Continuation>,
    /// The problem games, which could be searched only up to their problem.
    pub searched_in_part: u64,
}

/// The tallies of one block, or of all blocks so far.
#[derive(Default)]
struct MoveTable {
    total: Tally,
    moves: BTreeMap<Word, Continuation>,
}

impl Runner<'_> {
    /// Tallies the moves played in a position. A game counts once, with the move of its first visit.
    pub fn explore(&mut self, games: &Selection, position: &Position) -> Result<Explored> {
        let target = Target::position(position.clone());
        let mut all = MoveTable::default();
        let add = |table: MoveTable| {
            all.total.add(&table.total);
            for (word, next) in table.moves {
                all.moves
                    .entry(word)
                    .and_modify(|known| known.tally.add(&next.tally))
                    .or_insert(next);
            }
            Ok(())
        };
        let found =
            self.run(games, &self.pool_for(games)?, move |batch| tally(batch, &target), add)?;
        let mut moves: Vec<Continuation> = all.moves.into_values().collect();
        moves.sort_by(|a, b| (b.tally.games, &a.uci).cmp(&(a.tally.games, &b.uci)));
        Ok(Explored { total: all.total, moves, searched_in_part: found.searched_in_part })
    }
}

fn tally(batch: &mut Batch, target: &Target) -> Result<MoveTable> {
    batch.count_problems()?;
    let mut table = MoveTable::default();
    let mut history = MoveHistory::default();
    // For each game that reaches the target, its next move and its result.
    let mut visits = Vec::new();
    batch.retain(|block, game| {
        if !target.is_reached(block, game, &mut history)? {
            return Ok(false);
        }
        let mut ply = 0;
        let mut next = None;
        block.replay(game, |word, _| {
            next = (ply == history.plies()).then_some(word);
            ply += 1;
            next.is_none()
        })?;
        if let Some(word) = next {
            table.moves.entry(word).or_insert_with(|| empty_continuation(word, &mut history));
        }
        visits.push((next, block.outcome(game)));
        Ok(true)
    })?;
    if visits.is_empty() {
        return Ok(table);
    }
    let ratings = batch.read(|block, games| facts::ratings(block, games))?;
    for ((next, outcome), ratings) in visits.into_iter().zip(ratings) {
        let game = Tally::of_game(outcome, ratings);
        table.total.add(&game);
        if let Some(next) = next.and_then(|word| table.moves.get_mut(&word)) {
            next.tally.add(&game);
        }
    }
    Ok(table)
}

/// Names the move that follows a history. Its tally is empty.
fn empty_continuation(word: Word, history: &mut MoveHistory) -> Continuation {
    let mut uci = Vec::new();
    history.board().write_uci(word, &mut uci);
    let san =
        history.position().and_then(|position| position.clone().play(word)).unwrap_or_default();
    Continuation {
        uci: decode_text(&uci).into_owned(),
        san: decode_text(&san.padded()[..san.len()]).into_owned(),
        tally: Tally::default(),
    }
}
