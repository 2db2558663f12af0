//! Makes a new archive of all that survives in a damaged one. Each block's text is checked and
//! its games are encoded again, so that nothing in the new archive refers to a block that was lost.

use std::ops::RangeInclusive;
use std::path::Path;

use super::Job;
use super::block_builder::BlockBuilder;
use super::edit::{DecodedBlock, Edit};
use crate::archive::{Assembler, check_empty_input, recover};
use crate::storage::Content;
use p16_chess::error::{Error, Result};
use p16_codec::DecodeError;
use p16_read::archive::{ArchiveReader, BlockTable, Info, OnFailedRead, Recovered};

/// What [`Job::salvage`] kept and lost. Games have the numbers of the damaged archive.
/// If the file holds several archives joined end to end, their games are numbered through.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Salvaged {
    /// The totals of the new archive. It is marked as partial if any text may be missing.
    pub info: Info,
    /// The games that are known to be lost.
    pub lost: Vec<RangeInclusive<u64>>,
    /// If the file's end is gone: any games from this one on are lost too.
    pub lost_from: Option<u64>,
    /// If the end of an archive is gone and another is joined to it: the games after which an
    /// unknown number are lost. 0 stands for the start of the file.
    pub lost_after: Vec<u64>,
    /// The first read that failed, if any did. The games that it hid count as lost, though they
    /// may be intact, and the new archive is marked as partial.
    pub failed_read: Option<Error>,
}

impl Job<'_> {
    /// Writes a new archive of every block that can still be proved right.
    /// It goes on past parts that cannot be read, and fails only if that leaves nothing.
    pub fn salvage(
        &mut self,
        archive: impl AsRef<Path>,
        output: impl AsRef<Path>,
    ) -> Result<Salvaged> {
        let path = archive.as_ref();
        self.salvage_from(&recover(path, OnFailedRead::Skip)?, &[path], output.as_ref())
    }

    fn salvage_from(
        &mut self,
        recovered: &Recovered,
        inputs: &[&Path],
        path: &Path,
    ) -> Result<Salvaged> {
        let mut output = self.output(path, Content::Binary, inputs)?;
        let mut assembler = Assembler::new(&mut output, BlockTable::default())?;
        let repack = |archive: &ArchiveReader, block: usize| {
            // The games do not depend on their records.
            let segments = match archive.segments(block) {
                Err(DecodeError::Corrupt(_)) => Vec::from_iter(archive.whole_block(block)?),
                segments => segments?,
            };
            let mut builder = BlockBuilder::new(archive.entries()[block].info.method);
            let decoded = DecodedBlock::new(archive, block, segments, Edit::default())?;
            decoded
                .encode(&mut builder)
                .or(Err(DecodeError::Corrupt("the text cannot be packed")))?;
            Ok(builder.finish())
        };
        let mut kept = 0;
        let losses = self.examine(recovered, repack, |blocks| {
            kept += 1;
            assembler.add(blocks).map(drop)
        })?;
        if let Some(error) = losses.failed_read.as_ref().filter(|_| kept == 0) {
            return Err(error.clone());
        }
        let old = recovered.archive.table();
        let is_complete =
            kept == old.entries.len() && losses.is_empty() && losses.failed_read.is_none();
        let info = assembler.finish(old.is_partial || !is_complete)?;
        if let Some(input) = inputs.first().filter(|_| info.games == 0 && output.is_file()) {
            check_empty_input(input, path)?;
        }
        output.commit()?;
        self.refresh_catalog(path)?;
        Ok(Salvaged {
            info,
            lost: losses.games,
            lost_from: losses.from,
            lost_after: losses.after,
            failed_read: losses.failed_read,
        })
    }
}

#[cfg(test)]
mod tests;
