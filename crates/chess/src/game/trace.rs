//! By-products of playing through a game, kept so that the next stage need not play it again.
//! Any of them may be missing, and whoever needs it then works it out from the words.

use crate::rules::{RankKey, San};

#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub rank_keys: Vec<RankKey>,
    /// How many pieces White and Black have after the last of `rank_keys`.
    pub last_pieces: Option<[u32; 2]>,
    pub sans: Vec<San>,
    /// The plies before the first of `sans`, as if the game had begun with White's move 1.
    pub plies_before: Option<u64>,
}

impl Trace {
    pub fn clear(&mut self) {
        self.rank_keys.clear();
        self.last_pieces = None;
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
