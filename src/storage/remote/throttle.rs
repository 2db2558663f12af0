//! Limits the requests that are in flight to one server. The limit halves when the server says that
//! it is overloaded, and grows back as requests succeed.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::error::{LONGEST_ASKED_WAIT, TransferError};

pub const MOST_IN_FLIGHT: usize = 128;
/// No request starts for this long after a refusal, unless the server asks for longer.
const PAUSE: Duration = Duration::from_millis(100);
/// What each success adds to the limit.
const GROWTH: f64 = 0.25;

struct State {
    limit: f64,
    in_flight: usize,
    /// How often the limit was lowered. The requests that were under way then do not lower it again.
    cuts: u64,
    paused_until: Instant,
}

pub struct Throttle {
    state: Mutex<State>,
    has_room: Condvar,
}

impl Default for Throttle {
    fn default() -> Throttle {
        let state = State {
            limit: MOST_IN_FLIGHT as f64,
            in_flight: 0,
            cuts: 0,
            paused_until: Instant::now(),
        };
        Throttle { state: Mutex::new(state), has_room: Condvar::new() }
    }
}

impl Throttle {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes one try, once there is room for it.
    pub fn run<T>(
        &self,
        attempt: impl FnOnce() -> Result<T, TransferError>,
    ) -> Result<T, TransferError> {
        let mut state = self.state();
        loop {
            state = match state.paused_until.checked_duration_since(Instant::now()) {
                Some(pause) => {
                    self.has_room
                        .wait_timeout(state, pause)
                        .unwrap_or_else(PoisonError::into_inner)
                        .0
                }
                None if state.in_flight < state.limit as usize => break,
                None => self.has_room.wait(state).unwrap_or_else(PoisonError::into_inner),
            };
        }
        state.in_flight += 1;
        let cuts = state.cuts;
        drop(state);

        let result = attempt();

        let mut state = self.state();
        match &result {
            Ok(_) => state.limit = (state.limit + GROWTH).min(MOST_IN_FLIGHT as f64),
            Err(failure) if failure.is_overload => {
                // A request gives up at once if it is asked to wait longer than that.
                let asked = failure.retry_after.filter(|&asked| asked <= LONGEST_ASKED_WAIT);
                state.paused_until =
                    state.paused_until.max(Instant::now() + PAUSE.max(asked.unwrap_or_default()));
                if state.cuts == cuts {
                    state.limit = (state.limit.min(state.in_flight as f64) / 2.0).max(1.0);
                    state.cuts += 1;
                }
            }
            Err(_) => {}
        }
        state.in_flight -= 1;
        self.has_room.notify_all();
        result
    }
}
