//! Asking archives for games: by number, by filter and by position.

mod game;
mod selection;

pub use game::Game;
pub(crate) use selection::Batch;
pub use selection::{Games, Selection};
