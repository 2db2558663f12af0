//! Packs chess games into small, exact, searchable archives.

mod column;
#[cfg(feature = "dev")]
pub mod dev;
mod game;
mod model;
mod pgn;
mod word;
