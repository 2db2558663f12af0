//! Counts of results and ratings, in all and by the move that was played next.

use std::collections::BTreeMap;

use crate::index::Counts;
use crate::rules::{San, Variant};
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

    pub(super) fn of_game(outcome: Outcome, ratings: [Option<u32>; 2]) -> Tally {
        Tally {
            games: 1,
            white: u64::from(outcome == Outcome::WhiteWon),
            draws: u64::from(outcome == Outcome::Draw),
            black: u64::from(outcome == Outcome::BlackWon),
            ratings: ratings.iter().flatten().count() as u64,
            rating_sum: ratings.into_iter().flatten().map(u64::from).sum(),
        }
    }

    #[inline]
    pub(super) fn add(&mut self, other: &Tally) {
        self.games += other.games;
        self.white += other.white;
        self.draws += other.draws;
        self.black += other.black;
        self.ratings += other.ratings;
        self.rating_sum += other.rating_sum;
    }
}

impl Tally {
    pub(super) fn of_counts(counts: &Counts) -> Tally {
        Tally {
            games: counts.games(),
            white: counts.outcomes[Outcome::WhiteWon as usize],
            draws: counts.outcomes[Outcome::Draw as usize],
            black: counts.outcomes[Outcome::BlackWon as usize],
            ratings: counts.ratings,
            rating_sum: counts.rating_sum,
        }
    }
}

/// A move's SAN, and the variant that writes it so. Variants may differ, as on whether it mates.
pub(super) type MoveName = (Variant, San);

/// Of a move's names the least is kept, so that the order of the games does not matter.
pub(super) fn least_name(a: MoveName, b: MoveName) -> MoveName {
    std::cmp::min_by_key(a, b, |&(variant, san)| (variant as u8, san.bits()))
}

/// The tallies of the games that reach one position.
#[derive(Default)]
pub(super) struct MoveTable {
    pub total: Tally,
    pub moves: BTreeMap<Word, (MoveName, Tally)>,
}

impl MoveTable {
    /// Adds games that went on with a move, or ended.
    pub fn add_games(&mut self, next: Option<(Word, MoveName)>, games: &Tally) {
        self.total.add(games);
        if let Some((word, name)) = next {
            self.add_move(word, name, games);
        }
    }

    pub fn add(&mut self, other: MoveTable) {
        self.total.add(&other.total);
        for (word, (name, games)) in other.moves {
            self.add_move(word, name, &games);
        }
    }

    fn add_move(&mut self, word: Word, name: MoveName, games: &Tally) {
        let (least, tally) = self.moves.entry(word).or_insert((name, Tally::default()));
        *least = least_name(*least, name);
        tally.add(games);
    }
}
