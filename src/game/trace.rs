//! By-products of playing through a game, kept so that the next stage need not play it again.
//! Either list may be empty, and whoever needs it then works it out from the words.

use crate::rules::{RankKey, San};

#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// Only ever for standard chess from the usual position.
    pub rank_keys: Vec<RankKey>,
    pub sans: Vec<San>,
}

impl Trace {
    pub fn clear(&mut self) {
        self.rank_keys.clear();
        self.sans.clear();
    }
}

/// A trace follows from the words, so it is ignored when games are compared.
impl PartialEq for Trace {
    fn eq(&self, _: &Trace) -> bool {
        true
    }
}

impl Eq for Trace {}
