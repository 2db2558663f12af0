//! Keeps the names of recently read blocks, which the later blocks of their groups refer to.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::codec::{Fault, Strings};

type Slot = OnceLock<Result<Arc<Strings>, Fault>>;

/// Enough for a few groups, beside those that threads are at work on.
const MOST_BLOCKS: usize = 256;

#[derive(Default)]
pub struct NameCache(Mutex<VecDeque<(usize, Arc<Slot>)>>);

impl NameCache {
    /// The names that a block adds. Threads that want the same block load it once between them.
    pub fn get(
        &self,
        block: usize,
        load: impl FnOnce() -> Result<Strings, Fault>,
    ) -> Result<Arc<Strings>, Fault> {
        self.slot(block).get_or_init(|| load().map(Arc::new)).clone()
    }

    fn slot(&self, block: usize) -> Arc<Slot> {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, slot)) = slots.iter().find(|(other, _)| *other == block) {
            return Arc::clone(slot);
        }
        slots.truncate(MOST_BLOCKS - 1);
        slots.push_front((block, Arc::default()));
        Arc::clone(&slots[0].1)
    }
}
