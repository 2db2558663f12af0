//! A player's score, and the performance rating that FIDE derives from it.

use p16_chess::word::{Color, Outcome};

/// From FIDE's rating regulations, table 8.1: the difference in rating for scores of 50% to 100%.
const DIFFERENCES: [u16; 51] = [
    0, 7, 14, 21, 29, 36, 43, 50, 57, 65, 72, 80, 87, 95, 102, 110, 117, 125, 133, 141, 149, 158,
    166, 175, 184, 193, 202, 211, 220, 230, 240, 251, 262, 273, 284, 296, 309, 322, 336, 351, 366,
    383, 401, 422, 444, 470, 501, 538, 589, 677, 800,
];

/// The rating that a score of so many percent adds to the mean rating of the opponents. Between
/// whole percentages the table is interpolated.
pub fn rating_difference(percent: f64) -> f64 {
    let lead = (percent - 50.0).abs();
    let [below, above] = [lead.floor(), lead.ceil()].map(|it| f64::from(DIFFERENCES[it as usize]));
    (below + (above - below) * lead.fract()).copysign(percent - 50.0)
}

/// How one player did in the games that have a result.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Standing {
    games: u64,
    half_points: u64,
    /// The same against rated opponents alone, and the sum of their ratings.
    rated_games: u64,
    rated_half_points: u64,
    opponents_ratings: u64,
}

impl Standing {
    pub fn of_game(side: Color, outcome: Outcome, opponents_rating: Option<u32>) -> Standing {
        let half_points = match (outcome, side) {
            (Outcome::Unknown, _) => return Standing::default(),
            (Outcome::Draw, _) => 1,
            (Outcome::WhiteWon, Color::White) | (Outcome::BlackWon, Color::Black) => 2,
            _ => 0,
        };
        let rated_games = u64::from(opponents_rating.is_some());
        Standing {
            games: 1,
            half_points,
            rated_games,
            rated_half_points: rated_games * half_points,
            opponents_ratings: opponents_rating.unwrap_or(0).into(),
        }
    }

    pub fn add(&mut self, other: &Standing) {
        self.games += other.games;
        self.half_points += other.half_points;
        self.rated_games += other.rated_games;
        self.rated_half_points += other.rated_half_points;
        self.opponents_ratings += other.opponents_ratings;
    }

    pub fn score(&self) -> Option<f64> {
        (self.games > 0).then(|| self.half_points as f64 / (2 * self.games) as f64)
    }

    /// FIDE rounds the percentage and the mean rating to whole numbers, with a half going up.
    pub fn performance(&self) -> Option<i64> {
        let mean = |sum: u64| (2 * sum + self.rated_games).checked_div(2 * self.rated_games);
        let difference = rating_difference(mean(50 * self.rated_half_points)? as f64);
        Some(mean(self.opponents_ratings)? as i64 + difference as i64)
    }
}
