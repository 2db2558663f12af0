//! All that differs by operating system. No other code uses a system's own API.

mod access;
mod bus_error;
mod file;
mod map;
pub mod signals;
mod stamp;
mod streams;
#[cfg(feature = "serve")]
pub mod thread;
mod writers;

pub use access::AccessLimit;
pub use bus_error::allow_memory_maps;
pub use file::*;
pub use map::GuardedMap;
pub use stamp::{FileNumber, Stamp, change_time, has_other_names, is_same_file};
pub use streams::*;
pub use writers::{Writers, writers_of};
