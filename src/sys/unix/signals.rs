//! Ctrl-C and SIGTERM let a job clean up, and then end the process as they would have.
//! A signal that the parent process set to be ignored stays ignored.

use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Once};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

/// How long a job has to notice. One that waits for a silent pipe never does.
const GRACE: Duration = Duration::from_secs(2);

/// The signal that arrived, or 0.
static RECEIVED: AtomicI32 = AtomicI32::new(0);

/// Makes a file size limit an error that can be reported, where it would kill the process.
pub fn survive_size_limit() {
    _ = signal_hook::flag::register(SIGXFSZ, Arc::default());
}

/// A shell starts a background job with SIGINT ignored, so that Ctrl-C does not reach it.
#[expect(unsafe_code, reason = "no safe call tells how a signal is handled")]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with a null new action the call only reads
    // the current one into it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Makes the signals set `is_stopping`. If that cannot be set up they kill, which is safe too.
pub fn stop_gently() {
    static ONCE: Once = Once::new();
    let watch = || {
        let wanted = [SIGINT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal));
        let Ok(mut signals) = Signals::new(wanted) else { return };
        let Some(signal) = signals.forever().next() else { return };
        RECEIVED.store(signal, SeqCst);
        std::thread::sleep(GRACE);
        die_if_stopping();
    };
    ONCE.call_once(|| _ = std::thread::Builder::new().spawn(watch));
}

/// Whether one of the signals has arrived.
pub fn is_stopping() -> bool {
    RECEIVED.load(SeqCst) != 0
}

/// Ends the process as the signal would have, if one has arrived.
pub fn die_if_stopping() {
    if is_stopping() {
        _ = signal_hook::low_level::emulate_default_handler(RECEIVED.load(SeqCst));
    }
}
