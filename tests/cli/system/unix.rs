//! Signals, limits, terminals and privileges on Unix.

use std::fs::File;
use std::os::fd::FromRawFd;
pub use std::os::unix::fs::FileExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::ptr::null_mut;

pub const KILL: i32 = libc::SIGKILL;
/// The signals after which the program may clean up.
pub const GENTLE: [i32; 2] = [libc::SIGTERM, libc::SIGINT];

pub fn was_ended_by(status: ExitStatus, signal: i32) -> bool {
    status.signal() == Some(signal)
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

/// Makes the program start with a signal ignored, or with its usual effect.
pub fn prepare_for(command: &mut Command, signal: i32, is_ignored: bool) {
    let disposition = if is_ignored { libc::SIG_IGN } else { libc::SIG_DFL };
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

pub fn send(child: &mut Child, signal: i32) {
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
