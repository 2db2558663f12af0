//! Sums up the games of a query. A `Collector` says what to keep of each batch, and how to merge
//! those parts. `count`, `explore` and `stats` are collectors, and `for_each` hands batches on.

mod collector;
mod count;
mod explore;
mod games;
mod key;
mod no_match;
mod notable;
mod performance;
mod stats;
mod tree;
mod variants;

pub use collector::{Collector, Found, collect};
pub use count::{count, for_each};
pub use explore::{Explored, explore, explore_in_detail};
pub use games::Games;
pub use key::{Key, KeyValues, ValueGroups};
pub use no_match::{emptying_filter, warn_of_no_match};
pub use notable::{Details, Notable, NotableGame};
pub use performance::rating_difference;
pub use stats::{Stats, StatsRow, stats};
pub use tree::Continuation;
pub use variants::{choosing_among_visits, position_after};
