//! The standard streams, pipes, and the paths that name them.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::path::Path;

pub fn stdin() -> io::Result<File> {
    io::stdin().as_fd().try_clone_to_owned().map(File::from)
}

pub fn stdout() -> io::Result<File> {
    io::stdout().as_fd().try_clone_to_owned().map(File::from)
}

/// Writes to a pipe, a terminal or another device. Text is in UTF-8.
pub fn write_to_stream(mut stream: &File, bytes: &[u8]) -> io::Result<usize> {
    stream.write(bytes)
}

/// Whether a path names an open descriptor, as `/dev/stdin` and `/dev/fd/3` do.
pub fn names_descriptor(path: &Path) -> bool {
    ["/dev/stdin", "/dev/stdout", "/dev/fd", "/proc"].iter().any(|it| path.starts_with(it))
}

/// Gives a pipe a larger buffer, so that neither end waits while the other works on a block.
/// Failure is harmless, and any other file is left as it is.
pub fn widen_pipe(file: &File) {
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(file, 1 << 20);
    let _ = file;
}
