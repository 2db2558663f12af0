//! From a `Query` to the work that answers it. Each archive gets a `Plan`, with stored tallies and
//! `Partition`s. A `Pass` goes through the plans of all archives in order.

mod lookup;
mod lowest;
mod name_check;
mod partition;
mod pass;
mod query;
mod scan_time;
mod sort;
mod stored;
mod unique;

pub use lookup::{Plan, Wanted};
pub use lowest::random_key;
pub use partition::{LeftOut, Partition};
pub use pass::{Pass, Work};
pub use query::{ArchiveOutline, ArchiveSource, Query, SelectedArchive, Step};
pub use sort::{Order, SortKey};
pub use stored::{StoredTallies, TallyRequest};
pub use unique::Sameness;
