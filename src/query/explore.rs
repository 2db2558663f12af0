//! The opening explorer: what was played in a position, and how it scored.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::filter::Condition;
use super::notable::Details;
use super::search::{MoveHistory, SearchTarget};
use super::tally::{MoveName, MoveTable};
use super::{Batch, Filter, Position, Selection, Tally};
use crate::archive::ColumnSet;
use crate::runner::Runner;
use p16_chess::error::Result;
use p16_chess::rules::{Rules, San, Variant, uci};
use p16_chess::word::{Outcome, Word};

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
    /// From [`Job::explore_lines`](crate::Job::explore_lines): the moves that those games played
    /// next, the most played first.
    pub moves: Vec<Continuation>,
}

impl Continuation {
    pub(super) fn new(word: Word, (_, san): MoveName, tally: Tally) -> Continuation {
        Continuation { uci: uci::text(word, san), san: san.to_string(), tally, moves: Vec::new() }
    }

    /// What moves are sorted by.
    pub(super) fn order(&self) -> (Reverse<u64>, &str) {
        (Reverse(self.tally.games), &self.uci)
    }

    pub(super) fn sort(moves: &mut [Continuation]) {
        moves.sort_by(|a, b| a.order().cmp(&b.order()));
    }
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

impl Runner<'_> {
    /// Tallies the moves played in a position. A game counts once, with the move of its first visit.
    pub fn explore(&mut self, games: &Selection, position: &Position) -> Result<Explored> {
        let (games, position) = self.explorer_scope(games, position)?;
        let target = SearchTarget::position(position.clone());
        let reaches = Filter::of(Condition::reaching(SearchTarget::position(position.clone())));
        let mut all = MoveTable::default();
        let add = |table| {
            all.add(table);
            Ok(())
        };
        let games = games.reading(ColumnSet::moves().with_ratings());
        let work = move |batch: &mut Batch| tally(batch, &target);
        let (found, tallied) =
            self.run_with_tallies(&games, &[reaches], Details::default(), work, add)?;
        all.add(tallied.moves);
        self.warn_of_no_match(&games, all.total.games, false)?;
        let continuation = |(word, (name, tally))| Continuation::new(word, name, tally);
        let mut moves: Vec<Continuation> = all.moves.into_iter().map(continuation).collect();
        Continuation::sort(&mut moves);
        Ok(Explored { total: all.total, moves, searched_in_part: found.searched_in_part })
    }
}

fn tally(batch: &mut Batch, target: &SearchTarget) -> Result<MoveTable> {
    let mut table = MoveTable::default();
    for ((next, outcome), ratings) in keep_visits(batch, target)?.into_iter().zip(batch.ratings()?)
    {
        table.add_games(next, &Tally::of_game(outcome, ratings));
    }
    Ok(table)
}

/// A game's move after its first visit to a position, unless it ended there, and its result.
pub(super) type Visit = (Option<(Word, MoveName)>, Outcome);

/// Keeps the games that reach the target, and gives the visit of each.
pub(super) fn keep_visits(batch: &mut Batch, target: &SearchTarget) -> Result<Vec<Visit>> {
    batch.start_on_moves()?;
    let mut history = MoveHistory::default();
    // In standard chess a move has one name, which is worked out once.
    let mut standard_names: BTreeMap<Word, San> = BTreeMap::new();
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
        let named = next.map(|word| {
            let variant = history.variant();
            let mut name =
                || history.position().and_then(|it| it.clone().play(word)).unwrap_or_default();
            let san = match variant {
                Variant::Standard => *standard_names.entry(word).or_insert_with(name),
                _ => name(),
            };
            (word, (variant, san))
        });
        visits.push((named, block.outcome(game)));
        Ok(true)
    })?;
    Ok(visits)
}
