//! The time that a player has, as a TimeControl tag gives it. This file reads the forms in bare
//! numbers, such as `40/5400+30:1800+30`, `2700d5` and `*180`, and `words` reads the others.

mod words;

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
    /// Whether the time that one player uses goes to the other, as in an hourglass.
    is_sandclock: bool,
}

/// How the unit of the periods' base times is known. Increments are always in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Unit {
    /// The tag has bare numbers, which the standard defines as seconds.
    Seconds,
    /// The tag has bare numbers, and the game shows that they are minutes.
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
    /// The time at the start of each move that the clock does not count.
    pub delay: f64,
}

impl TimeControl {
    /// `None` for `?`, and for any text that is not understood.
    pub fn read(value: &[u8]) -> Option<TimeControl> {
        let text = str::from_utf8(value.trim_ascii()).ok()?;
        let (periods, unit) = match text.strip_prefix('*') {
            Some(base) => (vec![Period::read(base)?], Unit::Seconds),
            None if text == "-" => (Vec::new(), Unit::Seconds),
            None => match text.split(':').map(Period::read).collect::<Option<Vec<_>>>() {
                Some(periods) => (periods, Unit::Seconds),
                None => (words::read(text)?, Unit::Named),
            },
        };
        // Only the last period can be open, so `1:30:00` is not three periods.
        let is_valid = periods.iter().rev().skip(1).all(|period| period.moves.is_some());
        is_valid.then_some(TimeControl { periods, unit, is_sandclock: text.starts_with('*') })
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

    /// The seconds for one move, if the control gives each move a time of its own.
    pub fn seconds_per_move(&self) -> Option<f64> {
        match self.periods[..] {
            [Period { moves: Some(1), base, .. }] => Some(base),
            _ => None,
        }
    }

    pub fn is_sandclock(&self) -> bool {
        self.is_sandclock
    }

    /// The most seconds that a player's clock can show after so many moves of their own.
    pub fn most_time_after(&self, moves_made: usize) -> f64 {
        let increment = self.periods.iter().map(|it| it.increment).fold(0.0, f64::max);
        self.periods.iter().map(|it| it.base).sum::<f64>() + moves_made as f64 * increment
    }

    /// The period of a player's next move, after so many moves of their own. `None` for the last
    /// move of a period, since clocks differ in when they add the next period's time.
    pub fn period_after(&self, mut moves_made: usize) -> Option<Period> {
        let last = self.periods.len().checked_sub(1)?;
        for (number, &period) in self.periods.iter().enumerate() {
            let Some(moves) = period.moves.map(|it| it as usize) else { return Some(period) };
            if moves_made < moves || number == last {
                return (moves_made % moves != moves - 1).then_some(period);
            }
            moves_made -= moves;
        }
        None
    }

    /// Whether the tag says no more than a base and an increment in bare seconds.
    pub fn is_plain(&self) -> bool {
        let has_no_delay = self.single_period().is_some_and(|period| period.delay == 0.0);
        self.unit == Unit::Seconds && has_no_delay && !self.is_sandclock
    }

    /// Lichess's class, by the time that a player has for 40 moves. A delay counts as an increment.
    pub fn speed(&self) -> Speed {
        let Some(last) = self.periods.last() else { return Speed::Correspondence };
        let mut seconds = 0.0;
        let mut moves_left = EXPECTED_MOVES;
        for period in self.periods.iter().chain(std::iter::repeat(last)) {
            let moves = period.moves.map_or(moves_left, |moves| moves.min(moves_left));
            seconds += period.base + f64::from(moves) * (period.increment + period.delay);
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
        self.is_sandclock == wanted.is_sandclock
            && (self.periods == wanted.periods
                || self.unit == Unit::Minutes && self.periods == wanted.as_minutes().periods)
    }

    /// Whether its numbers could be minutes, as in `90+30`.
    pub fn may_be_minutes(&self) -> bool {
        let is_short = |first: &Period| first.base > 0.0 && first.base <= MOST_MINUTES;
        self.unit == Unit::Seconds && self.periods.first().is_some_and(is_short)
    }

    /// Whether its numbers are those of a game at the board, such as `90+30`, `15+10` or `3+2`.
    /// As seconds, the base would be worth only a few increments, which organisers never choose.
    pub fn looks_like_minutes(&self) -> bool {
        let is_usual = |first: &Period| match first.increment + first.delay {
            30.0.. => true,
            10.0.. => first.base < 60.0,
            2.0.. => first.base < 15.0,
            _ => false,
        };
        self.may_be_minutes() && self.periods.first().is_some_and(is_usual)
    }

    /// The control as its writer meant it: in minutes, if the first of these clocks show that, or
    /// if there are no clocks and it `looks_like_minutes`. `clocks` has an entry for each ply.
    pub fn with_unit_by(self, clocks: &[Clock]) -> TimeControl {
        let Some(first) = self.periods.first().filter(|_| self.may_be_minutes()) else {
            return self;
        };
        let without_increments = clocks.iter().enumerate().filter_map(|(ply, clock)| {
            let moves_made = (ply / 2 + 1) as f64;
            Some(f64::from(clock.millis()?) / 1000.0 - moves_made * first.increment)
        });
        let is_minutes = match without_increments.take(2).reduce(f64::max) {
            // The ratio is near 1 for seconds and near 60 for minutes. 8 is their geometric mean.
            Some(seconds) => (8.0..=2.0 * MINUTE).contains(&(seconds / first.base)),
            None => self.looks_like_minutes(),
        };
        if is_minutes { self.as_minutes() } else { self }
    }

    fn as_minutes(&self) -> TimeControl {
        let scale = |period: &Period| Period { base: period.base * MINUTE, ..*period };
        let periods = self.periods.iter().map(scale).collect();
        TimeControl { periods, unit: Unit::Minutes, ..*self }
    }
}

impl Period {
    /// Reads `[MOVES/]SECONDS[+INCREMENT][dDELAY]`.
    fn read(text: &str) -> Option<Period> {
        let (moves, times) = match text.split_once('/') {
            Some((moves, times)) => (Some(move_count(decimal(moves)?)?), times),
            None => (None, text),
        };
        let (times, delay) = match times.split_once('d') {
            Some((times, delay)) => (times, decimal(delay)?),
            None => (times, 0.0),
        };
        let (base, increment) = times.split_once('+').unwrap_or((times, "0"));
        Some(Period { moves, base: decimal(base)?, increment: decimal(increment)?, delay })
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
            (Speed::Bullet, &["30", "139+1", "1.5/move"]),
            (Speed::Blitz, &["140+1", "479+0", "1/5", "20/60:120", "*180", "100d2"]),
            (Speed::Rapid, &["0+12", "1499+0", "20/300", "90+30"]),
            (
                Speed::Classical,
                &["1500+0", "40/5400+30:1800+30", "40/7200:20/3600:900+30", "2700d5"],
            ),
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
            ("1h30 + 30s", "5400+30"),
            ("90 mins 30 secs", "5400+30"),
            ("1 min 30 sec", "90"),
            ("10 min + 1 min per move", "600+60"),
            ("120 min/40 moves, 60 min + 30 sec from move 41", "40/7200:3600+30"),
            ("G/90+30", "5400+30"),
            ("5 min", "300"),
            ("90 min/40 moves + 30 min + 30 sec/move", "40/5400+30:1800+30"),
            ("40/120'", "40/7200"),
            ("40 moves in 2 hours", "40/7200"),
            ("3 days per move", "1/259200"),
            ("1 day", "1/86400"),
            ("10 s/move", "1/10"),
            ("1.5/move", "1/1.5"),
            ("1d 12h", "1/129600"),
            ("10 moves in 50 days", "10/4320000"),
            ("G/90 d5", "5400d5"),
            ("G/90;d5", "5400d5"),
            ("G90d5", "5400d5"),
            ("G/25, d/5", "1500d5"),
            ("G/3 d2", "180d2"),
            ("Game in 60, delay 10", "3600d10"),
            ("90 min + 5 sec delay", "5400d5"),
            ("90 min d5", "5400d5"),
            ("G/90 inc30", "5400+30"),
            ("G/90;+30", "5400+30"),
            ("40/120, SD/30 d10", "40/7200d10:1800d10"),
            ("40/90 SD/30 +30", "40/5400+30:1800+30"),
            ("40/2, SD/1", "40/7200:3600"),
            ("100 min/40 moves, 50 min/20 moves, 15 min + 30s", "40/6000+30:20/3000+30:900+30"),
        ] {
            assert_eq!(read(written).periods, read(standard).periods, "{written}");
        }
    }

    #[test]
    fn a_delay_and_a_sandclock_match_no_plain_control() {
        for (text, other) in [("300d5", "300+5"), ("300d5", "300"), ("*180", "180")] {
            assert!(read(text).matches(&read(text)) && !read(text).matches(&read(other)));
        }
    }

    #[test]
    fn without_clocks_only_the_controls_of_organisers_are_minutes() {
        let base = |text| read(text).with_unit_by(&[]).base();
        assert_eq!(["90+30", "15+10", "3+2"].map(base), [5400.0, 900.0, 180.0].map(Some));
        assert_eq!(["60+1", "120+12", "10+0.1"].map(base), [60.0, 120.0, 10.0].map(Some));
    }

    #[test]
    fn no_text_is_a_reason_to_panic() {
        let mut random = crate::rules::random::Random::new(25);
        let parts = ["4", "0.", "/", "g", "sd", "d", " ", "+", ":", "*", "é", "min", "move", "inc"];
        let mut understood = 0;
        for _ in 0..20_000 {
            let text: String =
                (0..random.below(8)).map(|_| *random.pick(&parts).unwrap()).collect();
            understood += TimeControl::read(text.as_bytes()).map(|it| it.speed()).iter().count();
        }
        assert!(understood > 100);
    }

    #[test]
    fn what_is_not_understood_is_unknown() {
        for text in ["", "?", "inf", "blitz", "0/60", "1:30:00", "60+", "5 apples", "1.2.3 min"] {
            assert_eq!(TimeControl::read(text.as_bytes()), None, "{text}");
        }
        for text in ["G/1:30", "5 min vs 4 min", "90 min + 30 sec from move 41"] {
            assert_eq!(TimeControl::read(text.as_bytes()), None, "{text}");
        }
    }
}
