//! Ctrl-C and SIGTERM let a job tidy up, and then end the process as they would have.

use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::sync::{Arc, Once};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

/// How long a job has to notice. One that waits for a silent pipe never does.
const GRACE: Duration = Duration::from_secs(2);

static RECEIVED: AtomicI32 = AtomicI32::new(0);

/// Makes a file size limit an error that can be reported, where it would kill the process.
pub fn survive_size_limit() {
    _ = signal_hook::flag::register(SIGXFSZ, Arc::default());
}

/// If this cannot be set up the signals simply kill, which is safe too.
pub fn stop_gently() {
    static ONCE: Once = Once::new();
    let watch = || {
        let Some(signal) =
            Signals::new([SIGINT, SIGTERM]).ok().and_then(|mut signals| signals.forever().next())
        else {
            return;
        };
        RECEIVED.store(signal, SeqCst);
        std::thread::sleep(GRACE);
        die_if_stopping();
    };
    ONCE.call_once(|| _ = std::thread::Builder::new().spawn(watch));
}

pub fn is_stopping() -> bool {
    RECEIVED.load(SeqCst) != 0
}

pub fn die_if_stopping() {
    if is_stopping() {
        _ = signal_hook::low_level::emulate_default_handler(RECEIVED.load(SeqCst));
    }
}
