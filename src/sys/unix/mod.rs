//! Linux, macOS and the other Unix systems.

mod access;
mod bus_error;
mod file;
mod info;
mod map;
mod process;
pub mod signals;
mod streams;
#[cfg(feature = "serve")]
pub mod thread;
mod writers;

pub use access::AccessLimit;
pub(super) use access::Permissions;
pub use bus_error::allow_memory_maps;
pub use file::*;
pub use map::GuardedMap;
pub use process::*;
pub use streams::*;
pub use writers::writers_of;
