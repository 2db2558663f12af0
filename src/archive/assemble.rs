//! Puts encoded blocks, in order, into an archive in an output, and opens that archive again
//! before it has its name.

use std::io::Write;

use crate::storage::Output;
use p16_chess::error::{At, Result};
use p16_read::archive::{
    ArchiveReader, BlockTable, FinishedBlock, GroupedBlock, Grouper, Info, UngroupedBlock, Writer,
};
use p16_read::{Pool, Queue};

/// About the length of a block. A checkpoint waits for the last write, so writes are short.
const WRITE_BYTES: usize = 256 << 10;

/// Takes each block through three steps: its players are admitted to the group's dictionary, it
/// is sealed with its checksums, and it is written.
pub struct Assembler<'a> {
    name: String,
    grouper: Grouper,
    admitting: Queue<GroupedBlock>,
    sealing: Queue<FinishedBlock>,
    /// The games that were added, whether they are written yet or not.
    games: u64,
    writer: Writer<&'a mut Output>,
}

impl<'a> Assembler<'a> {
    /// `table` lists the whole groups that the output holds already.
    pub fn new(output: &'a mut Output, table: BlockTable) -> Result<Assembler<'a>> {
        let name = output.name().to_owned();
        let games = table.games();
        let writer = if table.entries.is_empty() {
            Writer::new(output).at(&name)?
        } else {
            Writer::resume(output, table)
        };
        Ok(Assembler {
            name,
            grouper: Grouper::default(),
            admitting: Pool::CALLER.queue(),
            sealing: Pool::CALLER.queue(),
            games,
            writer,
        })
    }

    /// Moves the three steps to a few threads of their own. On the workers' threads they would
    /// wait behind all the text that was read ahead.
    pub fn keep_up_with(&mut self, workers: &Pool) -> Result<()> {
        if workers.threads() > 1 {
            self.admitting = crate::threads::spawn(1)?.queue_of(3);
            self.sealing = crate::threads::spawn(2)?.queue();
            self.writer.output().write_in_background(WRITE_BYTES)?;
        }
        Ok(())
    }

    pub fn games(&self) -> u64 {
        self.games
    }

    /// Waits until all that was added is in the output, and returns the output's length.
    pub fn flush(&mut self) -> Result<u64> {
        self.write_added()?;
        self.writer.output().flush().at(&self.name)?;
        Ok(self.writer.table().end())
    }

    fn write_added(&mut self) -> Result<()> {
        while let Some(admitted) = self.admitting.pop() {
            self.seal(admitted)?;
        }
        while let Some(sealed) = self.sealing.pop() {
            self.write(sealed)?;
        }
        Ok(())
    }

    /// Returns whether these blocks end a group.
    pub fn add(&mut self, blocks: Vec<UngroupedBlock>) -> Result<bool> {
        for block in blocks {
            self.games += block.encoded.games as u64;
            self.admitting.push(self.grouper.place(block));
            while let Some(admitted) = self.admitting.pop_early() {
                self.seal(admitted)?;
            }
        }
        Ok(self.grouper.end_group_if_full())
    }

    fn seal(&mut self, admitted: GroupedBlock) -> Result<()> {
        self.sealing.push(|| admitted.seal());
        while let Some(sealed) = self.sealing.pop_early() {
            self.write(sealed)?;
        }
        Ok(())
    }

    fn write(&mut self, block: FinishedBlock) -> Result<()> {
        self.writer.write(block).at(&self.name)
    }

    /// Writes a block of another archive. Its whole group must be copied.
    pub fn copy(&mut self, block: FinishedBlock) -> Result<()> {
        self.write_added()?;
        self.grouper.end_group();
        self.games += block.head.info.extent.games as u64;
        self.write(block)
    }

    pub fn finish(mut self, is_partial: bool) -> Result<Info> {
        self.flush()?;
        self.writer.finish(is_partial).map(|(_, info)| info).at(&self.name)
    }
}

impl Output {
    /// Opens the finished archive in this file, as the disk has it and not the page cache.
    pub fn read_back(&mut self) -> Result<ArchiveReader> {
        self.sync()?;
        self.drop_from_cache();
        self.just_written()
    }

    /// Opens the finished archive in this file, without waiting for the disk.
    pub fn just_written(&mut self) -> Result<ArchiveReader> {
        self.flush().at(self.name())?;
        ArchiveReader::new(self.name(), Box::new(self.contents()?))
    }

    /// Opens the blocks that `table` lists in this file, which may be unfinished.
    pub fn unfinished(&self, table: BlockTable) -> Result<ArchiveReader> {
        Ok(ArchiveReader::with_table(self.name(), Box::new(self.contents()?), table, false))
    }
}
