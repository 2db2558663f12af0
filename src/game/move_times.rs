//! The time that a player has before a move, and the time that the move takes. A game records
//! only the clock after each move, so the rest comes from its time control.

use super::Clock;
use super::facts::TimeControl;

/// The clocks of one game. Times are in milliseconds, and `None` where they are not known.
#[derive(Clone, Copy)]
pub struct MoveTimes<'a> {
    /// One for each ply, or none.
    pub clocks: &'a [Clock],
    pub control: Option<&'a TimeControl>,
}

fn millis(seconds: f64) -> Option<u32> {
    Clock::from_millis((seconds * 1000.0).round() as u64).millis()
}

impl MoveTimes<'_> {
    fn after(&self, ply: usize) -> Option<u32> {
        self.clocks.get(ply)?.millis()
    }

    fn base(&self) -> Option<u32> {
        millis(self.control?.base()?)
    }

    /// On Lichess a player who goes berserk starts with half the time, and gets no increment.
    fn is_berserk(&self, ply: usize) -> bool {
        self.after(ply % 2).zip(self.base()).is_some_and(|(first, base)| first == base / 2)
    }

    /// What the side to move has left at a ply.
    pub fn before(&self, ply: usize) -> Option<u32> {
        match ply.checked_sub(2) {
            Some(own_last_move) => self.after(own_last_move),
            None if self.clocks.is_empty() => None,
            None if self.is_berserk(ply) => self.after(ply),
            None => self.base(),
        }
    }

    /// What the move at a ply took. It is not known if the clock gained more than its increment.
    pub fn spent(&self, ply: usize) -> Option<u32> {
        let (before, after) = (self.before(ply)?, self.after(ply)?);
        // Some sites start a clock only after its first move, which then earns no increment.
        let is_unclocked = ply < 2 && before == after;
        let increment = match is_unclocked || self.is_berserk(ply) {
            true => 0,
            false => millis(self.control?.increment_after(ply / 2)?)?,
        };
        before.checked_add(increment)?.checked_sub(after)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Seconds before each move, and seconds spent on it. -1 is unknown.
    fn times(control: &str, clocks: &[i64]) -> [Vec<i64>; 2] {
        let control = TimeControl::read(control.as_bytes());
        let clock = |&it: &i64| Clock::from_millis((it * 1000) as u64);
        let clocks: Vec<Clock> = clocks.iter().map(clock).collect();
        let times = MoveTimes { clocks: &clocks, control: control.as_ref() };
        [MoveTimes::before, MoveTimes::spent].map(|time| {
            (0..clocks.len())
                .map(|ply| time(&times, ply).map_or(-1, |it| it as i64 / 1000))
                .collect()
        })
    }

    #[test]
    fn increments_count_except_where_a_site_gives_none() {
        assert_eq!(times("180+2", &[181, 175, 180, 177]), [[180, 180, 181, 175], [1, 7, 3, 0]]);
        assert_eq!(times("180+2", &[180, 90, 179, 87]), [[180, 90, 180, 90], [0, 0, 3, 3]]);
    }

    #[test]
    fn a_time_is_unknown_without_its_clocks_or_where_time_was_added() {
        assert_eq!(times("60+0", &[60, -1, 75, 50]), [[60, 60, 60, -1], [0, -1, -1, -1]]);
        assert_eq!(times("?", &[60, 60, 55, 50]), [[-1, -1, 60, 60], [-1; 4]]);
        let [_, spent] = times("2/100+1:50+5", &[99, 98, 140, 130, 141, 125]);
        assert_eq!(spent, [2, 3, -1, -1, 4, 10]);
    }
}
