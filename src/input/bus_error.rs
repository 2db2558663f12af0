//! Reading a mapped page that the file no longer has raises SIGBUS, which kills the process.
//! For guarded maps, a handler puts zeros in place of the map and notes that it did.

#![expect(unsafe_code, reason = "signal handlers and fixed maps have no safe interface")]

use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

struct Slot {
    is_taken: AtomicBool,
    start: AtomicUsize,
    /// 0 while the slot guards nothing.
    len: AtomicUsize,
    has_faulted: AtomicBool,
}

static SLOTS: [Slot; 1024] = [const {
    Slot {
        is_taken: AtomicBool::new(false),
        start: AtomicUsize::new(0),
        len: AtomicUsize::new(0),
        has_faulted: AtomicBool::new(false),
    }
}; 1024];

/// What handled the signal before, or `None` if the handler could not be installed.
static PREVIOUS: OnceLock<Option<libc::sigaction>> = OnceLock::new();

/// Guards one map, and must be dropped before it.
pub struct Guard(&'static Slot);

impl Guard {
    /// `map` must be the whole of a read-only map. `None` if it cannot be guarded.
    pub fn new(map: &memmap2::Mmap) -> Option<Guard> {
        PREVIOUS.get_or_init(install).as_ref()?;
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

fn install() -> Option<libc::sigaction> {
    // SAFETY: all zeros is a valid `sigaction`, and `handle` has the signature that SA_SIGINFO
    // asks for.
    unsafe {
        let (mut action, mut previous): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
        action.sa_sigaction = handle as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        (libc::sigaction(libc::SIGBUS, &action, &mut previous) == 0).then_some(previous)
    }
}

extern "C" fn handle(signal: libc::c_int, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
    // SAFETY: the kernel passes a valid `siginfo_t` to a handler installed with SA_SIGINFO.
    let address = unsafe { (*info).si_addr() } as usize;
    for slot in &SLOTS {
        let (start, len) = (slot.start.load(SeqCst), slot.len.load(SeqCst));
        if address.wrapping_sub(start) < len && slot.start.load(SeqCst) == start {
            slot.has_faulted.store(true, SeqCst);
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED;
            // SAFETY: the range is a live map of ours, for the faulting thread is reading it.
            // It stays mapped and readable, and its owner unmaps it as before.
            if unsafe { libc::mmap(start as _, len, libc::PROT_READ, flags, -1, 0) }
                != libc::MAP_FAILED
            {
                return;
            }
        }
    }
    // Not our fault. The access is tried again on return, and then meets the earlier handler.
    // SAFETY: `previous` came from `sigaction`, and both calls are allowed in a handler.
    unsafe {
        match PREVIOUS.get() {
            Some(Some(previous)) => _ = libc::sigaction(signal, previous, std::ptr::null_mut()),
            _ => _ = libc::signal(signal, libc::SIG_DFL),
        }
    }
}
