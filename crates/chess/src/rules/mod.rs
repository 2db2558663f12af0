//! Boards and moves. The rules of chess are here six times, since each job can leave out work
//! that another needs:
//!
//! | implementation | games | what it does | why it exists |
//! | --- | --- | --- | --- |
//! | `VariantRules` | any variant or FEN | everything, through shakmaty | it is the authority, and takes what the others cannot |
//! | `QuickRules` | any variant or FEN | checks and names one move | shakmaty lists all moves to name one of most variants |
//! | `Board` | any variant or FEN | plays a move unchecked | searches replay moves that were checked when they were packed |
//! | `Standard` | standard | checks and names one move | reading and writing PGN need no list of the other moves |
//! | `lanes` | standard, Chess960 | the same for eight games at once | it has few branches, and is the hot path of `pack` and `unpack` |
//! | `LegalMoves`, `AttackMap` | standard | lists all moves from all attacks | the model of `best-1` needs both in every position |
//!
//! `tests.rs` holds them against each other. Archives are decoded by these rules, so which FENs are
//! valid, which moves are legal and how they are written can never change.

mod attack_map;
pub mod attacks;
mod board;
pub mod cpu;
mod ending;
mod extras;
mod fen;
mod full_position;
mod king_safety;
pub mod lanes;
mod legal_moves;
mod placement_text;
pub mod polyglot;
mod position;
mod quick;
pub mod random;
mod rank_key;
mod san;
mod standard;
mod start;
mod start_fen;
#[cfg(test)]
mod tests;
pub mod uci;
mod variant;

pub use attack_map::{AttackMap, for_each_pin};
pub use board::{Board, NO_PIECE, Step, TargetView};
pub use ending::Ending;
pub use extras::Extras;
pub use fen::{PartialFen, Rights, read_placement};
pub use full_position::FullPosition;
pub use legal_moves::LegalMoves;
pub use position::{AnyPosition, MoveError, Pattern, Rules};
pub use quick::QuickRules;
pub use rank_key::RankKey;
pub use san::San;
pub use standard::Standard;
pub use start::{Start, Variant};
pub use variant::VariantRules;
