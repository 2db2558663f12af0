//! Makes a sound archive of all that survives in a damaged one. Each block's text is proved and
//! packed again, so that nothing in the new archive leans on a block that was lost.

use std::ops::RangeInclusive;
use std::path::Path;

use super::Job;
use super::take_apart::take_apart;
use crate::archive::Assembler;
use crate::archive::{Archive, BlockTable, Info, Survey};
use crate::codec::Fault;
use crate::error::Result;
use crate::input::Buffers;
use crate::pgn::Encoding;
use crate::storage::Content;

/// What [`Job::salvage`] kept and lost. Games have the numbers of the damaged archive.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Salvaged {
    /// The totals of the new archive. It is marked as partial if any text may be missing.
    pub info: Info,
    /// The games that are known to be lost.
    pub lost: Vec<RangeInclusive<u64>>,
    /// If the file's end is gone: any games from this one on are lost too.
    pub lost_from: Option<u64>,
}

impl Job<'_> {
    /// Writes a new archive of every block that can still be proved right.
    pub fn salvage(
        &mut self,
        archive: impl AsRef<Path>,
        output: impl AsRef<Path>,
    ) -> Result<Salvaged> {
        let (survey, buffers) = (Survey::open(archive.as_ref())?, Buffers::default());
        let mut output = self.runner.output(output.as_ref(), Content::Binary, &[archive])?;
        let mut assembler = Assembler::new(&mut output, BlockTable::default())?;
        let repack = move |archive: &Archive, block: usize| {
            let (info, mut text) = (archive.entries()[block].info, buffers.take());
            archive.block_text(block, &mut text)?;
            if info.encoding != Encoding::Bytes {
                info.encoding.to_utf8(&std::mem::take(&mut *text), true, &mut text);
            }
            take_apart(&text, info.method, info.encoding)
                .or(Err(Fault::Corrupt("the text cannot be packed")))
        };
        let mut kept = 0;
        let losses = self.examine(&survey, repack, |taken| {
            kept += 1;
            assembler.add(taken.blocks).map(drop)
        })?;
        let old = survey.archive.table();
        let is_whole =
            kept == old.entries.len() && losses.games.is_empty() && losses.from.is_none();
        let info = assembler.finish(old.is_partial || !is_whole)?;
        output.commit()?;
        Ok(Salvaged { info, lost: losses.games, lost_from: losses.from })
    }
}
