//! The results and ratings of the games of one class that played one move, and their code.

use super::bits::{BitReader, BitWriter};
use super::class::Class;
use p16_chess::word::Outcome;
use p16_codec::part::{unzigzag, zigzag};

/// How some games ended, and their ratings. Either all of them have a result, or none has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// By the number of the `Outcome`.
    pub outcomes: [u64; 4],
    /// For White and for Black, how many ratings are known, and the sum of those.
    pub ratings: [u64; 2],
    pub rating_sums: [u64; 2],
}

/// The order of the code for a sum of so many numbers, each of which has about `bits` bits.
fn sum_order(count: u64, bits: u32) -> u32 {
    count.checked_ilog2().map_or(0, |more| bits + more)
}

/// The order of the code for White's lead in ratings. Leads in single games partly cancel out.
fn lead_order(games: u64) -> u32 {
    6 + games.ilog2() / 2
}

/// A sum of ratings whose bound is not known. No rating has more than 32 bits.
fn read_sum(count: u64, order: u32, bits: &mut BitReader<'_>) -> Option<u64> {
    bits.golomb(order).filter(|&sum| sum >> 32 <= count)
}

impl Counts {
    pub fn games(&self) -> u64 {
        self.outcomes.iter().sum()
    }

    pub fn add_game(&mut self, outcome: Outcome, ratings: [Option<u32>; 2]) {
        self.outcomes[outcome as usize] += 1;
        for (side, rating) in ratings.into_iter().enumerate() {
            self.ratings[side] += u64::from(rating.is_some());
            self.rating_sums[side] += u64::from(rating.unwrap_or(0));
        }
    }

    pub fn write(&self, class: Class, bits: &mut BitWriter) {
        let games = self.games();
        bits.golomb(games - 1, 0);
        if let [0, black, white, draws] = self.outcomes {
            bits.golomb(draws, 0);
            bits.below(white, white + black + 1);
        }
        let Some(start) = class.band_start() else {
            // No game has both ratings.
            bits.below(self.ratings[0], games + 1);
            bits.below(self.ratings[1], games - self.ratings[0] + 1);
            for (sum, count) in self.rating_sums.into_iter().zip(self.ratings) {
                bits.golomb(sum, sum_order(count, 10));
            }
            return;
        };
        let [white, black] = self.rating_sums;
        let above_least = white + black - 2 * games * u64::from(start);
        match class.band_width() {
            Some(width) => bits.below(above_least, games * (2 * u64::from(width) - 1) + 1),
            None => bits.golomb(above_least, sum_order(games, 8)),
        }
        bits.golomb(zigzag(white as i64 - white.midpoint(black) as i64), lead_order(games));
    }

    pub fn read(
        class: Class,
        have_results: bool,
        all_games: u64,
        bits: &mut BitReader<'_>,
    ) -> Option<Counts> {
        let games = bits.golomb(0).filter(|&less| less < all_games)? + 1;
        let mut outcomes = [games, 0, 0, 0];
        if have_results {
            let draws = bits.golomb(0).filter(|&draws| draws <= games)?;
            let white = bits.below(games - draws + 1)?;
            outcomes = [0, games - draws - white, white, draws];
        }
        let Some(start) = class.band_start() else {
            let white = bits.below(games + 1)?;
            let ratings = [white, bits.below(games - white + 1)?];
            let [white, black] = ratings.map(|count| read_sum(count, sum_order(count, 10), bits));
            return Some(Counts { outcomes, ratings, rating_sums: [white?, black?] });
        };
        let above_least = match class.band_width() {
            Some(width) => bits.below(games * (2 * u64::from(width) - 1) + 1)?,
            None => read_sum(2 * games, sum_order(games, 8), bits)?,
        };
        let sum = above_least + 2 * games * u64::from(start);
        let white = (sum / 2).checked_add_signed(unzigzag(bits.golomb(lead_order(games))?))?;
        let rating_sums = [white, sum.checked_sub(white)?];
        Some(Counts { outcomes, ratings: [games; 2], rating_sums })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use p16_chess::rules::random::Random;

    #[test]
    fn counts_of_any_ratings_and_results_come_back() {
        let mut random = Random::new(25);
        let ratings = [0, 1, 999, 1000, 1199, 1200, 2499, 2500, 3400, 999_999_999];
        for _ in 0..300 {
            let mut all: BTreeMap<(Class, bool), Counts> = BTreeMap::new();
            for _ in 0..random.below(200) {
                let pair = [(); 2].map(|()| ratings[random.below(ratings.len())]);
                let pair = pair.map(|rating| (rating > 0).then_some(rating));
                let outcome = Outcome::ALL[random.below(4)];
                let key = (Class::new(None, pair), outcome != Outcome::Unknown);
                all.entry(key).or_default().add_game(outcome, pair);
            }
            let mut writer = BitWriter::default();
            all.iter().for_each(|(&(class, _), counts)| counts.write(class, &mut writer));
            let bytes = writer.finish();
            let mut reader = BitReader::new(&bytes);
            for ((class, have_results), counts) in all {
                assert_eq!(Counts::read(class, have_results, 200, &mut reader), Some(counts));
            }
        }
    }
}
