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
use crate::index::{
    Branch, Candidates, Class, Index, IndexError, Lookup, Placement, Popular, Ranking,
};
use crate::runner::Runner;
use p16_chess::error::Result;
use p16_chess::rules::{Board, San, Variant, uci};
use p16_chess::word::{Color, Outcome, Word};

/// What to find beside the tallies. The default is nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Details {
    pub top_games: usize,
    pub recent_games: usize,
    /// Among so many of the most played moves, find the game of each that was played once.
    pub moves_with_games: usize,
    pub by_month: bool,
    /// Leave the games with no result out of the tallies too. They are never among the notable games.
    pub needs_result: bool,
    /// Do not count or mention the games that filters leave out for lack of a tag.
    pub ignores_left_out: bool,
    /// Also tally the games in which this side has a rating. An index cannot tell those apart, so
    /// this needs a filter that its tallies do not serve, such as a player.
    pub rated_side: Option<Color>,
}

/// A game that went on from the position, and has a result.
#[derive(Clone)]
pub struct NotableGame {
    pub archive: Archive,
    pub number: GameNumber,
    /// Its next move.
    pub uci: String,
}

/// A move that was played in the position.
pub struct DetailedMove {
    pub next: Continuation,
    /// Its game, if there is only one.
    pub game: Option<NotableGame>,
    /// Those of its games in which `Details::rated_side` has a rating.
    pub rated: Tally,
}

/// What `explore_in_detail` found. Castling is always written as the king taking its rook.
pub struct Detailed {
    pub total: Tally,
    /// The most played first.
    pub moves: Vec<DetailedMove>,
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
    /// For each move, the games in which `Details::rated_side` has a rating.
    rated: BTreeMap<Word, Tally>,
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
            let has_result = outcome != Outcome::Unknown;
            let tally = Tally::of_game(outcome, ratings[at]);
            if !batch.is_tallied && (has_result || !details.needs_result) {
                findings.table.add_games(next, &tally);
                if details.by_month && !(date / 100).is_multiple_of(100) {
                    findings.months.entry(date / 100).or_default().add(&tally);
                }
            }
            let Some((word, (_, san))) = next.filter(|_| has_result) else { continue };
            let word = board.chess960_word(word);
            if details.rated_side.is_some_and(|side| ratings[at][side as usize].is_some()) {
                findings.rated.entry(word).or_default().add(&tally);
            }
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
        for (word, tally) in other.rated {
            self.rated.entry(word).or_default().add(&tally);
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
    /// Like `explore`, for games that a filter has narrowed to one variant and a whole FEN of it.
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
            DetailedMove { next, game, rated: all.rated.remove(&word).unwrap_or_default() }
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
/// The index names the games that most requests need. Where it cannot prove that those are the
/// right ones, all games of the position are read, so the answer is always that of a scan.
pub(super) fn candidates(
    index: &Index,
    board: &Board,
    popular: &Popular,
    table: &MoveTable,
    details: Details,
    is_wanted: impl Fn(&Branch, Class) -> bool,
) -> Result<Candidates, IndexError> {
    let mut games = Vec::new();
    for (ranking, count) in Ranking::ALL.into_iter().zip(details.list_lengths()) {
        match popular.best(ranking, count, &is_wanted) {
            Some(best) => games.extend(best),
            None => return Ok(index.games_of(popular.runs.as_deref())),
        }
    }
    let mut all = Candidates::new();
    let mut add = |more: Candidates| {
        more.into_iter().for_each(|(block, runs)| all.entry(block).or_default().extend(runs));
    };
    let shown = most_played(table, board).into_iter().take(details.moves_with_games);
    for (word, _) in shown.filter(|(_, next)| next.tally.games == 1) {
        let found = popular.tallies().find(|(branch, tally)| {
            branch.next.is_some_and(|(next, _)| board.chess960_word(next) == word)
                && is_wanted(branch, tally.class)
        });
        let Some((branch, tally)) = found else { continue };
        if let Some(game) = tally.only_game {
            games.push(game);
            continue;
        }
        // The game is among those that reach both this position and the next.
        let mut after = board.with_explosions(branch.state.variant().variant() == Variant::Atomic);
        after.play(word);
        let mut runs = match index.look_up(&Placement::of(&after))? {
            Lookup::Rare(runs) => Some(runs),
            Lookup::Popular(after) => after.runs,
        };
        if let (Some(runs), Some(before)) = (&mut runs, &popular.runs) {
            runs.retain(|run| before.binary_search(run).is_ok());
        }
        add(index.games_of(runs.as_deref().or(popular.runs.as_deref())));
    }
    add(index.games_numbered(&games));
    Ok(all)
}
