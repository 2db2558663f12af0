//! How a process is started, and what it is given.

use std::ffi::OsStr;
use std::path::PathBuf;

/// The variable that names the folder for temporary files.
pub const TEMPORARY_FOLDER_VARIABLE: &str = "TMPDIR";

/// Runs a program's `main` with the stack that it would have on Linux.
pub fn run_main<T: Send>(main: impl FnOnce() -> T + Send) -> T {
    main()
}

/// The files that an argument such as `*.pgn` stands for, if the shell has left that to the program.
pub fn expand_pattern(_: &OsStr) -> Vec<PathBuf> {
    Vec::new()
}

/// The words of a command line from a file of settings. `None` if its quotes do not match.
#[cfg(feature = "remote")]
pub fn split_command(line: &str) -> Option<Vec<String>> {
    shlex::split(line)
}
