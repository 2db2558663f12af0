//! Joins archives by copying their blocks. Only the heads and the block table are written anew.

use std::path::Path;

use super::Job;
use crate::archive::{Archive, Assembler, BlockTable, FinishedBlock, Info};
use crate::error::Result;
use crate::query::Selection;
use crate::storage::Content;

impl Job<'_> {
    /// Joins archives of any levels, or folders of them, in order, without encoding again.
    pub fn merge(
        &mut self,
        archives: &[impl AsRef<Path>],
        output: impl AsRef<Path>,
    ) -> Result<Info> {
        let archives =
            archives.iter().map(Selection::archives_at).collect::<Result<Vec<_>>>()?.concat();
        let mut output = self.runner.output(output.as_ref(), Content::Binary, &archives)?;
        let mut assembler = Assembler::new(&mut output, BlockTable::default())?;
        let mut is_partial = false;
        for path in archives {
            let archive = Archive::open(path)?;
            is_partial |= archive.table().is_partial;
            self.each_sealed(&archive, |block| assembler.copy(block))?;
        }
        let info = assembler.finish(is_partial)?;
        output.commit().map(|()| info)
    }

    /// Passes on each block as it is stored, after checking its checksums.
    pub(super) fn each_sealed(
        &mut self,
        archive: &Archive,
        mut each: impl FnMut(FinishedBlock) -> Result<()>,
    ) -> Result<()> {
        let read = |archive: &Archive, block| {
            archive.sealed(block).map_err(|fault| archive.explain(block, fault))
        };
        let blocks = archive.map_blocks(&self.runner.pool()?, 0..archive.entries().len(), read);
        for (block, entry) in blocks.zip(archive.entries()) {
            each(block?)?;
            self.runner.report(entry.bytes.end, Some(archive.storage().len()))?;
        }
        Ok(())
    }
}
