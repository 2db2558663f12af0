//! The tables of an index file. A table is a row of pages, each with a checksum, and then their
//! offsets. So any page takes two reads, however large the file is.

use std::io::{self, Write};
use std::ops::Range;

use super::IndexError;
use crate::storage::Storage;

/// No page that p16 writes comes near this.
const MAX_PAGE_BYTES: u64 = 64 << 20;
const CHECKSUM_BYTES: u64 = 4;
const OFFSET_BYTES: u64 = 8;

/// Where a table is in the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PageTable {
    pub pages: u64,
    /// Where the offsets are: that of each page, and then the end of the last.
    pub directory: u64,
}

/// It covers the archive's fingerprint and the page's number and offset too. So a wrong offset, or
/// a page of another index, fails like a damaged one.
fn checksum(fingerprint: u128, page: u64, offset: u64, bytes: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    for part in [&fingerprint.to_le_bytes()[..], &page.to_le_bytes(), &offset.to_le_bytes(), bytes]
    {
        hasher.update(part);
    }
    hasher.finalize().to_le_bytes()
}

/// Writes tables one after another.
pub struct PageWriter<W> {
    out: W,
    fingerprint: u128,
    len: u64,
    /// The offsets of the pages of the current table.
    offsets: Vec<u64>,
}

impl<W: Write> PageWriter<W> {
    pub fn new(out: W, fingerprint: u128) -> PageWriter<W> {
        PageWriter { out, fingerprint, len: 0, offsets: Vec::new() }
    }

    /// Writes bytes that belong to no table.
    pub fn raw(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.len += bytes.len() as u64;
        self.out.write_all(bytes)
    }

    /// The pages of the current table so far.
    pub fn pages(&self) -> u64 {
        self.offsets.len() as u64
    }

    pub fn page(&mut self, bytes: &[u8]) -> io::Result<()> {
        let checksum = checksum(self.fingerprint, self.pages(), self.len, bytes);
        self.offsets.push(self.len);
        self.raw(bytes)?;
        self.raw(&checksum)
    }

    pub fn end_table(&mut self) -> io::Result<PageTable> {
        let table = PageTable { pages: self.pages(), directory: self.len };
        for offset in std::mem::take(&mut self.offsets).into_iter().chain([table.directory]) {
            self.raw(&offset.to_le_bytes())?;
        }
        Ok(table)
    }

    /// Returns the length of the file.
    pub fn finish(mut self) -> io::Result<u64> {
        self.out.flush().map(|()| self.len)
    }
}

pub struct PageReader {
    pub storage: Box<dyn Storage>,
    pub fingerprint: u128,
}

impl PageReader {
    /// Where some pages are. Each is given by its table and its number there.
    fn locate(&self, pages: &[(PageTable, u64)]) -> Result<Vec<Range<u64>>, IndexError> {
        let two_offsets = |&(table, page): &(PageTable, u64)| {
            let start = table.directory + page * OFFSET_BYTES;
            if page < table.pages {
                Ok(start..start + 2 * OFFSET_BYTES)
            } else {
                Err(IndexError::DAMAGED)
            }
        };
        let places = pages.iter().map(two_offsets).collect::<Result<Vec<_>, _>>()?;
        let ranges = self.storage.read_ranges(&places)?;
        ranges.iter().map(|bytes| page_range(bytes)).collect()
    }

    /// Asks a server for pages that may be read. A flaw shows when they are.
    pub fn prefetch(&self, pages: &[(PageTable, u64)]) {
        if let Ok(ranges) = self.locate(pages) {
            self.storage.prefetch(&ranges);
        }
    }

    /// Some pages, without their checksums.
    pub fn read(&self, pages: &[(PageTable, u64)]) -> Result<Vec<Vec<u8>>, IndexError> {
        let ranges = self.locate(pages)?;
        let stored = self.storage.read_ranges(&ranges)?;
        let check = |(at, mut bytes): (usize, Vec<u8>)| {
            let stored = bytes.split_off(bytes.len() - CHECKSUM_BYTES as usize);
            let is_sound = cfg!(fuzzing)
                || stored == checksum(self.fingerprint, pages[at].1, ranges[at].start, &bytes);
            if is_sound { Ok(bytes) } else { Err(IndexError::DAMAGED) }
        };
        stored.into_iter().enumerate().map(check).collect()
    }
}

impl PageTable {
    /// Whether its offsets lie within a file of this length.
    pub fn fits(self, len: u64) -> bool {
        self.directory <= len && self.pages < (len - self.directory) / OFFSET_BYTES
    }
}

fn page_range(offsets: &[u8]) -> Result<Range<u64>, IndexError> {
    let &[start, end] = offsets.as_chunks().0 else { return Err(IndexError::DAMAGED) };
    let range = u64::from_le_bytes(start)..u64::from_le_bytes(end);
    let len = range.end.checked_sub(range.start);
    len.filter(|len| (CHECKSUM_BYTES..=MAX_PAGE_BYTES).contains(len))
        .map(|_| range)
        .ok_or(IndexError::DAMAGED)
}
