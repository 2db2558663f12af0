//! Asking archives for games: by number, by filter and by position.

mod batch;
mod explore;
mod filter;
mod game;
mod games;
mod line;
mod material;
mod names;
mod origins;
mod plan;
mod position;
mod range;
mod run;
mod sample;
mod search;
mod selection;
mod source;
mod unique;

pub(crate) use batch::Batch;
pub use explore::{Continuation, Explored, Tally};
pub use filter::Filter;
pub use game::Game;
pub use games::Games;
pub use position::Position;
pub use run::Found;
#[cfg(feature = "python")]
pub(crate) use sample::ticket;
pub use selection::Selection;
#[cfg(feature = "python")]
pub(crate) use source::Batches;
