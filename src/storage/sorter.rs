//! An external merge sort of records of a few numbers. Records are gathered in a pile, which is sorted
//! and goes to disk when it fills its share of memory. The piles are then merged a batch at a time.

use std::collections::VecDeque;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::spill::{Spill, Spilled};
use p16_read::{Pool, Queue};

/// A pile is read back in frames of this many numbers.
const FRAME_NUMBERS: usize = 4096;
/// How many piles or batches may be with the pool at a time.
const TASKS: usize = 2;

pub struct Sorter<const N: usize> {
    folder: PathBuf,
    pool: Pool,
    pile_len: usize,
    len: u64,
    filling: Vec<[u64; N]>,
    spill: Option<Arc<Spill>>,
    spilling: Queue<io::Result<VecDeque<Spilled>>>,
    spilled: Vec<VecDeque<Spilled>>,
}

impl<const N: usize> Sorter<N> {
    /// It holds at most three piles of `pile_bytes` in memory.
    pub fn new(folder: &Path, pool: &Pool, pile_bytes: usize) -> Sorter<N> {
        Sorter {
            folder: folder.to_owned(),
            pool: pool.clone(),
            pile_len: pile_bytes / (8 * N),
            len: 0,
            filling: Vec::new(),
            spill: None,
            spilling: pool.queue_of(TASKS),
            spilled: Vec::new(),
        }
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn extend(&mut self, mut records: &[[u64; N]]) -> io::Result<()> {
        self.len += records.len() as u64;
        while !records.is_empty() {
            if self.filling.len() == self.pile_len {
                self.spill_pile()?;
            }
            let (fitting, rest) =
                records.split_at(records.len().min(self.pile_len - self.filling.len()));
            self.filling.reserve_exact(self.pile_len - self.filling.len());
            self.filling.extend_from_slice(fitting);
            records = rest;
        }
        Ok(())
    }

    fn spill_pile(&mut self) -> io::Result<()> {
        let spill = match &self.spill {
            Some(spill) => Arc::clone(spill),
            None => Arc::clone(self.spill.insert(Arc::new(Spill::new(&self.folder)?))),
        };
        let mut pile = std::mem::take(&mut self.filling);
        self.spilling.push(move || {
            sort(&mut pile);
            let mut zstd = Spill::compressor()?;
            pile.chunks(FRAME_NUMBERS / N)
                .map(|frame| spill.put(&to_planes(frame), &mut zstd))
                .collect()
        });
        self.spilled.extend(self.spilling.make_room().transpose()?);
        Ok(())
    }

    /// All records in the order of their first numbers, in batches. Ties come in any order.
    pub fn finish(mut self) -> io::Result<impl Iterator<Item = io::Result<Vec<[u64; N]>>>> {
        while let Some(frames) = self.spilling.pop() {
            self.spilled.push(frames?);
        }
        if self.spill.is_some() {
            self.spill_pile()?;
            self.spilled.extend(self.spilling.pop().transpose()?);
        }
        let piles =
            self.spilled.into_iter().map(|frames| Pile { frames, loaded: Vec::new() }).collect();
        let mut merge = Merge { piles, spill: self.spill, zstd: zstd::bulk::Decompressor::new()? };
        let mut in_memory = split_by_key(self.filling).into_iter();
        let mut sorting = self.pool.queue_of(TASKS + 1);
        Ok(std::iter::from_fn(move || {
            while !sorting.is_full()
                && let Some(batch) =
                    in_memory.next().map(Ok).or_else(|| merge.next_batch().transpose())
            {
                sorting.push(move || {
                    let mut batch = batch?;
                    sort(&mut batch);
                    Ok(batch)
                });
            }
            sorting.pop()
        }))
    }
}

/// Splits records into batches that follow each other by their keys. Those are sorted on other
/// threads, while the caller uses the ones before.
fn split_by_key<const N: usize>(records: Vec<[u64; N]>) -> Vec<Vec<[u64; N]>> {
    const BATCH_BITS: u32 = 6;
    let most = records.iter().map(|record| record[0]).max().unwrap_or(0);
    let shift = (u64::BITS - most.leading_zeros()).saturating_sub(BATCH_BITS);
    let batch_of = |record: &[u64; N]| (record[0] >> shift) as usize;
    let mut lens = [0; 1 << BATCH_BITS];
    records.iter().for_each(|record| lens[batch_of(record)] += 1);
    let mut batches = lens.map(Vec::with_capacity);
    records.into_iter().for_each(|record| batches[batch_of(&record)].push(record));
    batches.into_iter().filter(|batch| !batch.is_empty()).collect()
}

fn sort<const N: usize>(records: &mut [[u64; N]]) {
    records.sort_unstable_by_key(|record| record[0]);
}

struct Pile<const N: usize> {
    frames: VecDeque<Spilled>,
    loaded: Vec<[u64; N]>,
}

struct Merge<const N: usize> {
    piles: Vec<Pile<N>>,
    spill: Option<Arc<Spill>>,
    zstd: zstd::bulk::Decompressor<'static>,
}

impl<const N: usize> Merge<N> {
    /// Takes from every pile the records that nothing on disk comes before. They are not sorted.
    fn next_batch(&mut self) -> io::Result<Option<Vec<[u64; N]>>> {
        let Some(spill) = &self.spill else { return Ok(None) };
        for pile in &mut self.piles {
            if pile.loaded.len() < FRAME_NUMBERS / N
                && let Some(frame) = pile.frames.pop_front()
            {
                from_planes(&spill.get(frame, &mut self.zstd)?, &mut pile.loaded);
            }
        }
        let unfinished = self.piles.iter().filter(|pile| !pile.frames.is_empty());
        let bound =
            unfinished.filter_map(|pile| Some(pile.loaded.last()?[0])).min().unwrap_or(u64::MAX);
        let mut batch = Vec::new();
        for pile in &mut self.piles {
            let len = pile.loaded.partition_point(|record| record[0] <= bound);
            batch.extend(pile.loaded.drain(..len));
        }
        Ok((!batch.is_empty()).then_some(batch))
    }
}

/// Puts like bytes of sorted records together, with the first numbers as differences, so that
/// they compress well.
fn to_planes<const N: usize>(records: &[[u64; N]]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(8 * N * records.len());
    for field in 0..N {
        let mut last = 0;
        let number = |record: &[u64; N]| match field {
            0 => record[0] - std::mem::replace(&mut last, record[0]),
            _ => record[field],
        };
        let numbers: Vec<u64> = records.iter().map(number).collect();
        for shift in (0..64).step_by(8) {
            bytes.extend(numbers.iter().map(|number| (number >> shift) as u8));
        }
    }
    bytes
}

fn from_planes<const N: usize>(bytes: &[u8], out: &mut Vec<[u64; N]>) {
    let len = bytes.len() / (8 * N);
    let start = out.len();
    out.resize(start + len, [0; N]);
    let records = &mut out[start..];
    for (field, planes) in bytes.chunks_exact(8 * len).enumerate() {
        for (shift, plane) in (0..64).step_by(8).zip(planes.chunks_exact(len)) {
            for (record, &byte) in records.iter_mut().zip(plane) {
                record[field] |= u64::from(byte) << shift;
            }
        }
    }
    for at in 1..len {
        records[at][0] += records[at - 1][0];
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use p16_chess::rules::random::Random;

    #[test]
    fn records_come_back_sorted_however_many_piles_they_fill() {
        let mut random = Random::new(32);
        let folder = tempfile::tempdir().unwrap();
        for (len, pile_bytes, threads) in
            [(0, 160, 1), (10, 160, 2), (999, 160, 1), (40_000, 150_000, 3)]
        {
            let record = |_| [random.next() >> (random.below(3) * 31), random.next()];
            let mut records: Vec<[u64; 2]> = (0..len).map(record).collect();
            let mut sorter =
                Sorter::new(folder.path(), &crate::threads::pool(threads).unwrap(), pile_bytes);
            records.chunks(77).for_each(|records| sorter.extend(records).unwrap());
            let mut back: Vec<_> = sorter.finish().unwrap().flat_map(Result::unwrap).collect();
            assert_eq!(folder.path().read_dir().unwrap().count(), 0);
            assert!(back.is_sorted_by_key(|record| record[0]));
            back.sort_unstable();
            records.sort_unstable();
            assert_eq!(back, records);
        }
    }
}
