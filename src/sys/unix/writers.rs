//! Finds out whether any program has a file open for writing, even one that is paused.

use std::path::Path;

use crate::sys::Writers;

#[cfg(not(target_os = "linux"))]
pub fn writers_of(_: &Path) -> Writers {
    Writers::Unknown
}

/// Linux grants a read lease only on a file that nobody has open for writing, and only to the
/// file's owner.
#[cfg(target_os = "linux")]
pub fn writers_of(path: &Path) -> Writers {
    use std::time::Duration;

    /// The file systems on which the writer may be on another machine, by their magic numbers:
    /// NFS, three kinds of SMB, FUSE, Ceph, 9P, AFS and Lustre.
    const SHARED: [u32; 9] = [
        0x6969,
        0x517B,
        0xFF53_4D42,
        0xFE53_4D42,
        0x6573_5546,
        0x00C3_6400,
        0x0102_1997,
        0x5346_414F,
        0x0BD0_0BD0,
    ];
    /// A process that is starting another holds copies of its open files for a moment.
    const PAUSES: [Duration; 3] =
        [Duration::from_millis(2), Duration::from_millis(20), Duration::from_millis(80)];

    let Ok(file) = std::fs::File::open(path) else { return Writers::Unknown };
    if !rustix::fs::fstatfs(&file).is_ok_and(|system| !SHARED.contains(&(system.f_type as u32))) {
        return Writers::Unknown;
    }
    let mut pauses = PAUSES.into_iter();
    loop {
        match try_lease(&file) {
            Ok(()) => return Writers::None,
            Err(error) if error.kind() != std::io::ErrorKind::WouldBlock => {
                return Writers::Unknown;
            }
            Err(_) => match pauses.next() {
                Some(pause) => std::thread::sleep(pause),
                None => return Writers::Some,
            },
        }
    }
}

/// Takes a read lease, and gives it up at once.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn try_lease(file: &std::fs::File) -> std::io::Result<()> {
    use std::os::fd::AsRawFd;

    const F_SETSIG: libc::c_int = 10;
    // A writer that opens the file meanwhile makes the kernel send us a signal. The usual one,
    // SIGIO, would end the process. SIGURG is ignored.
    let steps = [
        (F_SETSIG, libc::SIGURG),
        (libc::F_SETLEASE, libc::F_RDLCK),
        (libc::F_SETLEASE, libc::F_UNLCK),
    ];
    for (command, argument) in steps {
        // SAFETY: The descriptor is open, and these commands take an integer and touch no memory.
        if unsafe { libc::fcntl(file.as_raw_fd(), command, argument) } == -1 {
            return Err(std::io::Error::last_os_error());
        }
    }
    Ok(())
}
