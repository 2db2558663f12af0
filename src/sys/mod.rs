//! All that differs by operating system. No other code uses a system's own API. `unix` and `windows`
//! offer the same names, and the comments in `unix` say what each is for.

mod info;

#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod system;

pub use info::{FileInfo, FileNumber, Stamp};
pub use system::*;

/// Whether any program has a file open for writing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(any(target_os = "linux", windows)), allow(dead_code, reason = "it cannot tell"))]
pub enum Writers {
    None,
    Some,
    /// The system cannot tell.
    Unknown,
}
