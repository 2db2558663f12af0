//! What a decoder of moves must know of a block's games besides the column of moves.

use crate::offsets::Offsets;
use crate::starts::Starts;

/// Where each game's plies lie in the block, and from which position the game starts. Both columns
/// are decoded when a block is opened.
#[derive(Clone, Copy)]
pub struct GameBounds<'a> {
    pub offsets: &'a Offsets,
    pub starts: &'a Starts,
}
