//! What the tests need from the system and the standard library does not offer.

#![expect(unsafe_code, reason = "system calls, and an allocator that records sizes")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::fs::File;
use std::os::fd::FromRawFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::ptr::null_mut;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// The largest allocation that this program has made.
pub static LARGEST_ALLOCATION: AtomicUsize = AtomicUsize::new(0);

struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

// SAFETY: all the work is the system allocator's.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST_ALLOCATION.fetch_max(layout.size(), Relaxed);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(block, layout) }
    }
}

pub fn limit_file_size(command: &mut Command, bytes: usize) {
    let limit = libc::rlimit { rlim_cur: bytes as _, rlim_max: bytes as _ };
    // SAFETY: the closure makes one system call, which is safe between fork and exec.
    unsafe {
        command.pre_exec(move || match libc::setrlimit(libc::RLIMIT_FSIZE, &limit) {
            0 => Ok(()),
            _ => Err(std::io::Error::last_os_error()),
        })
    };
}

/// Sets what the program starts with for a signal: `SIG_IGN` or `SIG_DFL`.
pub fn set_disposition(command: &mut Command, signal: i32, disposition: libc::sighandler_t) {
    // SAFETY: the closure makes one system call, which is safe between fork and exec.
    unsafe {
        command.pre_exec(move || {
            libc::signal(signal, disposition);
            Ok(())
        })
    };
}

/// Makes file permissions apply to the program even if the tests run as root.
#[cfg(target_os = "linux")]
pub fn drop_privileges(command: &mut Command) {
    const CAP_DAC_OVERRIDE: libc::c_ulong = 1;
    // SAFETY: the closure makes one system call, which is safe between fork and exec. It fails for
    // any other user, who lacks the capability anyway.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_CAPBSET_DROP, CAP_DAC_OVERRIDE);
            Ok(())
        })
    };
}

/// How many descriptors this process has open on a file.
#[cfg(target_os = "linux")]
pub fn descriptors_of(file: &std::path::Path) -> usize {
    let file = file.canonicalize().unwrap();
    let descriptors = std::fs::read_dir("/proc/self/fd").unwrap().flatten();
    descriptors.filter(|it| it.path().read_link().is_ok_and(|it| it == file)).count()
}

pub fn send(child: &Child, signal: i32) {
    // SAFETY: it takes no pointers. The id is the child's until the child has been waited for.
    assert_eq!(unsafe { libc::kill(child.id() as _, signal) }, 0);
}

/// A new terminal: the end that shows what is written, and the end to give to a program.
pub fn terminal() -> (File, File) {
    let (mut screen, mut device) = (0, 0);
    // SAFETY: the pointers are valid or null, and the two new descriptors have no other owner.
    unsafe {
        assert_eq!(libc::openpty(&mut screen, &mut device, null_mut(), null_mut(), null_mut()), 0);
        (File::from_raw_fd(screen), File::from_raw_fd(device))
    }
}
