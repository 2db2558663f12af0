//! Asking archives for games: by number, by filter and by position.
//! A `Selection` describes the games. It yields a `Batch` for each block, which each step narrows.

mod archives;
mod batch;
mod explore;
mod filter;
mod game;
mod games;
mod line;
mod lookup;
mod material;
mod names;
mod open_index;
mod pawn_origins;
mod plan;
mod position;
mod range;
mod run;
mod sample;
mod scan_time;
mod search;
mod selection;
mod tally;
mod unique;

pub(crate) use batch::Batch;
#[cfg(feature = "python")]
pub(crate) use batch::Batches;
pub use explore::{Continuation, Explored};
pub use filter::Filter;
pub use game::Game;
pub use games::Games;
pub use position::Position;
pub use run::Found;
#[cfg(feature = "python")]
pub(crate) use sample::random_key;
pub use selection::Selection;
pub use tally::Tally;
