//! Writes blocks in order, and then the block table.
//! It never seeks, so the output may be a pipe.

use std::io::{self, Write};

use super::{BlockTable, FinishedBlock, Info, frame};

pub struct Writer<W> {
    out: W,
    table: BlockTable,
}

impl<W: Write> Writer<W> {
    pub fn new(mut out: W) -> io::Result<Writer<W>> {
        out.write_all(&frame::header())?;
        Ok(Writer::resume(out, BlockTable::default()))
    }

    /// Continues after the header and the blocks of `table`, which `out` already holds.
    pub fn resume(out: W, table: BlockTable) -> Writer<W> {
        Writer { out, table }
    }

    pub fn table(&self) -> &BlockTable {
        &self.table
    }

    pub fn output(&mut self) -> &mut W {
        &mut self.out
    }

    pub fn write(&mut self, FinishedBlock { mut head, payload }: FinishedBlock) -> io::Result<()> {
        head.info.first_game = self.table.games();
        let start = self.table.end();
        let framed = head.frame(start);
        self.out.write_all(&framed)?;
        self.out.write_all(&payload)?;
        self.table.push(start..start + (framed.len() + payload.len()) as u64, &head);
        Ok(())
    }

    pub fn finish(mut self, is_partial: bool) -> io::Result<(W, Info)> {
        self.table.is_partial = is_partial;
        let end = self.table.frame();
        self.out.write_all(&end)?;
        Ok((self.out, Info::new(&self.table, self.table.end() + end.len() as u64)))
    }
}
