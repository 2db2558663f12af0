//! Boards and moves: unchecked replay, legality and SAN, vector lanes, and the variants.

mod attack_map;
pub mod attacks;
mod board;
pub mod cpu;
pub mod lanes;
mod legal_moves;
mod position;
#[cfg(any(test, feature = "dev"))]
pub mod random;
mod rank_key;
mod san;
mod standard;
mod start;
pub mod uci;
mod variant;

pub use attack_map::{AttackMap, for_each_pin};
pub use board::{Board, NO_PIECE, Step, TargetView};
pub use legal_moves::LegalMoves;
pub use position::{AnyPosition, MoveFault, Pattern, Rules};
pub use rank_key::RankKey;
pub use san::San;
pub use standard::Standard;
pub use start::{Start, Variant};
pub use variant::VariantRules;
