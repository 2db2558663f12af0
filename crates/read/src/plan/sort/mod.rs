//! Sorts games, on disk if there are many. Games are gathered in a pile. A full pile is sorted and
//! written to a scratch file, and at the end the files are merged. Ties keep their order.

mod order;
mod record;

pub use order::{Order, SortKey};

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use crate::archive::read_ahead;
use crate::batch::Batch;
use crate::pool::{Items, Pool, Weight};
use crate::storage::Scratch;
use p16_chess::error::Result;
use p16_codec::Need;
use record::{Record, StoredRecords, in_blocks};

const PILE_BYTES: usize = 64 << 20;
/// A scratch file is read back in blocks of this size, and this many files are merged at once.
const SCRATCH_BLOCK_BYTES: usize = 512 << 10;
const MERGED_FILES: usize = 64;
/// The size of the blocks that the sorted games are handed on in.
const BATCH_BYTES: usize = 4 << 20;

struct Sorter {
    pool: Pool,
    scratch: Arc<dyn Scratch>,
    pile: Vec<Record>,
    pile_bytes: usize,
    most_pile_bytes: usize,
    /// The sorted records of each scratch file, the oldest first, and how often they were merged.
    files: Vec<(usize, Items<Record>)>,
}

impl Sorter {
    fn add(&mut self, records: Vec<Record>) -> Result<()> {
        self.pile_bytes += records.iter().map(Record::bytes).sum::<usize>();
        self.pile.extend(records);
        if self.pile_bytes < self.most_pile_bytes {
            return Ok(());
        }
        let (mut merges, mut sorted) = (0, self.take_pile());
        loop {
            self.files.push((merges, self.write(sorted)?));
            match self.files.len().checked_sub(MERGED_FILES) {
                Some(first) if self.files[first].0 == merges => sorted = self.merge_from(first)?,
                _ => return Ok(()),
            }
            merges += 1;
        }
    }

    fn take_pile(&mut self) -> Items<Record> {
        self.pile.sort_by_cached_key(|record| record.label.key);
        self.pile_bytes = 0;
        Box::new(std::mem::take(&mut self.pile).into_iter().map(Ok))
    }

    /// Writes records to a new scratch file, and returns an iterator that reads them back.
    fn write(&self, records: Items<Record>) -> Result<Items<Record>> {
        let file = self.scratch.create()?;
        let writer = Arc::clone(&file);
        let write = move |block: Result<_>| writer.append(&StoredRecords::new(block?)?.to_bytes()?);
        let blocks = self.pool.map(in_blocks(records, SCRATCH_BLOCK_BYTES), write);
        let blocks = blocks.collect::<Result<Vec<_>>>()?.into_iter();
        Ok(Box::new(blocks.flat_map(move |bytes| {
            match file.read(bytes).and_then(|it| StoredRecords::from_bytes(&it)?.into_records()) {
                Ok(records) => records.into_iter().map(Ok).collect(),
                Err(error) => vec![Err(error)],
            }
        })))
    }

    /// Merges the files from this one on. Of equal keys, that of the older file comes first.
    fn merge_from(&mut self, first: usize) -> Result<Items<Record>> {
        let mut files: Vec<_> = self.files.drain(first..).map(|(_, records)| records).collect();
        let next = files.iter_mut().map(|file| file.next().transpose());
        let mut next = next.collect::<Result<Vec<_>>>()?;
        let place = |next: &[Option<Record>], file: usize| {
            Some(Reverse((next[file].as_ref()?.label.key, file)))
        };
        let mut queue: BinaryHeap<_> = (0..next.len()).filter_map(|it| place(&next, it)).collect();
        Ok(Box::new(std::iter::from_fn(move || {
            let Reverse((_, file)) = queue.pop()?;
            let record = next[file].take()?;
            Some(files[file].next().transpose().map(|following| {
                next[file] = following;
                queue.extend(place(&next, file));
                record
            }))
        })))
    }

    fn finish(mut self, sequence: u64) -> Items<Batch> {
        let pile = self.take_pile();
        self.files.push((0, pile));
        let records = self.merge_from(0).unwrap_or_else(|error| Box::new([Err(error)].into_iter()));
        let store = move |block: Result<_>| StoredRecords::new(block?)?.into_batch(sequence);
        Box::new(self.pool.map(in_blocks(records, BATCH_BYTES), store))
    }
}

/// The games of the batches in an order. Each batch first goes on empty, so that progress shows.
pub(super) fn sort(
    batches: Items<Batch>,
    order: Order,
    pool: &Pool,
    scratch: &Arc<dyn Scratch>,
) -> Items<Batch> {
    sort_in_piles(batches, order, pool, scratch, PILE_BYTES)
}

fn sort_in_piles(
    batches: Items<Batch>,
    order: Order,
    pool: &Pool,
    scratch: &Arc<dyn Scratch>,
    most_pile_bytes: usize,
) -> Items<Batch> {
    let batches = read_ahead(batches, |batch| {
        let batch = batch.as_ref().ok().filter(|batch| batch.archive.is_remote())?;
        if batch.games.is_empty() {
            return Some(0);
        }
        batch.prefetch(&Need::ALL.into());
        Some(batch.archive.block_bytes(batch.block))
    });
    let weight =
        |batch: &Result<Batch>| batch.as_ref().map_or(Weight::default(), |it| it.info().weight());
    let mut taken =
        pool.map_weighted(batches.map(move |batch| (weight(&batch), batch)), move |batch| {
            let mut batch: Batch = batch?;
            Ok((Record::take_all(&mut batch, order)?, batch))
        });
    let (pool, scratch, pile, files) = (pool.clone(), Arc::clone(scratch), Vec::new(), Vec::new());
    let mut sorter = Some(Sorter { pool, scratch, pile, pile_bytes: 0, most_pile_bytes, files });
    let (mut sorted, mut sequence) = (None, 0);
    Box::new(std::iter::from_fn(move || {
        if let Some(unfinished) = &mut sorter {
            let Some(taken) = taken.next() else {
                return sorted.insert(sorter.take()?.finish(sequence)).next();
            };
            return Some(taken.and_then(|(records, batch): (_, Batch)| {
                sequence = batch.sequence;
                unfinished.add(records).map(|()| batch)
            }));
        }
        sorted.as_mut()?.next()
    }))
}

#[cfg(test)]
mod tests {
    use std::ops::Range;
    use std::sync::Mutex;

    use super::*;
    use crate::archive::{ArchiveReader, GameNumber};
    use crate::storage::ScratchFile;

    #[derive(Debug, Default)]
    struct InMemory(Mutex<Vec<u8>>);

    impl Scratch for InMemory {
        fn create(&self) -> Result<Arc<dyn ScratchFile>> {
            Ok(Arc::new(InMemory::default()))
        }
    }

    impl ScratchFile for InMemory {
        fn append(&self, bytes: &[u8]) -> Result<Range<u64>> {
            let mut file = self.0.lock().unwrap();
            file.extend(bytes);
            Ok((file.len() - bytes.len()) as u64..file.len() as u64)
        }

        fn read(&self, range: Range<u64>) -> Result<Vec<u8>> {
            Ok(self.0.lock().unwrap()[range.start as usize..range.end as usize].to_vec())
        }
    }

    #[test]
    fn games_come_out_whole_and_in_a_stable_order_however_often_they_are_merged() {
        let fast = include_bytes!("../../../../../tests/golden/1-fast-1.p16a");
        let notes = include_bytes!("../../../../../tests/golden/1-fast-1-notes.p16a");
        for golden in [&fast[..], notes] {
            let archive = ArchiveReader::new("golden", Box::new(golden.to_vec())).unwrap();
            let numbers = (0..archive.len()).cycle().take(3 * MERGED_FILES + 5);
            let batches = move || -> Items<Batch> {
                let batch = |it| Ok(Batch::of_game(&archive, GameNumber::from_zero_based(it)));
                Box::new(numbers.clone().map(batch).collect::<Vec<_>>().into_iter())
            };
            let games = |batches: Items<Batch>| -> Vec<_> {
                let games = batches.map(Result::unwrap).flat_map(|mut batch| {
                    (0..batch.games.len()).map(move |at| batch.game(at).unwrap())
                });
                games.map(|it| (it.words().len(), it.number(), it.pgn().unwrap())).collect()
            };
            let mut expected = games(batches());
            expected.sort_by_key(|&(plies, ..)| Reverse(plies));
            let order = Order { key: SortKey::Plies, is_reversed: false };
            let scratch: Arc<dyn Scratch> = Arc::new(InMemory::default());
            for pile_bytes in [1, 30_000, PILE_BYTES] {
                let sorted = sort_in_piles(batches(), order, &Pool::CALLER, &scratch, pile_bytes);
                assert!(games(sorted) == expected, "piles of {pile_bytes} bytes");
            }
        }
    }
}
