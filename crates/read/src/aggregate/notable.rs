//! What a server shows beside the tallies of a position: the top-rated and the most recent games,
//! the game behind a move that was played once, and results by month.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::tree::Continuation;
use crate::archive::{ArchiveReader, GameNumber};
use crate::batch::Batch;
use crate::plan::TallyRequest;
use crate::tally::Tally;
use p16_chess::rules::{San, uci};
use p16_chess::word::{Color, Word};

/// What to find beside the tallies. The default is nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Details {
    pub tallies: TallyRequest,
    /// Do not count or mention the games that filters leave out for lack of a tag.
    pub ignores_left_out: bool,
    /// Also tally the games in which this side has a rating. An index cannot tell those apart, so
    /// this needs a filter that its tallies do not serve, such as a player.
    pub rated_side: Option<Color>,
}

/// A game that went on from the position, and has a result.
#[derive(Clone)]
pub struct NotableGame {
    pub archive: ArchiveReader,
    pub number: GameNumber,
    /// The move that the game played next.
    pub uci: String,
}

/// One game's first visit to the position.
pub(super) struct Visit {
    pub next: Option<(Word, San)>,
    pub tally: Tally,
    pub ratings: [Option<u32>; 2],
    /// `yyyymmdd`, with 0 for what is unknown or was not asked for.
    pub date: u32,
}

/// The sum of the ratings or the date, and then the place among all games. The highest is best.
type Rank = (u64, u64, GameNumber);

#[derive(Default)]
pub struct Notable {
    /// The best games by rating, and by date.
    shortlists: [Vec<(Rank, NotableGame)>; 2],
    /// For each move: some game that played it, and the games in which `rated_side` has a rating.
    moves: BTreeMap<Word, (NotableGame, Tally)>,
    /// By `yyyymm`. Games of no known month are left out.
    pub months: BTreeMap<u32, Tally>,
}

fn keep_best<T>(lists: &mut [Vec<(Rank, T)>; 2], details: &Details) {
    for (list, count) in
        lists.iter_mut().zip([details.tallies.top_games, details.tallies.recent_games])
    {
        list.sort_unstable_by_key(|&(rank, _)| Reverse(rank));
        list.truncate(count);
    }
}

impl Notable {
    /// There is a visit for each game of the batch.
    pub(super) fn of(batch: &Batch, visits: &[Visit], details: &Details) -> Notable {
        let game = |number, (word, san)| NotableGame {
            archive: batch.archive.clone(),
            number,
            uci: uci::text(word, san),
        };
        let mut notable = Notable::default();
        let mut ranked = [Vec::new(), Vec::new()];
        for (Visit { next, tally, ratings, date }, &position) in visits.iter().zip(&batch.games) {
            let is_counted = tally.has_result() || !details.tallies.needs_result;
            if is_counted && details.tallies.by_month && !(date / 100).is_multiple_of(100) {
                notable.months.entry(date / 100).or_default().add(tally);
            }
            let Some(next) = next.filter(|_| tally.has_result()) else { continue };
            let number = batch.info().game_number(position);
            let (_, rated) = notable
                .moves
                .entry(next.0)
                .or_insert_with(|| (game(number, next), Tally::default()));
            if details.rated_side.is_some_and(|side| ratings[side as usize].is_some()) {
                rated.add(tally);
            }
            let rating_sum = ratings.iter().flatten().copied().map(u64::from).sum();
            for (list, score) in ranked.iter_mut().zip([rating_sum, u64::from(*date)]) {
                list.push(((score, batch.sequence, number), next));
            }
        }
        keep_best(&mut ranked, details);
        notable.shortlists = ranked
            .map(|list| list.into_iter().map(|(rank, next)| (rank, game(rank.2, next))).collect());
        notable
    }

    pub(super) fn add(&mut self, other: Notable, details: &Details) {
        for (month, tally) in other.months {
            self.months.entry(month).or_default().add(&tally);
        }
        for (word, (game, rated)) in other.moves {
            self.moves.entry(word).or_insert((game, Tally::default())).1.add(&rated);
        }
        self.shortlists.iter_mut().zip(other.shortlists).for_each(|(list, more)| list.extend(more));
        keep_best(&mut self.shortlists, details);
    }

    /// The top-rated games and the most recent ones, the best first.
    pub fn lists(&self) -> [Vec<&NotableGame>; 2] {
        self.shortlists.each_ref().map(|list| list.iter().map(|(_, game)| game).collect())
    }

    fn of_move(&self, next: &Continuation) -> Option<&(NotableGame, Tally)> {
        self.moves.values().find(|(game, _)| game.uci == next.uci)
    }

    /// The game of a move that was played once.
    pub fn only_game(&self, next: &Continuation) -> Option<&NotableGame> {
        self.of_move(next).filter(|_| next.tally.games == 1).map(|(game, _)| game)
    }

    /// The games of a move in which `Details::rated_side` has a rating.
    pub fn rated_games(&self, next: &Continuation) -> Option<&Tally> {
        self.of_move(next).map(|(_, rated)| rated)
    }
}
