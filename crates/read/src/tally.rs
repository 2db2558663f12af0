//! Counts of results and ratings. The explorer keeps one for each line of moves.

use crate::index::Counts;
use p16_chess::rules::{San, Variant};
use p16_chess::word::{Outcome, Word};

/// How some games ended. Those with no result count in `games` alone.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tally {
    /// All the games.
    pub games: u64,
    /// The games that White won.
    pub white: u64,
    /// The games that were drawn.
    pub draws: u64,
    /// The games that Black won.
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
    #[doc(hidden)]
    pub fn average_elo_of(&self, side: p16_chess::word::Color) -> Option<u32> {
        mean(self.rating_sums[side as usize], self.ratings[side as usize])
    }

    pub(crate) fn has_result(&self) -> bool {
        self.white + self.draws + self.black > 0
    }

    pub(crate) fn of_game(outcome: Outcome, ratings: [Option<u32>; 2]) -> Tally {
        Tally {
            games: 1,
            white: u64::from(outcome == Outcome::WhiteWon),
            draws: u64::from(outcome == Outcome::Draw),
            black: u64::from(outcome == Outcome::BlackWon),
            ratings: ratings.map(|rating| rating.is_some().into()),
            rating_sums: ratings.map(|rating| rating.unwrap_or(0).into()),
        }
    }

    /// The same ratings, and no games.
    pub(crate) fn ratings_alone(self) -> Tally {
        Tally { ratings: self.ratings, rating_sums: self.rating_sums, ..Tally::default() }
    }

    #[inline]
    pub(crate) fn add(&mut self, other: &Tally) {
        self.games += other.games;
        self.white += other.white;
        self.draws += other.draws;
        self.black += other.black;
        for side in 0..2 {
            self.ratings[side] += other.ratings[side];
            self.rating_sums[side] += other.rating_sums[side];
        }
    }

    pub(crate) fn of_counts(counts: &Counts) -> Tally {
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
pub type MoveName = (Variant, San);

/// The moves that a game played from some position on. It is empty if the game ended there.
pub type PlayedLine = Vec<(Word, MoveName)>;
