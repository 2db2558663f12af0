//! The time that a player has before a move, and the time that the move takes. Most games
//! record only the clock after each move, so the rest comes from its time control and its writer's rules.

use super::facts::TimeControl;
use super::lichess_clock::{self, BERSERK_TAGS};
use super::writer::Writer;
use super::{Clock, ParsedGame};
use crate::word::Color;

/// The tags whose values `MoveTimes::of` reads, besides the `CLOCK_TAGS`.
pub const MOVE_TIME_TAGS: [&[u8]; 3] = [b"Event", BERSERK_TAGS[0], BERSERK_TAGS[1]];

/// The times of one game's plies. They are in milliseconds, and `None` where they are not known.
#[derive(Debug, Default)]
pub struct MoveTimes {
    /// Empty in a game with no clocks. Otherwise it has an entry for the last position too.
    before: Vec<Clock>,
    spent: Vec<Clock>,
}

/// How one player's clock runs.
struct Rules<'a> {
    writer: Writer,
    control: Option<&'a TimeControl>,
    /// The time before the first move.
    start: Clock,
    /// Whether each move starts with that time again.
    starts_afresh: bool,
    /// On Lichess, the increment that this player really gets, if that is known.
    lichess_increment: Option<Option<f64>>,
}

impl MoveTimes {
    /// The game needs what `ParsedGame::clocks_left` does, and its `MOVE_TIME_TAGS`. Without its
    /// moves, the time spent on the last move may be too high.
    pub fn of(game: &ParsedGame) -> MoveTimes {
        let mut clocks = game.clocks_left().into_owned();
        if clocks.is_empty() {
            return MoveTimes { before: clocks, spent: game.stated.spent.clone() };
        }
        let writer = Writer::of(&game.tags);
        let white_starts = game.start.board().turn() == Color::White;
        let controls = game.time_controls();
        let period = controls.as_ref().and_then(|it| it.common()?.single_period());
        let may_be_late = writer == Writer::Lichess && !white_starts;
        if period.is_some_and(|it| may_be_late && lichess_clock::are_clocks_late(&clocks, it)) {
            clocks.rotate_left(1);
        }
        let is_shared = controls.as_ref().is_some_and(|it| it.common().is_some());
        let sides = [0, 1].map(|first_ply| {
            let is_white = white_starts == (first_ply == 0);
            let control = controls.as_ref().map(|controls| controls.of_side(is_white));
            let own = clocks.iter().skip(first_ply).step_by(2).filter_map(|it| it.millis());
            let mut rules = Rules::new(game, writer, control, is_white, &own.collect::<Vec<_>>());
            rules.check_start(&clocks[..clocks.len().min(2)], is_shared);
            rules
        });
        let before: Vec<Clock> =
            (0..=clocks.len()).map(|ply| sides[ply % 2].before(ply, &clocks)).collect();
        let spent = |ply: usize| {
            if let Some(stated) = game.stated.spent.get(ply).and_then(|it| it.millis()) {
                return Some(stated);
            }
            let after = clocks[ply].millis()?;
            // A clock at zero shows a move that came as the flag fell.
            let is_final = || {
                ply + 1 == clocks.len()
                    && (after == 0 || lichess_clock::is_ended_by_last_move(game))
            };
            sides[ply % 2].spent(ply, before[ply].millis()?, after, is_final)
        };
        let as_clock =
            |millis: Option<u32>| millis.map_or(Clock::NONE, |it| Clock::from_millis(it.into()));
        MoveTimes { spent: (0..clocks.len()).map(spent).map(as_clock).collect(), before }
    }

    /// What the side to move has left at a ply.
    pub fn before(&self, ply: usize) -> Option<u32> {
        self.before.get(ply)?.millis()
    }

    /// What the move at a ply took.
    pub fn spent(&self, ply: usize) -> Option<u32> {
        self.spent.get(ply)?.millis()
    }
}

impl<'a> Rules<'a> {
    fn new(
        game: &ParsedGame,
        writer: Writer,
        control: Option<&'a TimeControl>,
        is_white: bool,
        own_clocks: &[u32],
    ) -> Rules<'a> {
        let period = control.and_then(TimeControl::single_period);
        let setting = period
            .filter(|_| writer == Writer::Lichess)
            .map(|period| lichess_clock::setting(game, is_white, period, own_clocks));
        // Sites differ in what they put on the clock of a game that has no base.
        let base = control.and_then(TimeControl::base).filter(|&base| base > 0.0);
        let start = base.map_or(Clock::NONE, Clock::from_seconds);
        // A clock above the time for one move shows that unused time is carried over.
        let starts_afresh = control.and_then(TimeControl::seconds_per_move).is_some()
            && own_clocks.iter().all(|&millis| Some(millis) <= start.millis());
        Rules {
            writer,
            control,
            start: setting.as_ref().map_or(start, |setting| setting.start),
            starts_afresh,
            lichess_increment: setting.map(|setting| setting.increment),
        }
    }

    /// Corrects the time before the first move by the first clocks of the game, if both sides have
    /// the same control. Lichess's own rules leave no doubt about it.
    fn check_start(&mut self, first_clocks: &[Clock], is_shared: bool) {
        let period = self.control.and_then(|control| control.period_after(0));
        let Some(period) = period.filter(|_| is_shared && self.writer != Writer::Lichess) else {
            return;
        };
        let seconds =
            || first_clocks.iter().filter_map(|it| Some(f64::from(it.millis()?) / 1000.0));
        let Some(most) = seconds().reduce(f64::max).filter(|_| period.base > 0.0) else { return };
        let with_increment = period.base + period.increment;
        if most > with_increment && most <= with_increment + period.increment {
            // The clocks of a board add the first increment before the game begins.
            self.start = Clock::from_seconds(with_increment);
        } else if seconds().count() == 2 && most < period.base / 4.0 {
            // The tag is wrong, or the record starts in the middle of the game.
            self.start = Clock::NONE;
        }
    }

    fn before(&self, ply: usize, clocks: &[Clock]) -> Clock {
        if ply > 0 && self.control.is_some_and(TimeControl::is_sandclock) {
            // The two clocks of a sandclock always add up to the same time.
            let rest = || {
                (2 * u64::from(self.start.millis()?)).checked_sub(clocks[ply - 1].millis()?.into())
            };
            return rest().map_or(Clock::NONE, Clock::from_millis);
        }
        if ply < 2 || self.starts_afresh { self.start } else { clocks[ply - 2] }
    }

    /// `is_final` says whether the move ended the game. The time is not known if the clock gained
    /// more than its increment, as when the opponent gave some.
    fn spent(
        &self,
        ply: usize,
        before: u32,
        after: u32,
        is_final: impl Fn() -> bool,
    ) -> Option<u32> {
        // Lichess, and programs like it, start a clock only after its first move.
        let is_unclocked = ply < 2 && before == after && self.writer != Writer::ChessCom;
        if self.starts_afresh || is_unclocked {
            return before.checked_sub(after);
        }
        let period = self.control?.period_after(ply / 2)?;
        let added = match self.lichess_increment {
            Some(Some(0.0)) => 0.0,
            Some(_) if is_final() => 0.0,
            Some(increment) => increment?,
            // A move that is made within the delay leaves no trace on the clock.
            None if period.delay > 0.0 && after >= before => return None,
            None => period.increment + period.delay,
        };
        before.checked_add(Clock::from_seconds(added).millis()?)?.checked_sub(after)
    }
}
