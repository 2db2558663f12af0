//! The time and the priority of the calling thread.

use std::time::Duration;

use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::Threading::{GetCurrentThread, GetThreadTimes};

pub fn time_of_thread() -> Duration {
    let [mut created, mut ended, mut in_system, mut in_program] = [FILETIME::default(); 4];
    // SAFETY: all four pointers are valid. On failure the times stay zero.
    unsafe {
        GetThreadTimes(
            GetCurrentThread(),
            &mut created,
            &mut ended,
            &mut in_system,
            &mut in_program,
        )
    };
    let steps =
        |time: FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    Duration::from_nanos(100 * (steps(in_system) + steps(in_program)))
}

/// The threads that this one starts would not take on its priority, and they do the work.
pub fn lower_priority() {}
