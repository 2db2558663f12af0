//! How a process is started, and what it is given.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

pub const TEMPORARY_FOLDER_VARIABLE: &str = "TMP";

/// The first thread of a program has only 1 MiB here.
pub fn run_main<T: Send>(main: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, main);
        let ended = thread.expect("a program that has just begun can start a thread").join();
        ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// As in a Unix shell, a name that starts with a dot needs that dot in the pattern. Letter case is
/// ignored, and `[` is a letter like any other.
pub fn expand_pattern(argument: &OsStr) -> Vec<PathBuf> {
    let has_wildcard = |part: std::path::Component<'_>| matches!(part, std::path::Component::Normal(name) if name.to_string_lossy().contains(['*', '?']));
    let Some(text) = argument.to_str().filter(|it| Path::new(it).components().any(has_wildcard))
    else {
        return Vec::new();
    };
    let options = glob::MatchOptions {
        case_sensitive: false,
        require_literal_separator: true,
        require_literal_leading_dot: true,
    };
    glob::glob_with(&text.replace('[', "[[]"), options).into_iter().flatten().flatten().collect()
}

/// A backslash is part of a path, and escapes nothing.
#[cfg(feature = "remote")]
pub fn split_command(line: &str) -> Option<Vec<String>> {
    shlex::split(&line.replace('\\', r"\\"))
}
