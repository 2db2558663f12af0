//! The time and the priority of the calling thread.

use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

/// Unlike the time of day, this does not run faster when the server is busy.
pub fn time_of_thread() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// Makes this thread, and those that it starts, give way to others. Only Linux can do that without
/// lowering the whole process.
pub fn lower_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(15);
}
