//! Rules out the blocks that cannot hold a wanted player, by the dictionary of names alone.

use std::sync::{Arc, OnceLock};

use crate::archive::{ArchiveReader, ColumnSet};
use crate::batch::Batch;
use crate::filter::{Condition, Cost, NameSet, Verdict};
use p16_chess::error::Result;

/// The block, or an earlier one of its group, adds one of the names to the group's dictionary.
#[derive(Debug)]
pub struct NameInGroup {
    names: Arc<NameSet>,
    /// For each block of the archive, whether it adds one of the names, once that is known.
    is_added: Vec<OnceLock<bool>>,
}

impl NameInGroup {
    pub fn new(names: &Arc<NameSet>, archive: &ArchiveReader) -> NameInGroup {
        let is_added = vec![OnceLock::new(); archive.entries().len()];
        NameInGroup { names: Arc::clone(names), is_added }
    }
}

impl Condition for NameInGroup {
    fn needs(&self) -> (Cost, ColumnSet) {
        (Cost::NoTags, ColumnSet::tags(&["White"]))
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        // Names that cannot be read rule nothing out. Decoding the players reports the error.
        let may_add = |block: usize| {
            *self.is_added[block].get_or_init(|| match batch.archive.new_names(block) {
                Ok(names) => names.iter().any(|name| self.names.contains(name)),
                Err(_) => true,
            })
        };
        let may_pass = !batch.archive.summaries_cover_tags()
            || batch.info().summary.has_stray_names
            || batch.archive.group_up_to(batch.block).rev().any(may_add);
        Ok(vec![Some(may_pass); batch.games.len()])
    }
}
