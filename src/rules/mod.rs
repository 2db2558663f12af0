//! Boards and moves: unchecked replay, legality and SAN, vector lanes, and the variants.

pub mod attacks;
mod board;
pub mod cpu;
pub mod lanes;
mod position;
#[cfg(any(test, feature = "dev"))]
pub mod random;
mod rank_key;
mod san;
mod standard;
mod start;
pub mod uci;
mod variant;

pub use board::{Board, NO_PIECE, Sight, Step};
pub use position::{AnyPosition, MoveFault, Pattern, Rules};
pub use rank_key::RankKey;
pub use san::San;
pub use standard::Standard;
pub use start::{Start, Variant};
pub use variant::VariantRules;
