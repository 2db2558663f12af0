//! Puts encoded blocks, in order, into an archive in an output.

use super::Output;
use crate::archive::{Grouper, Index, Info, Sealed, Unplaced, Writer};
use crate::error::{At, Result};

pub struct Assembler<'a> {
    name: String,
    grouper: Grouper,
    writer: Writer<&'a mut Output>,
}

impl<'a> Assembler<'a> {
    /// `index` lists the whole groups that the output holds already.
    pub fn new(output: &'a mut Output, index: Index) -> Result<Assembler<'a>> {
        let name = output.name().to_owned();
        let writer = if index.entries.is_empty() {
            Writer::new(output).at(&name)?
        } else {
            Writer::resume(output, index)
        };
        Ok(Assembler { name, grouper: Grouper::default(), writer })
    }

    pub fn index(&self) -> &Index {
        self.writer.index()
    }

    /// Returns whether these blocks end a group.
    pub fn add(&mut self, blocks: Vec<Unplaced>) -> Result<bool> {
        for block in blocks {
            let sealed = self.grouper.admit(block).seal();
            self.copy(sealed)?;
        }
        Ok(self.grouper.end_group_if_full())
    }

    /// Adds a block of another archive. All of its group must be copied with it.
    pub fn copy(&mut self, block: Sealed) -> Result<()> {
        self.writer.write(block).at(&self.name)
    }

    pub fn finish(self, is_partial: bool) -> Result<Info> {
        self.writer.finish(is_partial).map(|(_, info)| info).at(&self.name)
    }
}
