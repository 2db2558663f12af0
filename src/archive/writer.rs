//! Writes sealed blocks in order, and then the index. It never seeks, so the output may be a pipe.

use std::io::{self, Write};

use super::{BlockTable, Info, Sealed, frame};

pub struct Writer<W> {
    out: W,
    index: BlockTable,
}

impl<W: Write> Writer<W> {
    pub fn new(mut out: W) -> io::Result<Writer<W>> {
        out.write_all(&frame::header())?;
        Ok(Writer::resume(out, BlockTable::default()))
    }

    /// Goes on after the header and the blocks of `index`, which `out` already holds.
    pub fn resume(out: W, index: BlockTable) -> Writer<W> {
        Writer { out, index }
    }

    pub fn table(&self) -> &BlockTable {
        &self.index
    }

    pub fn output(&mut self) -> &mut W {
        &mut self.out
    }

    pub fn write(&mut self, Sealed { mut head, payload }: Sealed) -> io::Result<()> {
        head.info.first_game = self.index.games();
        let start = self.index.end();
        let framed = head.frame(start);
        self.out.write_all(&framed)?;
        self.out.write_all(&payload)?;
        self.index.push(start..start + (framed.len() + payload.len()) as u64, &head);
        Ok(())
    }

    pub fn finish(mut self, is_partial: bool) -> io::Result<(W, Info)> {
        self.index.is_partial = is_partial;
        let end = self.index.frame();
        self.out.write_all(&end)?;
        Ok((self.out, Info::new(&self.index, self.index.end() + end.len() as u64)))
    }
}
