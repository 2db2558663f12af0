//! Reads the TimeControl tag: the periods of the PGN standard, such as `40/5400+30:1800+30`, and
//! the forms with units that organisers write, such as `15 min. + 10 s.` or `3 days per move`.

use super::Clock;
use super::facts::Speed;

const MINUTE: f64 = 60.0;
const HOUR: f64 = 60.0 * MINUTE;
const DAY: f64 = 24.0 * HOUR;
/// The length of game for which Lichess estimates a player's time.
const EXPECTED_MOVES: u32 = 40;
/// No first period is longer than this many minutes, so a greater number is in seconds.
const MOST_MINUTES: f64 = 240.0;

/// The time that each player has.
#[derive(Clone, Debug, PartialEq)]
pub struct TimeControl {
    /// Empty for `-`, a game with no clock. The last period repeats if it has a number of moves.
    periods: Vec<Period>,
    unit: Unit,
}

/// How the unit of the periods' base times is known. Increments are always in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Unit {
    /// The tag has bare numbers, which the standard defines as seconds.
    Seconds,
    /// The tag has bare numbers, and the game's clocks show that they are minutes.
    Minutes,
    /// The tag names its units.
    Named,
}

/// Times are in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period {
    /// `None` for the rest of the game.
    moves: Option<u32>,
    pub base: f64,
    pub increment: f64,
}

impl TimeControl {
    /// `None` for `?`, and for any text that is not understood.
    pub fn read(value: &[u8]) -> Option<TimeControl> {
        let text = str::from_utf8(value.trim_ascii()).ok()?;
        if text == "-" {
            return Some(TimeControl { periods: Vec::new(), unit: Unit::Seconds });
        }
        match text.split(':').map(Period::read).collect::<Option<Vec<_>>>() {
            Some(periods) => {
                // Only the last period can be open, so `1:30:00` is not three periods.
                let is_valid = periods.iter().rev().skip(1).all(|period| period.moves.is_some());
                is_valid.then_some(TimeControl { periods, unit: Unit::Seconds })
            }
            None => Some(TimeControl { periods: read_with_units(text)?, unit: Unit::Named }),
        }
    }

    /// The base and the increment, if one period lasts the whole game.
    pub fn single_period(&self) -> Option<Period> {
        match self.periods[..] {
            [period @ Period { moves: None, .. }] => Some(period),
            _ => None,
        }
    }

    /// The seconds that a player starts with, if there is a clock.
    pub fn base(&self) -> Option<f64> {
        Some(self.periods.first()?.base)
    }

    /// The seconds that a player gains by a move, after so many moves of their own. `None` for the
    /// last move of a period, since clocks differ in when they add the next period's time.
    pub fn increment_after(&self, mut moves_made: usize) -> Option<f64> {
        let last = self.periods.len().checked_sub(1)?;
        for (number, period) in self.periods.iter().enumerate() {
            let Some(moves) = period.moves.map(|it| it as usize) else {
                return Some(period.increment);
            };
            if moves_made < moves || number == last {
                return (moves_made % moves != moves - 1).then_some(period.increment);
            }
            moves_made -= moves;
        }
        None
    }

    /// Whether the tag gives its times as the standard asks, in bare seconds.
    #[cfg(any(feature = "parquet", feature = "python"))]
    pub fn is_in_seconds(&self) -> bool {
        self.unit == Unit::Seconds
    }

    /// Lichess's class, by the time that a player has for 40 moves.
    pub fn speed(&self) -> Speed {
        let Some(last) = self.periods.last() else { return Speed::Correspondence };
        let mut seconds = 0.0;
        let mut moves_left = EXPECTED_MOVES;
        for period in self.periods.iter().chain(std::iter::repeat(last)) {
            let moves = period.moves.map_or(moves_left, |moves| moves.min(moves_left));
            seconds += period.base + f64::from(moves) * period.increment;
            moves_left -= moves;
            if moves_left == 0 {
                break;
            }
        }
        Speed::of_expected_seconds(seconds)
    }

    /// Whether it gives the same times as `wanted`. One that is written in minutes also matches
    /// its own numbers, so both `5400+30` and `90+30` find such a game.
    pub fn matches(&self, wanted: &TimeControl) -> bool {
        self.periods == wanted.periods
            || self.unit == Unit::Minutes && self.periods == wanted.as_minutes().periods
    }

    /// Whether its numbers could be minutes, as in `90+30`. Only a game's clocks can tell.
    pub fn may_be_minutes(&self) -> bool {
        let is_short = |first: &Period| first.base > 0.0 && first.base <= MOST_MINUTES;
        self.unit == Unit::Seconds && self.periods.first().is_some_and(is_short)
    }

    /// The same numbers read as minutes, if a game's first two clocks show that they are.
    /// `clocks` has an entry for each ply.
    pub fn in_minutes_by(&self, clocks: &[Clock]) -> Option<TimeControl> {
        let first = self.periods.first().filter(|_| self.may_be_minutes())?;
        let without_increments = clocks.iter().enumerate().filter_map(|(ply, clock)| {
            let moves_made = (ply / 2 + 1) as f64;
            Some(f64::from(clock.millis()?) / 1000.0 - moves_made * first.increment)
        });
        let ratio = without_increments.take(2).reduce(f64::max)? / first.base;
        // The ratio is near 1 for seconds and near 60 for minutes. 8 is their geometric mean.
        (8.0..=2.0 * MINUTE).contains(&ratio).then(|| self.as_minutes())
    }

    fn as_minutes(&self) -> TimeControl {
        let scale = |period: &Period| Period { base: period.base * MINUTE, ..*period };
        TimeControl { periods: self.periods.iter().map(scale).collect(), unit: Unit::Minutes }
    }
}

impl Period {
    /// Reads `[MOVES/]SECONDS[+INCREMENT]`.
    fn read(text: &str) -> Option<Period> {
        let (moves, times) = match text.split_once('/') {
            Some((moves, times)) => (Some(move_count(decimal(moves)?)?), times),
            None => (None, text),
        };
        let (base, increment) = times.split_once('+').unwrap_or((times, "0"));
        Some(Period { moves, base: decimal(base)?, increment: decimal(increment)? })
    }
}

fn is_decimal_character(character: char) -> bool {
    character.is_ascii_digit() || character == '.'
}

fn decimal(text: &str) -> Option<f64> {
    let text = text.trim();
    text.parse().ok().filter(|_| text.chars().all(is_decimal_character))
}

fn move_count(number: f64) -> Option<u32> {
    (number >= 1.0 && number.fract() == 0.0).then_some(number as u32)
}

/// Reads one period whose base names its unit. A later time in seconds is the increment, and one
/// in a greater unit is a second period, for the rest of the game.
fn read_with_units(text: &str) -> Option<Vec<Period>> {
    let text = text.to_lowercase();
    // The US Chess Federation writes "game in 90 minutes" as G/90.
    let is_game_in_minutes = text.starts_with("g/");
    let mut bases: Vec<f64> = Vec::new();
    let mut moves = None;
    let mut increment = None;
    // The unit of the time just before, if nothing but spaces followed it: `1h 30m` is one time.
    let mut open_unit = 0.0;
    let mut follows_plus = false;
    for (number, suffix) in quantities(&text)? {
        let (word, rest) = split_unit(suffix);
        let unit = match seconds_in(word) {
            None if word.is_empty() && bases.is_empty() && is_game_in_minutes => Some(MINUTE),
            None if word.is_empty() && !bases.is_empty() && follows_plus => Some(1.0),
            unit => unit,
        };
        match unit {
            Some(unit) if unit < open_unit => *bases.last_mut()? += number * unit,
            Some(1.0) if !bases.is_empty() => _ = increment.get_or_insert(number),
            Some(unit) => {
                let is_per_move = rest.replace(' ', "").replace("per", "/").contains("/move");
                if bases.is_empty() && (is_per_move || unit == DAY && rest.is_empty()) {
                    moves = Some(1);
                }
                bases.push(number * unit);
            }
            None if word.starts_with("move") || word.is_empty() && rest == "/" => {
                moves = moves.or(move_count(number));
            }
            // A number that comes before any time, and has no unit, leaves the base unknown.
            None if bases.is_empty() => return None,
            None => {}
        }
        open_unit = unit.filter(|_| rest.is_empty() && increment.is_none()).unwrap_or(0.0);
        follows_plus = rest.ends_with('+');
    }
    let increment = increment.unwrap_or(0.0);
    match bases[..] {
        [base] => Some(vec![Period { moves, base, increment }]),
        [first, second] => Some(vec![
            Period { moves: moves.or(Some(EXPECTED_MOVES)), base: first, increment },
            Period { moves: None, base: second, increment },
        ]),
        _ => None,
    }
}

/// Each number of a text, with the text that follows it up to the next number.
fn quantities(text: &str) -> Option<Vec<(f64, &str)>> {
    let next_digit = |text: &str| text.find(|it: char| it.is_ascii_digit()).unwrap_or(text.len());
    let mut found = Vec::new();
    let mut rest = &text[next_digit(text)..];
    while !rest.is_empty() {
        let (number, after) =
            rest.split_at(rest.find(|it| !is_decimal_character(it)).unwrap_or(rest.len()));
        let (suffix, next) = after.split_at(next_digit(after));
        found.push((decimal(number)?, suffix.trim()));
        rest = next;
    }
    Some(found)
}

/// Splits the text after a number into the word or sign that may be its unit, and the rest.
fn split_unit(suffix: &str) -> (&str, &str) {
    let is_in_unit = |it: char| it.is_alphabetic() || "'\"\\".contains(it);
    let (word, rest) = suffix.split_at(suffix.find(|it| !is_in_unit(it)).unwrap_or(suffix.len()));
    (word, rest.trim_start_matches('.').trim())
}

fn seconds_in(unit: &str) -> Option<f64> {
    match unit {
        "d" | "day" | "days" => Some(DAY),
        "h" | "hr" | "hrs" | "hour" | "hours" => Some(HOUR),
        "'" | "m" | "mn" | "min" | "mins" | "minute" | "minutes" => Some(MINUTE),
        "''" | "\"" | "\\\"" | "s" | "sec" | "secs" | "second" | "seconds" => Some(1.0),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> TimeControl {
        TimeControl::read(text.as_bytes()).unwrap_or_else(|| panic!("{text} is not understood"))
    }

    #[test]
    fn the_speed_follows_from_the_time_for_40_moves() {
        for (speed, controls) in [
            (Speed::UltraBullet, &["29+0", "40/10+0.1"][..]),
            (Speed::Bullet, &["30", "139+1"]),
            (Speed::Blitz, &["140+1", "479+0", "1/5", "20/60:120"]),
            (Speed::Rapid, &["0+12", "1499+0", "20/300", "90+30"]),
            (Speed::Classical, &["1500+0", "40/5400+30:1800+30", "40/7200:20/3600:900+30"]),
            (Speed::Correspondence, &["21600+0", "-", "1/259200", "10/2592000", "3 days"]),
        ] {
            for control in controls {
                assert_eq!(read(control).speed(), speed, "{control}");
            }
        }
    }

    #[test]
    fn times_with_units_equal_their_standard_form() {
        for (written, standard) in [
            ("15 minutes + 10 seconds increment per move, starting from move 1", "900+10"),
            ("15 min. + 10 s. per move", "900+10"),
            ("90'+30\\\"", "5400+30"),
            ("90m+30", "5400+30"),
            ("1h 30m + 30s", "5400+30"),
            ("G/90+30", "5400+30"),
            ("5 min", "300"),
            ("90 min/40 moves + 30 min + 30 sec/move", "40/5400+30:1800+30"),
            ("40/120'", "40/7200"),
            ("40 moves in 2 hours", "40/7200"),
            ("3 days per move", "1/259200"),
            ("1 day", "1/86400"),
            ("10 s/move", "1/10"),
        ] {
            assert_eq!(read(written).periods, read(standard).periods, "{written}");
        }
    }

    #[test]
    fn what_is_not_understood_is_unknown() {
        for text in ["", "?", "inf", "blitz", "0/60", "1:30:00", "60+", "5 apples", "1.2.3 min"] {
            assert_eq!(TimeControl::read(text.as_bytes()), None, "{text}");
        }
    }
}
