//! What every later version must keep. A line here may be added, and none changed or taken out.

mod command_line;
#[path = "../common/mod.rs"]
mod common;
mod library;
