//! An index that the batches of a query share, and the warning when an index fails.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::{GameRow, Index, IndexError};
use crate::archive::ArchiveReader;
use crate::warnings::Warnings;

/// An index that a query is using.
pub struct SharedIndex {
    index: Index,
    warnings: Warnings,
    has_failed: AtomicBool,
}

impl SharedIndex {
    pub fn new(index: Index, warnings: Warnings) -> SharedIndex {
        SharedIndex { index, warnings, has_failed: AtomicBool::new(false) }
    }

    /// Starts to fetch the rows of a block, and returns whether the index has any.
    pub fn prefetch_rows(self: &Arc<SharedIndex>, archive: &ArchiveReader, block: usize) -> bool {
        if self.index.has_rows() {
            let open = Arc::downgrade(self);
            let task = move || _ = open.upgrade().map(|open| open.index.prefetch_rows(block));
            archive.storage().in_background(Box::new(task));
        }
        self.index.has_rows()
    }

    /// The rows of a block, if the index has them and is sound so far.
    pub fn rows(&self, block: usize) -> Option<Vec<GameRow>> {
        let rows = self.index.rows(block);
        if let Err(error) = &rows
            && !self.has_failed.swap(true, Relaxed)
        {
            error.warn_of_scan(self.index.name(), &self.warnings);
        }
        rows.ok().flatten()
    }
}

impl IndexError {
    /// Tells the user that a query goes on without the index of this name.
    pub fn warn_of_scan(&self, name: &str, warnings: &Warnings) {
        let can_be_mended = matches!(self, IndexError::Stale | IndexError::Damaged(_));
        let advice = if can_be_mended { " (`p16 index` makes a new one)" } else { "" };
        let warning = format!("{}; reading the archive instead{advice}", self.at_file(name));
        // A stale index is expected after an upgrade or a change, and only costs time.
        if let IndexError::Stale = self { warnings.send(warning) } else { warnings.alarm(warning) }
    }
}
