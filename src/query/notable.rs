//! The explorer with what a server shows beside the tallies: the top-rated and the most recent
//! games, the game behind a move that was played once, and results by month.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::explore::keep_visits;
use super::filter::Condition;
use super::search::SearchTarget;
use super::tally::MoveTable;
use super::{Batch, Continuation, Filter, Position, Selection, Tally};
use crate::archive::{Archive, ColumnSet, GameNumber};
use crate::error::Result;
use crate::index::{Branch, Candidates, Class, Flaw, Index, Lookup, Placement, Popular};
use crate::rules::{Board, San, Variant, uci};
use crate::runner::Runner;
use crate::word::{Color, Word};

/// What to find beside the tallies. The default is nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Details {
    pub top_games: usize,
    pub recent_games: usize,
    /// Among so many of the most played moves, find the game of each that was played once.
    pub moves_with_games: usize,
    pub by_month: bool,
    /// Let mean ratings count this side alone. The index's tallies count both, so this needs a
    /// filter that they cannot serve, such as a player.
    pub rated_side: Option<Color>,
}

/// A game that went on from the position.
#[derive(Clone)]
pub struct NotableGame {
    pub archive: Archive,
    pub number: GameNumber,
    /// Its next move.
    pub uci: String,
}

/// What `explore_in_detail` found. Castling is always written as the king taking its rook.
pub struct Detailed {
    pub total: Tally,
    /// The most played first, each with its game if there is only one.
    pub moves: Vec<(Continuation, Option<NotableGame>)>,
    pub top: Vec<NotableGame>,
    pub recent: Vec<NotableGame>,
    /// By `yyyymm`. Games of no known month are left out.
    pub months: BTreeMap<u32, Tally>,
    pub searched_in_part: u64,
}

/// The sum of the ratings or the date, and then the place among all games. The highest is best.
type Rank = (u64, u64, GameNumber);

/// What some batches have yielded.
#[derive(Default)]
struct Findings {
    table: MoveTable,
    months: BTreeMap<u32, Tally>,
    /// The best by rating, and by date.
    shortlists: [Vec<(Rank, NotableGame)>; 2],
    /// Some game for each move that was met.
    examples: BTreeMap<Word, NotableGame>,
}

impl Details {
    fn list_lengths(self) -> [usize; 2] {
        [self.top_games, self.recent_games]
    }
}

fn keep_best<T>(list: &mut Vec<(Rank, T)>, count: usize) {
    list.sort_unstable_by_key(|&(rank, _)| Reverse(rank));
    list.truncate(count);
}

impl Findings {
    fn of(
        batch: &mut Batch,
        target: &SearchTarget,
        board: &Board,
        details: Details,
    ) -> Result<Self> {
        let visits = keep_visits(batch, target)?;
        let ratings = batch.ratings()?;
        let needs_dates = !visits.is_empty() && (details.by_month || details.recent_games > 0);
        let dates = if needs_dates { batch.dates()? } else { vec![None; visits.len()] };
        let notable = |number, (word, san): (Word, San)| NotableGame {
            archive: batch.archive.clone(),
            number,
            uci: uci::text(word, san),
        };
        let mut findings = Findings::default();
        let mut ranked = [Vec::new(), Vec::new()];
        for (at, (next, outcome)) in visits.into_iter().enumerate() {
            let date = dates[at].unwrap_or(0);
            if !batch.is_tallied {
                let counted = details
                    .rated_side
                    .map_or(ratings[at], |side| [ratings[at][side as usize], None]);
                let tally = Tally::of_game(outcome, counted);
                findings.table.add_games(next, &tally);
                if details.by_month && !(date / 100).is_multiple_of(100) {
                    findings.months.entry(date / 100).or_default().add(&tally);
                }
            }
            let Some((word, (_, san))) = next else { continue };
            let word = board.chess960_word(word);
            let number = batch.info().game_number(batch.games[at]);
            findings.examples.entry(word).or_insert_with(|| notable(number, (word, san)));
            let rating_sum = ratings[at].into_iter().flatten().map(u64::from).sum();
            for (list, score) in ranked.iter_mut().zip([rating_sum, date.into()]) {
                list.push(((score, batch.sequence, number), (word, san)));
            }
        }
        findings.shortlists = std::array::from_fn(|kind| {
            keep_best(&mut ranked[kind], details.list_lengths()[kind]);
            ranked[kind].iter().map(|&(rank, next)| (rank, notable(rank.2, next))).collect()
        });
        Ok(findings)
    }

    fn add(&mut self, other: Findings, details: Details) {
        self.table.add(other.table);
        for (month, tally) in other.months {
            self.months.entry(month).or_default().add(&tally);
        }
        self.examples.extend(other.examples);
        for (kind, more) in other.shortlists.into_iter().enumerate() {
            self.shortlists[kind].extend(more);
            keep_best(&mut self.shortlists[kind], details.list_lengths()[kind]);
        }
    }
}

/// The moves with castling as in Chess960, the most played first.
fn most_played(table: &MoveTable, board: &Board) -> Vec<(Word, Continuation)> {
    let mut merged = MoveTable::default();
    for (&word, (name, tally)) in &table.moves {
        merged.add_games(Some((board.chess960_word(word), *name)), tally);
    }
    let continuation = |(word, (name, tally))| (word, Continuation::new(word, name, tally));
    let mut moves: Vec<(Word, Continuation)> = merged.moves.into_iter().map(continuation).collect();
    moves.sort_by(|(_, a), (_, b)| a.order().cmp(&b.order()));
    moves
}

impl Runner<'_> {
    /// Like `explore`. The position must have its side to move.
    pub fn explore_in_detail(
        &mut self,
        games: &Selection,
        position: &Position,
        details: Details,
    ) -> Result<Detailed> {
        let board = *position.board();
        let target = SearchTarget::position(position.clone());
        let reaches = Filter::of(Condition::reaching(SearchTarget::position(position.clone())));
        let games = games.reading(ColumnSet::moves().with_ratings());
        let mut all = Findings::default();
        let work = move |batch: &mut Batch| Findings::of(batch, &target, &board, details);
        let (found, tallied) =
            self.run_with_tallies(&games, &[reaches], details, work, |more| {
                all.add(more, details);
                Ok(())
            })?;
        all.add(
            Findings { table: tallied.moves, months: tallied.months, ..Findings::default() },
            details,
        );
        let with_game = |(word, next): (Word, Continuation)| {
            let game = all.examples.remove(&word).filter(|_| next.tally.games == 1);
            (next, game)
        };
        let moves = most_played(&all.table, &board).into_iter().map(with_game).collect();
        let [top, recent] =
            all.shortlists.map(|list| list.into_iter().map(|(_, game)| game).collect());
        all.months.retain(|_, tally| tally.games > 0);
        Ok(Detailed {
            total: all.table.total,
            moves,
            top,
            recent,
            months: all.months,
            searched_in_part: found.searched_in_part,
        })
    }
}

/// The games to read for the details of a popular position, whose wanted games are in `table`.
///
/// The index lists only a few notable games. Where those may not be the best of the wanted ones,
/// the position's last games are read as well, which in a large archive are not all of them. So too
/// for the game of a move that leads to another popular position.
pub(super) fn candidates(
    index: &Index,
    board: &Board,
    popular: &Popular,
    table: &MoveTable,
    details: Details,
    is_wanted: impl Fn(&Branch, Class) -> bool,
    passes_filters: impl Fn(&Branch, Class) -> bool,
) -> Result<Candidates, Flaw> {
    let mut all = Candidates::new();
    let mut add = |more: Candidates| {
        more.into_iter().for_each(|(block, runs)| all.entry(block).or_default().extend(runs));
    };
    let goes_on = |branch: &Branch, class| branch.next.is_some() && is_wanted(branch, class);
    let mut are_lists_complete = true;
    for (list, count) in [&popular.top, &popular.recent].into_iter().zip(details.list_lengths()) {
        let (games, is_complete) = popular.best_of(list, count, goes_on);
        are_lists_complete &= is_complete;
        add(index.games_numbered(&games));
    }
    if !are_lists_complete {
        add(index.last_games_of(popular.runs.as_deref()));
    }
    let shown = most_played(table, board).into_iter().take(details.moves_with_games);
    for (word, _) in shown.filter(|(_, next)| next.tally.games == 1) {
        // The game is among those that reach both this position and the next.
        let is_atomic = table.moves.values().any(|((variant, _), _)| *variant == Variant::Atomic);
        let mut after = board.with_explosions(is_atomic);
        after.play(word);
        let mut runs = match index.look_up(&Placement::of(&after))? {
            Lookup::Rare(runs) => Some(runs),
            Lookup::Popular(after) => {
                match after.best_of(&after.top, usize::MAX, &passes_filters) {
                    (games, true) => {
                        add(index.games_numbered(&games));
                        continue;
                    }
                    _ => after.runs,
                }
            }
        };
        if let (Some(runs), Some(before)) = (&mut runs, &popular.runs) {
            runs.retain(|run| before.binary_search(run).is_ok());
        }
        add(index.last_games_of(runs.as_deref().or(popular.runs.as_deref())));
    }
    Ok(all)
}
