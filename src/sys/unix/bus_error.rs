//! Reading a mapped page that the file no longer has raises SIGBUS, which kills the process.
//! For guarded maps, a handler puts zeros in place of the map and records that it did.
//! The handler is installed only on request, and without it nothing is mapped.

#![expect(unsafe_code, reason = "signal handlers and fixed maps have no safe interface")]

use std::ffi::{c_int, c_void};
use std::mem::transmute;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

/// One guarded map. The handler may take no lock, so slots are atomics in a fixed table.
struct MapSlot {
    is_taken: AtomicBool,
    start: AtomicUsize,
    /// 0 while the slot guards nothing.
    len: AtomicUsize,
    has_faulted: AtomicBool,
}

static SLOTS: [MapSlot; 1024] = [const {
    MapSlot {
        is_taken: AtomicBool::new(false),
        start: AtomicUsize::new(0),
        len: AtomicUsize::new(0),
        has_faulted: AtomicBool::new(false),
    }
}; 1024];

/// What handled the signal before, or `None` if the handler could not be installed.
static PREVIOUS: OnceLock<Option<libc::sigaction>> = OnceLock::new();

/// Lets jobs memory-map plain input files, which saves a copy of the text.
///
/// A mapped file that another process shortens raises `SIGBUS`, so this installs a handler for
/// that signal, for the life of the process. It turns such a fault into an error of the job, and
/// passes every other `SIGBUS` to the handler that was there before. Without this call the
/// library installs no signal handler, and reads files instead. The results are the same.
pub fn allow_memory_maps() {
    PREVIOUS.get_or_init(install);
}

/// Whether maps can be guarded.
pub fn is_installed() -> bool {
    matches!(PREVIOUS.get(), Some(Some(_)))
}

/// Guards one map, and must be dropped before it.
pub struct Guard(&'static MapSlot);

impl Guard {
    /// `map` must be the whole of a read-only map. `None` if it cannot be guarded.
    pub fn new(map: &memmap2::Mmap) -> Option<Guard> {
        PREVIOUS.get()?.as_ref()?;
        let slot = SLOTS.iter().find(|slot| !slot.is_taken.swap(true, SeqCst))?;
        slot.has_faulted.store(false, SeqCst);
        slot.start.store(map.as_ptr() as usize, SeqCst);
        slot.len.store(map.len(), SeqCst);
        Some(Guard(slot))
    }

    pub fn has_faulted(&self) -> bool {
        self.0.has_faulted.load(SeqCst)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.0.len.store(0, SeqCst);
        self.0.is_taken.store(false, SeqCst);
    }
}

/// Installs the handler, and returns the action that it replaces.
fn install() -> Option<libc::sigaction> {
    // SAFETY: all zeros is a valid `sigaction`, and `handle` has the signature that SA_SIGINFO
    // asks for.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        let mut previous: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = handle as Handler as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART;
        (libc::sigaction(libc::SIGBUS, &action, &mut previous) == 0).then_some(previous)
    }
}

type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

extern "C" fn handle(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes a valid `siginfo_t` to a handler installed with SA_SIGINFO.
    let (code, address) = unsafe { ((*info).si_code, (*info).si_addr() as usize) };
    // Otherwise the signal was sent, as by `kill`, and has no address.
    let is_fault = matches!(code, libc::BUS_ADRALN | libc::BUS_ADRERR | libc::BUS_OBJERR);
    if is_fault && replace_with_zeros(address) {
        return;
    }
    let previous = PREVIOUS.get().and_then(Option::as_ref);
    let has_info = previous.is_some_and(|previous| previous.sa_flags & libc::SA_SIGINFO != 0);
    // SAFETY: `signal` and `raise` are allowed in a handler. Any other value than SIG_IGN and
    // SIG_DFL is a function, whose signature SA_SIGINFO tells.
    unsafe {
        match previous.map_or(libc::SIG_DFL, |previous| previous.sa_sigaction) {
            libc::SIG_IGN if !is_fault => {}
            libc::SIG_IGN | libc::SIG_DFL => {
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
                return;
            }
            handler if has_info => transmute::<usize, Handler>(handler)(signal, info, context),
            handler => transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
        }
    }
    // Rust's own handler restores the default action and returns, so that a repeated fault ends
    // the process. A signal that was sent is not repeated, and the maps must stay guarded.
    if !is_fault {
        install();
    }
}

/// Replaces the guarded map that holds `address`. Returns whether there is one.
fn replace_with_zeros(address: usize) -> bool {
    SLOTS.iter().any(|slot| {
        let start = slot.start.load(SeqCst);
        let len = slot.len.load(SeqCst);
        // The second load rules out a slot that was reused between the first two.
        if address.wrapping_sub(start) >= len || slot.start.load(SeqCst) != start {
            return false;
        }
        slot.has_faulted.store(true, SeqCst);
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED;
        // SAFETY: the range is a live map of ours, for the faulting thread is reading it.
        // It stays mapped and readable, and its owner unmaps it as before.
        unsafe { libc::mmap(start as _, len, libc::PROT_READ, flags, -1, 0) != libc::MAP_FAILED }
    })
}
