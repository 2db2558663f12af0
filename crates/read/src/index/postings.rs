//! Tables that say where a key occurs: in which runs of games, or in which blocks.
//!
//! Keys are not stored. Each falls into a slot, which it may share with others, and a slot lists
//! the targets of all its keys. A lookup therefore gives some false hits, and never misses.

use std::io::{self, Write};

use super::IndexError;
use super::bits::{BitReader, BitWriter};
use super::keys::{Key, scale};
use super::pages::{PageReader, PageTable, PageWriter};

/// The low bits of a posting, which hold its target. The others are the high bits of its key.
const TARGET_BITS: u32 = 26;
pub const MAX_TARGETS: u64 = 1 << TARGET_BITS;
/// About 4 KB.
const POSTINGS_PER_PAGE: u64 = 2048;
const MAX_SLOTS_PER_PAGE: u64 = 1 << 24;

/// A key and a target as one number, which sorts by key.
#[inline]
pub fn posting(key: Key, target: u64) -> u64 {
    key >> TARGET_BITS << TARGET_BITS | target
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Postings {
    pub table: PageTable,
    pub slots_per_page: u64,
}

/// The page of a key, and its slot there.
#[inline]
fn locate(key: Key, pages: u64, slots_per_page: u64) -> (u64, u64) {
    // The low half of this product is the key's place within its page's share of all keys.
    let key = posting(key, 0);
    (scale(key, pages), scale(key.wrapping_mul(pages), slots_per_page))
}

impl Postings {
    /// Writes `count` sorted postings whose targets are below `targets`. A lookup will give
    /// `false_hits` wrong targets on average, and each doubling of those saves a bit a posting.
    pub fn write(
        out: &mut PageWriter<impl Write>,
        sorted: impl Iterator<Item = io::Result<Vec<[u64; 1]>>>,
        count: u64,
        targets: u64,
        false_hits: f64,
    ) -> io::Result<Postings> {
        let pages = count / POSTINGS_PER_PAGE + 1;
        let slots_per_page = (POSTINGS_PER_PAGE as f64 / false_hits) as u64;
        let mut numbers = Vec::new();
        let end_page = |out: &mut PageWriter<_>, numbers: &mut Vec<u64>| {
            numbers.sort_unstable();
            numbers.dedup();
            let mut bits = BitWriter::default();
            bits.set(numbers, slots_per_page * targets);
            numbers.clear();
            out.page(&bits.finish())
        };
        for batch in sorted {
            for [posting] in batch? {
                let (page, slot) = locate(posting, pages, slots_per_page);
                while out.pages() < page {
                    end_page(out, &mut numbers)?;
                }
                numbers.push(slot * targets + posting % MAX_TARGETS);
            }
        }
        while out.pages() < pages {
            end_page(out, &mut numbers)?;
        }
        Ok(Postings { table: out.end_table()?, slots_per_page })
    }

    pub fn is_possible(self) -> bool {
        (1..=MAX_SLOTS_PER_PAGE).contains(&self.slots_per_page)
    }

    /// The page that would hold a key.
    pub fn page_of(self, key: Key) -> (PageTable, u64) {
        (self.table, locate(key, self.table.pages, self.slots_per_page).0)
    }

    /// The targets that any of the keys may have, in rising order.
    pub fn look_up(
        self,
        file: &PageReader,
        keys: &[Key],
        targets: u64,
    ) -> Result<Vec<u64>, IndexError> {
        /// It bounds the memory for a long list of names.
        const PAGES_AT_ONCE: usize = 256;
        let mut found = Vec::new();
        for keys in keys.chunks(PAGES_AT_ONCE) {
            let place = |&key: &Key| locate(key, self.table.pages, self.slots_per_page);
            let pages: Vec<_> = keys.iter().map(|&key| self.page_of(key)).collect();
            for (bytes, (_, slot)) in file.read(&pages)?.iter().zip(keys.iter().map(place)) {
                // Slots that list every target take no bits, so the length alone is no bound.
                let most = 8 * bytes.len() as u64 + 64 * (targets + POSTINGS_PER_PAGE);
                let numbers = BitReader::new(bytes).set(self.slots_per_page * targets, most);
                let in_slot =
                    |number: u64| number.checked_sub(slot * targets).filter(|&it| it < targets);
                found.extend(numbers.ok_or(IndexError::DAMAGED)?.into_iter().filter_map(in_slot));
            }
            found.sort_unstable();
            found.dedup();
        }
        Ok(found)
    }
}
