//! The filter on the ids that Lichess gives to games.

use super::condition::{Condition, Cost, Filter, Verdict, list};
use crate::archive::ColumnSet;
use crate::archive::facts::{self, LichessId};
use crate::batch::Batch;
use p16_chess::error::Result;
use p16_chess::game::facts::{bare_id, lichess_id};

/// The tag Site, LichessId or GameId has one of these ids, which are in rising order.
#[derive(Debug)]
pub struct Ids(pub Vec<LichessId>);

impl Ids {
    pub fn new(mut ids: Vec<LichessId>) -> Ids {
        ids.sort_unstable();
        Ids(ids)
    }
}

pub(super) fn read(text: &str) -> Result<Filter, String> {
    let read = |text: &str| {
        LichessId::from_letters(lichess_id(text.as_bytes()).or_else(|| bare_id(text.as_bytes()))?)
    };
    Ok(Filter::of(Ids::new(list(text, "the id or the address of a Lichess game", read)?)))
}

impl Condition for Ids {
    fn needs(&self) -> (Cost, ColumnSet) {
        (Cost::ShortTags, ColumnSet::tags(&["Site", "LichessId", "GameId"]))
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        let ids = batch.read(facts::lichess_ids)?.into_iter();
        Ok(ids
            .map(|ids| Some(ids.iter().flatten().any(|id| self.0.binary_search(id).is_ok())))
            .collect())
    }
}
