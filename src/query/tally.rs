//! Counts of results and ratings, in all and by the move that was played next.

use std::collections::BTreeMap;

use crate::index::Counts;
use p16_chess::rules::{San, Variant};
use p16_chess::word::{Outcome, Word};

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
    /// For White and for Black, how many ratings are known, and the sum of those.
    ratings: [u64; 2],
    rating_sums: [u64; 2],
}

fn mean(sum: u64, count: u64) -> Option<u32> {
    (sum + count / 2).checked_div(count).map(|mean| mean as u32)
}

impl Tally {
    /// The mean of the known ratings of both players, to the nearest whole number.
    pub fn average_elo(&self) -> Option<u32> {
        mean(self.rating_sums.iter().sum(), self.ratings.iter().sum())
    }

    /// The mean of the known ratings of one side.
    #[cfg(feature = "serve")]
    pub(crate) fn average_elo_of(&self, side: p16_chess::word::Color) -> Option<u32> {
        mean(self.rating_sums[side as usize], self.ratings[side as usize])
    }

    pub(super) fn of_game(outcome: Outcome, ratings: [Option<u32>; 2]) -> Tally {
        Tally {
            games: 1,
            white: u64::from(outcome == Outcome::WhiteWon),
            draws: u64::from(outcome == Outcome::Draw),
            black: u64::from(outcome == Outcome::BlackWon),
            ratings: ratings.map(|rating| rating.is_some().into()),
            rating_sums: ratings.map(|rating| rating.unwrap_or(0).into()),
        }
    }

    #[inline]
    pub(super) fn add(&mut self, other: &Tally) {
        self.games += other.games;
        self.white += other.white;
        self.draws += other.draws;
        self.black += other.black;
        for side in 0..2 {
            self.ratings[side] += other.ratings[side];
            self.rating_sums[side] += other.rating_sums[side];
        }
    }

    pub(super) fn of_counts(counts: &Counts) -> Tally {
        Tally {
            games: counts.games(),
            white: counts.outcomes[Outcome::WhiteWon as usize],
            draws: counts.outcomes[Outcome::Draw as usize],
            black: counts.outcomes[Outcome::BlackWon as usize],
            ratings: counts.ratings,
            rating_sums: counts.rating_sums,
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
