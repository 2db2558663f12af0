//! Caches the player names of recently read blocks, which the later blocks of their groups refer to.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use p16_codec::{DecodeError, DecodeResult, Strings};

/// Empty until the block's names are loaded. It is locked while they load.
type CachedNames = Mutex<Option<DecodeResult<Arc<Strings>>>>;

/// Enough for a few groups, beside the blocks that are read ahead or that threads are at work on.
const MOST_BLOCKS: usize = 256;

/// Slots by block number, the newest first.
#[derive(Default)]
pub struct NameCache(Mutex<VecDeque<(usize, Arc<CachedNames>)>>);

impl NameCache {
    /// The names that a block adds. Threads that want the same block load it once between them.
    /// Damage is remembered, but a failed read is not, since the next one may succeed.
    pub fn get(
        &self,
        block: usize,
        load: impl FnOnce() -> DecodeResult<Strings>,
    ) -> DecodeResult<Arc<Strings>> {
        let (slot, _) = self.slot(block);
        let mut cached = slot.lock().unwrap_or_else(PoisonError::into_inner);
        let names = cached.take().unwrap_or_else(|| load().map(Arc::new));
        if !matches!(names, Err(DecodeError::Io(..))) {
            *cached = Some(names.clone());
        }
        names
    }

    /// Notes that a block's names will be wanted. Returns whether that is news.
    pub fn announce(&self, block: usize) -> bool {
        self.slot(block).1
    }

    /// A block's slot, and whether it is new.
    fn slot(&self, block: usize) -> (Arc<CachedNames>, bool) {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, slot)) = slots.iter().find(|(other, _)| *other == block) {
            return (Arc::clone(slot), false);
        }
        slots.truncate(MOST_BLOCKS - 1);
        slots.push_front((block, Arc::default()));
        (Arc::clone(&slots[0].1), true)
    }
}
