//! Players' names in any letter case, and skipping the blocks that cannot hold one of them.

use std::collections::HashSet;
use std::sync::Arc;

use super::Batch;
use super::source::Batches;
use crate::archive::Archive;
use crate::archive::facts::player_key;
use crate::error::Result;
use crate::threads::Pool;

#[derive(Debug)]
pub(super) struct Names {
    lower_case: HashSet<String, foldhash::fast::RandomState>,
    /// By first byte, a bit for each second byte (its low six bits) that a match may have.
    /// Most names fail this test, and need no more.
    openings: Box<[u64; 256]>,
}

impl Names {
    /// One name to a line.
    pub fn new(list: &str) -> Names {
        let names = list.lines().map(str::trim).filter(|name| !name.is_empty());
        let lower_case: HashSet<_, _> = names.map(str::to_lowercase).collect();
        let mut openings = Box::new([0; 256]);
        for name in &lower_case {
            let cases = |byte: &u8| [*byte, byte.to_ascii_uppercase()].map(usize::from);
            let seconds = name.as_bytes().get(1).map_or([0; 2], cases);
            for first in cases(&name.as_bytes()[0]) {
                seconds.iter().for_each(|second| openings[first] |= 1 << (second & 63));
            }
        }
        Names { lower_case, openings }
    }

    #[inline]
    pub fn contains(&self, name: &[u8]) -> bool {
        let is_plain = |byte: u8| byte.is_ascii_graphic() && byte != b'\\';
        if let &[first, second, ..] = name
            && is_plain(first) & is_plain(second)
            && self.openings[usize::from(first)] >> (second & 63) & 1 == 0
        {
            return false;
        }
        self.lower_case.contains(&player_key(name))
    }

    /// Whether a batch's block adds one of the names to its group. It may have, if it is not read.
    fn may_come_with(&self, batch: &Batch) -> Result<bool> {
        let lists_all_names =
            batch.archive.summaries_cover_tags() && !batch.info().summary.has_stray_names;
        if batch.places.is_empty() || !lists_all_names {
            return Ok(true);
        }
        let names = batch.archive.new_names(batch.number).map_err(|fault| batch.explain(fault))?;
        Ok(names.iter().any(|name| self.contains(name)))
    }
}

/// Empties the batches whose group has met none of the names so far.
pub(super) fn skip_strangers(batches: Batches, names: Arc<Names>, pool: &Pool) -> Batches {
    let checked = pool.map(batches, move |batch| {
        let batch = batch?;
        names.may_come_with(&batch).map(|comes| (batch, comes))
    });
    // The last block, if its group has met none of the names.
    let mut clear: Option<(Archive, usize)> = None;
    Box::new(checked.map(move |checked| {
        let before = clear.take();
        let (mut batch, comes): (Batch, bool) = checked?;
        let follows = before
            .is_some_and(|(archive, number)| batch.is_of(&archive) && number + 1 == batch.number);
        if !comes && (follows || batch.info().place == 0) {
            batch.places.clear();
            clear = Some((batch.archive.clone(), batch.number));
        }
        Ok(batch)
    }))
}
