//! Puts encoded blocks, in order, into an archive in an output.

use std::io::Write;

use super::{Admitted, BlockTable, Grouper, Info, Sealed, Unplaced, Writer};
use crate::error::{At, Result};
use crate::storage::Output;
use crate::threads::{Pool, Queue};

/// About a block. A checkpoint waits for the last write, so they are short.
const WRITE_BYTES: usize = 256 << 10;

pub struct Assembler<'a> {
    name: String,
    grouper: Grouper,
    admitting: Queue<Admitted>,
    sealing: Queue<Sealed>,
    /// The games that were added, whether they are written yet or not.
    games: u64,
    writer: Writer<&'a mut Output>,
}

impl<'a> Assembler<'a> {
    /// `index` lists the whole groups that the output holds already.
    pub fn new(output: &'a mut Output, index: BlockTable) -> Result<Assembler<'a>> {
        let (name, games) = (output.name().to_owned(), index.games());
        let writer = if index.entries.is_empty() {
            Writer::new(output).at(&name)?
        } else {
            Writer::resume(output, index)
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

    /// Admits, seals and writes blocks on a few threads of its own. On the workers' they would wait
    /// their turn behind all the text that was read ahead.
    pub fn keep_up_with(&mut self, workers: &Pool) -> Result<()> {
        if workers.threads() > 1 {
            self.admitting = Pool::spawn(1)?.queue_of(3);
            self.sealing = Pool::spawn(2)?.queue();
            self.writer.output().write_behind(WRITE_BYTES)?;
        }
        Ok(())
    }

    pub fn games(&self) -> u64 {
        self.games
    }

    /// Waits until all that was added is in the output, and returns its length.
    pub fn written(&mut self) -> Result<u64> {
        while let Some(admitted) = self.admitting.pop() {
            self.seal(admitted)?;
        }
        while let Some(sealed) = self.sealing.pop() {
            self.copy(sealed)?;
        }
        self.writer.output().flush().at(&self.name)?;
        Ok(self.writer.table().end())
    }

    /// Returns whether these blocks end a group.
    pub fn add(&mut self, blocks: Vec<Unplaced>) -> Result<bool> {
        for block in blocks {
            self.games += block.draft.games as u64;
            self.admitting.push(self.grouper.place(block));
            self.admitting.make_room().map_or(Ok(()), |admitted| self.seal(admitted))?;
        }
        Ok(self.grouper.end_group_if_full())
    }

    fn seal(&mut self, admitted: Admitted) -> Result<()> {
        self.sealing.push(|| admitted.seal());
        self.sealing.make_room().map_or(Ok(()), |sealed| self.copy(sealed))
    }

    /// Writes a block of another archive. All of its group must be copied with it.
    pub fn copy(&mut self, block: Sealed) -> Result<()> {
        self.writer.write(block).at(&self.name)
    }

    pub fn finish(mut self, is_partial: bool) -> Result<Info> {
        self.written()?;
        self.writer.finish(is_partial).map(|(_, info)| info).at(&self.name)
    }
}
