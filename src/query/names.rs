//! Players' names in any letter case, and skipping the blocks that cannot hold one of them.

use std::collections::HashSet;
use std::sync::Arc;

use super::Batch;
use super::batch::{Batches, map_batches};
use crate::archive::Archive;
use crate::archive::facts::normal_name;
use crate::error::Result;
use crate::threads::Pool;

#[derive(Debug)]
pub(super) struct NameSet {
    /// In the form of `normal_name`.
    keys: HashSet<String, foldhash::fast::RandomState>,
    /// A quick first test, which most names fail: `prefixes[first]` has the `second_byte_bit` of
    /// each name that starts with the byte `first`, in either case.
    prefixes: Box<[u64; 256]>,
}

/// One of 64 bits, chosen by the low six bits of a byte.
#[inline]
fn second_byte_bit(byte: u8) -> u64 {
    1 << (byte % 64)
}

impl NameSet {
    /// One name to a line.
    pub fn new(list: &str) -> NameSet {
        let names = list.lines().map(str::trim).filter(|name| !name.is_empty());
        let keys: HashSet<_, _> = names.map(str::to_lowercase).collect();
        let mut prefixes = Box::new([0; 256]);
        for name in &keys {
            let cases = |byte: &u8| [*byte, byte.to_ascii_uppercase()];
            let seconds = name.as_bytes().get(1).map_or([0; 2], cases);
            for first in cases(&name.as_bytes()[0]) {
                for second in seconds {
                    prefixes[usize::from(first)] |= second_byte_bit(second);
                }
            }
        }
        NameSet { keys, prefixes }
    }

    /// The names, in the form of `normal_name`.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.keys.iter().map(String::as_str)
    }

    #[inline]
    pub fn contains(&self, name: &[u8]) -> bool {
        let is_plain = |byte: u8| byte.is_ascii_graphic() && byte != b'\\';
        if let &[first, second, ..] = name
            && is_plain(first) & is_plain(second)
            && self.prefixes[usize::from(first)] & second_byte_bit(second) == 0
        {
            return false;
        }
        self.keys.contains(&normal_name(name))
    }

    /// Whether a block may add one of the names to its group's dictionary. The block of an empty
    /// batch is not read, so it may.
    fn may_be_added_by(&self, batch: &Batch) -> Result<bool> {
        let lists_all_names =
            batch.archive.summaries_cover_tags() && !batch.info().summary.has_stray_names;
        if batch.games.is_empty() || !lists_all_names {
            return Ok(true);
        }
        let names = batch.archive.new_names(batch.block).map_err(|fault| batch.explain(fault))?;
        Ok(names.iter().any(|name| self.contains(name)))
    }
}

/// Empties each batch whose group, up to and including its block, has none of the names.
pub(super) fn skip_blocks_without(batches: Batches, names: Arc<NameSet>, pool: &Pool) -> Batches {
    let checked = map_batches(pool, batches, move |batch| {
        let batch = batch?;
        names.may_be_added_by(&batch).map(|may_add| (batch, may_add))
    });
    // The previous block, if it was skipped.
    let mut last_skipped: Option<(Archive, usize)> = None;
    Box::new(checked.map(move |checked| {
        let previous = last_skipped.take();
        let (mut batch, may_add): (Batch, bool) = checked?;
        let follows_skipped = previous
            .is_some_and(|(archive, block)| batch.is_from(&archive) && block + 1 == batch.block);
        if !may_add && (follows_skipped || batch.info().place == 0) {
            batch.games.clear();
            last_skipped = Some((batch.archive.clone(), batch.block));
        }
        Ok(batch)
    }))
}
