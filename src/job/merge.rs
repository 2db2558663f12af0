//! Joins archives by copying their blocks. Only the heads and the block table are written anew.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Job;
use crate::archive::{Archive, Assembler, Selection, paths_at_all};
use crate::path::FileId;
use crate::storage::Content;
use p16_chess::error::Result;
use p16_read::archive::{ArchiveReader, BlockTable, FinishedBlock, Info};

impl Job<'_> {
    /// Joins archives of any levels, or folders of them, in order, without encoding again.
    /// An archive that is named twice is taken once.
    pub fn merge(
        &mut self,
        archives: &[impl AsRef<Path>],
        output: impl AsRef<Path>,
    ) -> Result<Info> {
        let (given, path) = (archives, output.as_ref());
        let archives = paths_at_all(given)?;
        let mut output = self.output(path, Content::Binary, &archives)?;
        let mut assembler = Assembler::new(&mut output, BlockTable::default())?;
        let mut is_partial = false;
        for path in &archives {
            let archive = Archive::open(path)?;
            is_partial |= archive.table().is_partial;
            self.each_sealed(&archive, |block| assembler.copy(block))?;
        }
        let info = assembler.finish(is_partial)?;
        output.commit()?;
        self.refresh_catalog(path)?;
        self.warn_of_doubled_folder(given, &archives, path);
        Ok(info)
    }

    /// A query on a folder reads all its archives, so it would count the merged games twice.
    fn warn_of_doubled_folder(
        &self,
        given: &[impl AsRef<Path>],
        merged: &[PathBuf],
        output: &Path,
    ) {
        let folder = Path::new(".").join(output.parent().unwrap_or(output));
        let Ok(neighbours) = Selection::archives_at(&folder) else { return };
        let neighbours: HashSet<FileId> = neighbours.iter().map(|it| FileId::of(it)).collect();
        let is_there = |path: &Path| neighbours.contains(&FileId::of(path));
        let resolved = folder.canonicalize().ok();
        let was_given = given.iter().any(|path| path.as_ref().canonicalize().ok() == resolved);
        if !is_there(output) || !merged.iter().all(|path| is_there(path)) {
            return;
        }
        let warning = format!(
            "{}: its folder now holds every merged game twice, so a query on the folder counts \
             each twice; move or delete the archives that were merged",
            output.display()
        );
        if was_given {
            self.runner.warnings.alarm(warning);
        } else if merged.len() > 1 {
            self.runner.warnings.send(warning);
        }
    }

    /// Passes on each block as it is stored, after checking its checksums.
    pub(super) fn each_sealed(
        &mut self,
        archive: &ArchiveReader,
        mut each: impl FnMut(FinishedBlock) -> Result<()>,
    ) -> Result<()> {
        let read = |archive: &ArchiveReader, block| {
            archive.sealed(block).map_err(|error| archive.explain(block, error))
        };
        let blocks = archive.map_blocks(&self.runner.pool()?, 0..archive.entries().len(), read);
        for (block, entry) in blocks.zip(archive.entries()) {
            each(block?)?;
            self.runner.report(entry.bytes.end, Some(archive.storage().len()))?;
        }
        Ok(())
    }
}
