//! What a game's time controls and `[%clk]` values mean. Writers leave the units of both to the
//! reader, so each is read with the help of the other. Archives store only the numbers of the text.

use std::borrow::Cow;

use super::facts::{Speed, TimeControl};
use super::writer::Writer;
use super::{Clock, ParsedGame, TagSection};

/// The tags whose values `ParsedGame::time_controls` and `ParsedGame::clocks_left` read.
pub const CLOCK_TAGS: [&[u8]; 5] =
    [b"TimeControl", b"Site", b"Link", SIDE_CONTROL_TAGS[0], SIDE_CONTROL_TAGS[1]];
/// The tags that replace TimeControl for one side. cutechess writes them for games at odds.
pub const SIDE_CONTROL_TAGS: [&[u8]; 2] = [b"WhiteTimeControl", b"BlackTimeControl"];

const DAY: f64 = 86_400.0;
/// A first clock of `10:00` or more is minutes and seconds, since no game at the board has ten hours.
const MOST_HOURS_AND_MINUTES: u32 = 599;
/// Up to `2:30`, a first clock is as likely a long game as a quick one.
const LONGEST_USUAL_GAME: u32 = 150;

/// The time controls of White and Black.
#[derive(Clone, Debug)]
pub struct TimeControls {
    white: TimeControl,
    /// `None` if it is the same as White's.
    black: Option<TimeControl>,
}

impl From<TimeControl> for TimeControls {
    fn from(both: TimeControl) -> TimeControls {
        TimeControls { white: both, black: None }
    }
}

impl TimeControls {
    /// With bare numbers as seconds. `None` unless both sides have one that is understood.
    fn as_written(tags: &TagSection) -> Option<TimeControls> {
        let read = |name| TimeControl::read(tags.find_in_any_case(name)?);
        let own = |name| tags.find_in_any_case(name).filter(|value| !matches!(*value, b"" | b"?"));
        match SIDE_CONTROL_TAGS.map(own) {
            [None, None] => read(b"TimeControl").map(TimeControls::from),
            sides => {
                let [white, black] =
                    sides.map(|own| own.map_or_else(|| read(b"TimeControl"), TimeControl::read));
                let (white, black) = white.zip(black)?;
                Some(TimeControls { black: (black != white).then_some(black), white })
            }
        }
    }

    pub fn of_side(&self, is_white: bool) -> &TimeControl {
        self.black.as_ref().filter(|_| !is_white).unwrap_or(&self.white)
    }

    /// The control of both sides, if they have the same.
    pub fn common(&self) -> Option<&TimeControl> {
        self.black.is_none().then_some(&self.white)
    }

    /// `None` if the sides' controls are of different classes.
    pub fn speed(&self) -> Option<Speed> {
        let speed = self.white.speed();
        self.black.as_ref().is_none_or(|black| black.speed() == speed).then_some(speed)
    }
}

/// These methods need the game's clocks, its `CLOCK_TAGS`, and its layout and stated values if it
/// has comments.
impl ParsedGame {
    /// The time controls in seconds, even where the tags give minutes.
    pub fn time_controls(&self) -> Option<TimeControls> {
        let controls = TimeControls::as_written(&self.tags)?;
        if Writer::of(&self.tags) != Writer::Other {
            return Some(controls);
        }
        // Only controls that both sides share are written in minutes.
        Some(match controls.black {
            None => controls.white.with_unit_by(&self.clocks_left()).into(),
            Some(_) => controls,
        })
    }

    /// For each ply, the time that its mover had left after it. Empty if the game has no clocks.
    pub fn clocks_left(&self) -> Cow<'_, [Clock]> {
        if self.clocks.is_empty() {
            return Cow::Borrowed(&self.stated.clocks);
        }
        let reread = match Writer::of(&self.tags) {
            Writer::Lichess => None,
            Writer::ChessCom => self.daily_clocks(),
            Writer::Other => self.clocks_in_hours_and_minutes(),
        };
        let mut clocks = reread.map_or(Cow::Borrowed(&self.clocks[..]), Cow::Owned);
        if !self.stated.clocks.is_empty() {
            let both = clocks.to_mut().iter_mut().zip(&self.stated.clocks);
            both.filter(|it| *it.0 == Clock::NONE).for_each(|(gap, &stated)| *gap = stated);
        }
        clocks
    }

    /// The greater of the first two clocks in seconds, if those could be hours and minutes.
    fn short_first_clock(&self) -> Option<u32> {
        let first_two = || self.clocks.iter().filter_map(|clock| clock.millis()).take(2);
        let seconds = first_two().max()? / 1000;
        let are_whole = first_two().all(|millis| millis.is_multiple_of(1000));
        (are_whole && seconds <= MOST_HOURS_AND_MINUTES).then_some(seconds)
    }

    /// In newer exports of chess.com's daily games, `[%clk]` is a tenth of the time that the move
    /// took. In older ones it is what was left of the move's days, in whole seconds.
    fn daily_clocks(&self) -> Option<Vec<Clock>> {
        let controls = TimeControls::as_written(&self.tags)?;
        let seconds = controls.common()?.seconds_per_move().filter(|&seconds| seconds >= DAY)?;
        let allowed = u64::from(Clock::from_seconds(seconds).millis()?);
        let written = || self.clocks.iter().filter_map(|clock| clock.millis()).map(u64::from);
        let is_time_taken = written().any(|millis| !millis.is_multiple_of(1000))
            || written().all(|millis| millis * 10 <= allowed);
        // A move that was made after a vacation took longer than is allowed, and has no clock.
        let left = |clock: &Clock| allowed.checked_sub(u64::from(clock.millis()?) * 10);
        let clocks = self.clocks.iter().map(|it| left(it).map_or(Clock::NONE, Clock::from_millis));
        is_time_taken.then(|| clocks.collect())
    }

    /// `[%clk 1:29]` is stored as 89 seconds, but in a game of 90 minutes it is 1 hour and 29.
    fn clocks_in_hours_and_minutes(&self) -> Option<Vec<Clock>> {
        let first = self.short_first_clock().filter(|_| self.has_clock_of_two_fields())?;
        let controls = TimeControls::as_written(&self.tags);
        let control = controls.map(|controls| controls.white.with_unit_by(&[]));
        let Some((control, base)) = control.and_then(|it| it.base().map(|base| (it, base))) else {
            return (first <= LONGEST_USUAL_GAME).then(|| vec![Clock::NONE; self.clocks.len()]);
        };
        // The base is about 60 times the first clock, or about equal. 8 is the geometric mean.
        if !(8.0 * f64::from(first)..=120.0 * f64::from(first)).contains(&base) {
            return None;
        }
        // A digital clock goes over to minutes and seconds when little time is left. That shows as
        // a reading which would be more time than the player can have.
        let mut shows_seconds = [false; 2];
        let reread = |(ply, &clock): (usize, &Clock)| {
            let Some(millis) = clock.millis() else { return clock };
            let seconds = f64::from(millis) / 1000.0 * 60.0;
            shows_seconds[ply % 2] |= seconds > control.most_time_after(ply / 2 + 1) + 60.0;
            if shows_seconds[ply % 2] { clock } else { Clock::from_seconds(seconds) }
        };
        Some(self.clocks.iter().enumerate().map(reread).collect())
    }

    /// No template can write a clock of two fields, so the layout holds such a clock as text.
    fn has_clock_of_two_fields(&self) -> bool {
        const COMMAND: &[u8] = b"[%clk";
        let notes = self.style.notes.iter().map(Vec::as_slice);
        notes.chain([self.edits.texts(), &self.style.ending]).any(|text| {
            memchr::memmem::find_iter(text, COMMAND).any(|at| {
                let value = text[at + COMMAND.len()..].trim_ascii_start().iter();
                let value = value.take_while(|byte| matches!(byte, b'0'..=b':'));
                value.filter(|&&byte| byte == b':').count() == 1
            })
        })
    }
}
