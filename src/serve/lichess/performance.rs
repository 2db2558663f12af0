//! The performance rating of a player's games, as FIDE defines it.

use p16_chess::word::Color;
use p16_read::Tally;

/// From FIDE's rating regulations, table 8.1: the difference in rating for scores of 50% to 100%.
const DIFFERENCES: [u16; 51] = [
    0, 7, 14, 21, 29, 36, 43, 50, 57, 65, 72, 80, 87, 95, 102, 110, 117, 125, 133, 141, 149, 158,
    166, 175, 184, 193, 202, 211, 220, 230, 240, 251, 262, 273, 284, 296, 309, 322, 336, 351, 366,
    383, 401, 422, 444, 470, 501, 538, 589, 677, 800,
];

/// `None` if no game has a result. Between whole percentages the table is interpolated.
pub fn of(tally: &Tally, color: Color, opponents_rating: u32) -> Option<i64> {
    let games = Some(tally.white + tally.draws + tally.black).filter(|&games| games > 0)?;
    let lead = 50.0 * tally.white.abs_diff(tally.black) as f64 / games as f64;
    let [below, above] = [lead.floor(), lead.ceil()].map(|it| f64::from(DIFFERENCES[it as usize]));
    let difference = below + (above - below) * lead.fract();
    let is_ahead = (tally.white > tally.black) == (color == Color::White);
    Some((f64::from(opponents_rating) + if is_ahead { difference } else { -difference }).round()
        as i64)
}
