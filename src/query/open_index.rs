//! An index that the batches of a query share, and the warning when an index fails.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::archive::Archive;
use crate::index::{GameRow, Index, IndexError};
use crate::warnings::Warnings;

/// An index that a query is using.
pub(super) struct OpenIndex {
    index: Index,
    warnings: Warnings,
    has_failed: AtomicBool,
}

impl OpenIndex {
    pub fn new(index: Index, warnings: Warnings) -> OpenIndex {
        OpenIndex { index, warnings, has_failed: AtomicBool::new(false) }
    }

    /// Starts to fetch the rows of a block, and returns whether the index has any.
    pub fn prefetch_rows(self: &Arc<OpenIndex>, archive: &Archive, block: usize) -> bool {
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
            warn_of_index_error(&self.warnings, self.index.path(), error);
        }
        rows.ok().flatten()
    }
}

pub(super) fn warn_of_index_error(warnings: &Warnings, path: &Path, error: &IndexError) {
    let advice = if matches!(error, IndexError::Stale | IndexError::Damaged(_)) {
        " (`p16 index` makes a new one)"
    } else {
        ""
    };
    let warning = format!("{}; reading the archive instead{advice}", error.at_file(path));
    // A stale index is expected after an upgrade or a change, and only costs time.
    if matches!(error, IndexError::Stale) {
        warnings.send(warning)
    } else {
        warnings.alarm(warning)
    }
}
