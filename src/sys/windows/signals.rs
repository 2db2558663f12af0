//! Ctrl-C, Ctrl-Break and a closed window let a job clean up, and then end the process.

use std::sync::Once;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use windows_sys::Win32::Foundation::STATUS_CONTROL_C_EXIT;
use windows_sys::Win32::System::Console::{CTRL_LOGOFF_EVENT, SetConsoleCtrlHandler};

/// How long a job has to notice. One that waits for a silent pipe never does.
const GRACE: Duration = Duration::from_secs(2);

static IS_STOPPING: AtomicBool = AtomicBool::new(false);

/// There is no such limit.
pub fn survive_size_limit() {}

/// It runs on a thread of its own. When it returns 0, the system's handler ends the process.
extern "system" fn handle(event: u32) -> i32 {
    // A scheduled task hears of anybody's logging off.
    if event != CTRL_LOGOFF_EVENT {
        IS_STOPPING.store(true, SeqCst);
        std::thread::sleep(GRACE);
    }
    0
}

/// Makes these events set `is_stopping`. If that cannot be set up they kill, which is safe too.
pub fn stop_gently() {
    static ONCE: Once = Once::new();
    // SAFETY: the handler has the right signature, and may run at any time.
    ONCE.call_once(|| _ = unsafe { SetConsoleCtrlHandler(Some(handle), 1) });
}

/// Whether one of the events has arrived.
pub fn is_stopping() -> bool {
    IS_STOPPING.load(SeqCst)
}

/// Ends the process as Ctrl-C would have, if an event has arrived.
pub fn die_if_stopping() {
    if is_stopping() {
        std::process::exit(STATUS_CONTROL_C_EXIT);
    }
}
