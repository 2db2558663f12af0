//! Games and positions as rows. Each of the two tables is a list of `Column`s, and the writers of
//! CSV, JSON lines and Arrow work for both.

#[cfg(feature = "arrow")]
pub mod arrow;
mod column;
pub mod csv;
pub mod game_json;
pub mod games;
#[cfg(feature = "arrow")]
mod move_dictionary;
pub mod positions;
#[cfg(feature = "arrow")]
pub mod pushdown;
#[cfg(feature = "arrow")]
pub mod scan;
pub mod text;

pub use column::{Chunk, SeenRows, Table};
