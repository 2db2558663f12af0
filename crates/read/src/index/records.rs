//! Tables that map whole keys to records. Unlike postings, they say for certain if a key is there.

use std::io::{self, Write};

use super::IndexError;
use super::keys::{Key, scale};
use super::pages::{PageTable, PageWriter};
use p16_codec::part::{PartReader, write_bytes};

/// Takes keys in rising order.
pub struct RecordWriter<'a, W> {
    out: &'a mut PageWriter<W>,
    pages: u64,
    page: Vec<u8>,
}

impl<'a, W: Write> RecordWriter<'a, W> {
    pub fn new(out: &'a mut PageWriter<W>, pages: u64) -> RecordWriter<'a, W> {
        RecordWriter { out, pages, page: Vec::new() }
    }

    fn move_to(&mut self, page: u64) -> io::Result<()> {
        while self.out.pages() < page {
            self.out.page(&self.page)?;
            self.page.clear();
        }
        Ok(())
    }

    pub fn push(&mut self, key: Key, record: &[u8]) -> io::Result<()> {
        self.move_to(scale(key, self.pages))?;
        self.page.extend(key.to_le_bytes());
        write_bytes(record, &mut self.page);
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<PageTable> {
        self.move_to(self.pages)?;
        self.out.end_table()
    }
}

/// The page that would hold a key.
pub fn page_of(table: PageTable, key: Key) -> (PageTable, u64) {
    (table, scale(key, table.pages))
}

pub fn find(page: &[u8], key: Key) -> Result<Option<&[u8]>, IndexError> {
    let mut input = PartReader::new(page, 0);
    while !input.rest().is_empty() {
        let stored = Key::from_le_bytes(input.array()?);
        let record = input.bytes()?;
        if stored == key {
            return Ok(Some(record));
        }
    }
    Ok(None)
}
