//! By-products of playing through a game, kept so that the next stage need not play it again.
//! Any of them may be missing, and whoever needs it then works it out from the words.

use super::ParsedGame;
use crate::rules::lanes::LaneEnd;
use crate::rules::{FullPosition, RankKey, San};

#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub rank_keys: Vec<RankKey>,
    /// How many pieces White and Black have after the last of `rank_keys`.
    pub last_pieces: Option<[u32; 2]>,
    /// The position after the last move, if a vector lane has played the game.
    pub end: Option<LaneEnd>,
    pub sans: Vec<San>,
    /// The plies before the first of `sans`, as if the game had begun with White's move 1.
    pub plies_before: Option<u64>,
}

impl Trace {
    pub fn clear(&mut self) {
        self.rank_keys.clear();
        self.last_pieces = None;
        self.end = None;
        self.sans.clear();
        self.plies_before = None;
    }
}

/// A trace follows from the words, so it is ignored when games are compared.
impl PartialEq for Trace {
    fn eq(&self, _: &Trace) -> bool {
        true
    }
}

impl Eq for Trace {}

impl ParsedGame {
    /// The position after the last move. `None` for an unknown variant or a bad FEN.
    pub fn last_position(&self) -> Option<FullPosition> {
        if let Some(end) = &self.trace.end
            && self.start.is_usual()
            && self.trace.sans.len() == self.words.len()
        {
            return Some(FullPosition::at_end(end, &self.trace.sans));
        }
        let mut position = FullPosition::new(&self.start)?;
        self.words.iter().for_each(|&word| position.play(word));
        Some(position)
    }
}
