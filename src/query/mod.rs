//! Asking archives for games: by number, by filter and by position.
//! A `Selection` describes the games. It yields a `Batch` for each block, which each step narrows.

mod archives;
mod batch;
mod bound;
mod explore;
mod filter;
mod game;
mod games;
mod judge;
mod key;
mod left_out;
mod line;
mod lookup;
mod matcher;
mod matches;
mod material;
mod names;
mod no_match;
#[cfg_attr(not(feature = "serve"), allow(dead_code))]
mod notable;
mod open_index;
mod pawn_origins;
mod plan;
mod played;
mod position;
mod range;
mod run;
mod sample;
mod scan_time;
mod scout;
mod search;
mod selection;
mod stats;
mod tally;
mod tree;
mod unique;
mod variants;
mod wildcard;

pub(crate) use archives::paths_at_all;
pub(crate) use batch::Batch;
#[cfg(feature = "python")]
pub(crate) use batch::Batches;
pub use explore::{Continuation, Explored};
pub use filter::Filter;
pub use game::{Eval, Game};
pub use games::Games;
pub use key::Key;
pub(crate) use key::{KeyValues, ValueGroups};
#[cfg(feature = "python")]
pub(crate) use matches::Searches;
#[cfg(feature = "serve")]
pub(crate) use notable::{Detailed, DetailedMove, Details, NotableGame};
pub use position::Position;
pub(crate) use range::numbers as read_number_range;
pub use run::Found;
#[cfg(feature = "python")]
pub(crate) use sample::random_key;
pub use selection::Selection;
pub use stats::{Stats, StatsRow};
pub use tally::Tally;
pub use variants::position_after;
