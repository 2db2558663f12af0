//! Writes an archive from the blocks of others, and encodes as few of them again as it can.
//! `repack`, `remove` and the last step of an append all work this way.

use std::ops::Range;
use std::sync::Arc;

use super::Job;
use super::block_builder::BlockBuilder;
use super::edit::{DecodedBlock, Edit};
use super::problems::{Findings, GameError};
use crate::archive::Assembler;
use crate::index_builder::KnownLines;
use crate::input::CHUNK_BYTES;
use crate::storage::Output;
use p16_chess::error::{Error, ErrorKind, Result};
use p16_codec::{DecodeError, Extent, Method, Need, Strings};
use p16_read::Weight;
use p16_read::archive::{
    ArchiveReader, BlockInfo, BlockTable, FinishedBlock, Info, UngroupedBlock, read_ahead,
};

/// A stored block, and what is to become of it.
pub struct OldBlock {
    pub archive: ArchiveReader,
    pub number: usize,
    pub edit: Edit,
    /// How it is encoded, if it is encoded again.
    pub method: Method,
    /// Whether it may share a block with those before it, if they are all small.
    pub may_join: bool,
}

impl OldBlock {
    /// All blocks of an archive, with nothing to change.
    pub fn all_of(archive: &ArchiveReader) -> Vec<OldBlock> {
        let blocks = archive.entries().iter().enumerate().map(|(number, entry)| OldBlock {
            archive: archive.clone(),
            number,
            edit: Edit::default(),
            method: entry.info.method,
            may_join: false,
        });
        blocks.collect()
    }

    fn info(&self) -> &BlockInfo {
        &self.archive.entries()[self.number].info
    }

    fn explain(&self, error: DecodeError) -> Error {
        self.archive.explain(self.number, error)
    }
}

/// Old blocks that become one new block.
struct Step {
    blocks: Vec<OldBlock>,
    games: usize,
    source_bytes: usize,
    /// Whether the dictionary of names that it refers to changes.
    is_regrouped: bool,
}

impl Step {
    fn has_room_for(&self, next: &OldBlock) -> bool {
        let (first, info) = (&self.blocks[0], next.info());
        let is_blank = |info: &BlockInfo| info.extent.games == 0 && info.extent.source_bytes > 0;
        next.may_join
            && (first.method, first.info().encoding) == (next.method, info.encoding)
            && !is_blank(first.info())
            && !is_blank(info)
            && self.games + info.extent.games <= Extent::MAX_GAMES
            && self.source_bytes + info.extent.source_bytes <= CHUNK_BYTES * info.bytes_per_letter()
    }

    fn is_encoded(&self) -> bool {
        self.blocks.len() > 1 || !self.blocks[0].edit.is_empty()
    }
}

/// A group is copied as it is, unless one of its blocks changes or may join another.
fn plan(blocks: Vec<OldBlock>) -> Vec<Step> {
    let mut is_regrouped = Vec::new();
    for group in blocks.chunk_by(|_, next| next.info().place > 0 || next.may_join) {
        let changes = group.iter().any(|block| block.may_join || !block.edit.is_empty());
        is_regrouped.extend(std::iter::repeat_n(changes, group.len()));
    }
    let mut steps: Vec<Step> = Vec::new();
    for (block, is_regrouped) in blocks.into_iter().zip(is_regrouped) {
        if !steps.last().is_some_and(|step| step.has_room_for(&block)) {
            steps.push(Step { blocks: Vec::new(), games: 0, source_bytes: 0, is_regrouped });
        }
        let step = steps.last_mut().expect("there is a step with room");
        step.games += block.info().extent.games;
        step.source_bytes += block.info().extent.source_bytes;
        step.blocks.push(block);
    }
    steps
}

enum NewBlocks {
    Copied(FinishedBlock),
    Regrouped(UngroupedBlock),
    /// With what was found in each old block.
    Encoded(Vec<UngroupedBlock>, Vec<Result<Findings, GameError>>),
}

fn run(step: Step, known_lines: Option<Arc<KnownLines>>) -> Result<NewBlocks> {
    let first = &step.blocks[0];
    if !step.is_encoded() {
        let block = match step.is_regrouped {
            true => first.archive.ungrouped(first.number).map(NewBlocks::Regrouped),
            false => first.archive.sealed(first.number).map(NewBlocks::Copied),
        };
        return block.map_err(|error| first.explain(error));
    }
    let mut builder = BlockBuilder::new(first.method).with_known_lines(known_lines);
    let mut findings = Vec::new();
    for mut old in step.blocks {
        let edit = std::mem::take(&mut old.edit);
        let OldBlock { archive, number, .. } = &old;
        let decoded = archive
            .sealed(*number)
            .and_then(|_| DecodedBlock::new(archive, *number, archive.segments(*number)?, edit));
        findings.push(decoded.map_err(|error| old.explain(error))?.encode(&mut builder));
        if findings.last().is_some_and(Result::is_err) {
            return Ok(NewBlocks::Encoded(Vec::new(), findings));
        }
    }
    Ok(NewBlocks::Encoded(builder.finish(), findings))
}

/// How a new block is checked when it is read back, beyond its checksums.
#[derive(Clone, Copy, PartialEq)]
enum Check {
    Copied,
    /// With the checksum of its players' names.
    Regrouped(u32),
    Encoded,
}

fn names_checksum(names: &Strings) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    for name in names.iter() {
        hasher.update(name);
        hasher.update(b"\n");
    }
    hasher.finalize()
}

/// A finished archive that does not have its name yet.
pub struct Rewritten {
    pub info: Info,
    /// The problem games among those that were parsed. Their lines are counted in the blocks
    /// that were encoded again.
    pub problems: Vec<GameError>,
    /// The old number of the first game of the first block that now has more or fewer games.
    pub first_change: Option<u64>,
    checks: Vec<Check>,
}

impl Job<'_> {
    /// `name` is the archive's name in messages about its games.
    pub(super) fn rewrite(
        &mut self,
        name: &str,
        blocks: Vec<OldBlock>,
        output: &mut Output,
        is_partial: bool,
    ) -> Result<Rewritten> {
        let pool = self.runner.pool()?;
        let mut assembler = Assembler::new(output, BlockTable::default())?;
        assembler.keep_up_with(&pool)?;
        let infos: Vec<BlockInfo> = blocks.iter().map(|block| *block.info()).collect();
        let total = infos.iter().map(|info| info.extent.source_bytes as u64).sum();
        let steps = read_ahead(plan(blocks).into_iter(), |step: &mut Step| {
            let remote = step.blocks.iter().filter(|block| block.archive.is_remote());
            let prefetch = |OldBlock { archive, number, .. }: &OldBlock| {
                archive.prefetch(*number, &Need::ALL.into());
                archive.block_bytes(*number)
            };
            remote.map(prefetch).reduce(|sum, bytes| sum + bytes)
        });
        let weighted = steps.map(|step| {
            let joined = Weight::of_text(step.source_bytes.min(CHUNK_BYTES));
            (step.blocks[0].info().weight().max(joined), step)
        });
        let known_lines = self.known_lines.clone();
        let results = pool.map_weighted(weighted, move |step| {
            (step.blocks.len(), run(step, known_lines.clone()))
        });
        let mut found = Findings::default();
        let (mut first_change, mut checks) = (None, Vec::new());
        let (mut done, mut old): (u64, Range<usize>) = (0, 0..0);
        for (old_blocks, new_blocks) in results {
            old = old.end..old.end + old_blocks;
            match new_blocks? {
                NewBlocks::Copied(block) => {
                    checks.push(Check::Copied);
                    assembler.copy(block)?;
                }
                NewBlocks::Regrouped(block) => {
                    checks.push(Check::Regrouped(names_checksum(&block.encoded.players.names)));
                    assembler.add(vec![block])?;
                }
                NewBlocks::Encoded(blocks, findings) => {
                    for (more, info) in findings.into_iter().zip(&infos[old.clone()]) {
                        let more = more.map_err(|error| found.place(error).error(name, 0, 0))?;
                        if more.games != info.extent.games as u64 {
                            first_change.get_or_insert(info.first_game + 1);
                        }
                        found.extend(more);
                    }
                    checks.extend(blocks.iter().map(|_| Check::Encoded));
                    assembler.add(blocks)?;
                }
            }
            found.games = assembler.games();
            for info in &infos[old.clone()] {
                done += info.extent.source_bytes as u64;
                self.runner.report(done, Some(total))?;
            }
        }
        let info = assembler.finish(is_partial)?;
        Ok(Rewritten { info, problems: found.problems, first_change, checks })
    }

    /// Reads the new archive back from the disk, and checks every stored byte. A block that was
    /// encoded again must also decode to the text that it was made from.
    pub(super) fn read_back_rewritten(
        &mut self,
        output: &mut Output,
        rewritten: &Rewritten,
    ) -> Result<ArchiveReader> {
        let archive = output.read_back()?;
        let checks = rewritten.checks.clone();
        let check = move |archive: &ArchiveReader, block: usize| {
            archive.sealed(block)?;
            match checks[block] {
                Check::Copied => Ok(true),
                Check::Regrouped(names) => {
                    Ok(names_checksum(&archive.block(block)?.player_names()?) == names)
                }
                Check::Encoded => archive.block_text(block, &mut Vec::new()).map(|()| true),
            }
        };
        let results = archive.map_blocks(&self.runner.pool()?, 0..archive.entries().len(), check);
        for (block, result) in results.enumerate() {
            if !result.map_err(|error| archive.explain(block, error))? {
                let cause = "the new archive does not hold the same players";
                return Err(Error::at(ErrorKind::Mismatch, archive.name(), cause));
            }
            self.runner
                .report(archive.entries()[block].bytes.end, Some(archive.storage().len()))?;
        }
        Ok(archive)
    }
}
