//! Windows. `unix` says what each name is for, and the comments here say what is different.

#![expect(unsafe_code, reason = "the system's API has no safe interface")]

mod access;
mod file;
mod info;
mod map;
mod process;
mod rename;
pub mod signals;
mod streams;
#[cfg(feature = "serve")]
pub mod thread;

use std::io;
use std::os::windows::ffi::OsStrExt;
use std::path::{Component, Path, Prefix};

pub use access::AccessLimit;
pub(super) use access::Permissions;
pub use file::*;
pub use map::{GuardedMap, allow_memory_maps};
pub use process::*;
pub use rename::*;
pub use streams::*;

/// The result of a call that returns 0 on failure.
fn check(status: i32) -> io::Result<()> {
    if status == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

fn has_code(error: &io::Error, code: u32) -> bool {
    error.raw_os_error() == Some(code as i32)
}

/// A path as the system's calls take it, in the form that may be longer than 260 letters.
fn wide(path: &Path) -> io::Result<Vec<u16>> {
    let path = std::path::absolute(path)?;
    let (start, skipped) = match path.components().next() {
        Some(Component::Prefix(prefix)) => match prefix.kind() {
            Prefix::Disk(_) => (r"\\?\", 0),
            Prefix::UNC(..) => (r"\\?\UNC", 1),
            _ => ("", 0),
        },
        _ => ("", 0),
    };
    Ok(start
        .encode_utf16()
        .chain(path.as_os_str().encode_wide().skip(skipped))
        .chain([0])
        .collect())
}
