//! The parts of remote files that were fetched lately, or are being fetched. It also decides which
//! requests to make: it leaves out what it has, and joins ranges that lie close together.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::error::TransferError;

const CAPACITY_BYTES: u64 = 96 << 20;
/// What a segment is taken to cost beside its bytes.
const OVERHEAD_BYTES: u64 = 256;
/// Fetching a gap of this length costs less than another request does.
const JOIN_GAP_BYTES: u64 = 4 << 10;

/// Tells the open files of a process apart.
pub type FileId = u64;

/// The bytes of one request.
pub struct Segment {
    pub range: Range<u64>,
    /// Whichever thread comes first makes the request, and the others wait for it.
    pub bytes: OnceLock<Result<Vec<u8>, TransferError>>,
    /// This entry's key in `Cache::by_age`.
    age: u64,
}

impl Segment {
    fn cost(&self) -> u64 {
        self.range.end - self.range.start + OVERHEAD_BYTES
    }
}

#[derive(Default)]
pub struct Cache {
    /// By file and start. Those of a file do not overlap.
    segments: BTreeMap<(FileId, u64), Arc<Segment>>,
    /// The keys of `segments`, the oldest first.
    by_age: BTreeMap<u64, (FileId, u64)>,
    next_age: u64,
    cost: u64,
}

impl Cache {
    /// The segments that hold any part of a range, in order.
    pub fn overlapping(&self, file: FileId, range: &Range<u64>) -> Vec<Arc<Segment>> {
        let before_end = self.segments.range((file, 0)..(file, range.end)).rev();
        let mut segments: Vec<_> = before_end
            .map(|(_, segment)| Arc::clone(segment))
            .take_while(|segment| segment.range.end > range.start)
            .collect();
        segments.reverse();
        segments
    }

    /// Adds empty segments until all of `ranges` is covered, and returns the new ones.
    pub fn cover(&mut self, file: FileId, ranges: &[Range<u64>]) -> Vec<Arc<Segment>> {
        let mut missing: Vec<Range<u64>> = Vec::new();
        for range in ranges.iter().filter(|range| !range.is_empty()) {
            let mut start = range.start;
            for segment in self.overlapping(file, range) {
                missing.push(start..segment.range.start);
                start = segment.range.end;
            }
            missing.push(start..range.end);
        }
        missing.retain(|range| !range.is_empty());
        missing.sort_by_key(|range| range.start);
        missing.dedup_by(|next, last| {
            let joins = next.start <= last.end
                || next.start - last.end <= JOIN_GAP_BYTES
                    && self.overlapping(file, &(last.end..next.start)).is_empty();
            if joins {
                last.end = last.end.max(next.end);
            }
            joins
        });
        missing.into_iter().map(|range| self.insert(file, range)).collect()
    }

    fn insert(&mut self, file: FileId, range: Range<u64>) -> Arc<Segment> {
        let key = (file, range.start);
        let segment = Arc::new(Segment { range, bytes: OnceLock::new(), age: self.next_age });
        self.next_age += 1;
        self.cost += segment.cost();
        self.by_age.insert(segment.age, key);
        self.segments.insert(key, Arc::clone(&segment));
        segment
    }

    /// Drops the oldest segments until the rest fit. Whoever holds one can still use it.
    pub fn trim(&mut self) {
        while self.cost > CAPACITY_BYTES
            && let Some((_, &(file, start))) = self.by_age.first_key_value()
        {
            self.remove(file, &Arc::clone(&self.segments[&(file, start)]));
        }
    }

    pub fn remove(&mut self, file: FileId, segment: &Segment) {
        if self.by_age.remove(&segment.age).is_some() {
            self.segments.remove(&(file, segment.range.start));
            self.cost -= segment.cost();
        }
    }

    pub fn remove_file(&mut self, file: FileId) {
        for segment in self.overlapping(file, &(0..u64::MAX)) {
            self.remove(file, &segment);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use p16_chess::rules::random::Random;

    fn ranges_of(segments: Vec<Arc<Segment>>) -> Vec<Range<u64>> {
        segments.iter().map(|segment| segment.range.clone()).collect()
    }

    #[test]
    fn near_ranges_are_joined_and_nothing_is_fetched_twice() {
        let mut cache = Cache::default();
        let first = cache.cover(1, &[90_000..90_100, 300..400, 100..200, 150..250]);
        assert_eq!(ranges_of(first), [100..400, 90_000..90_100]);
        assert_eq!(ranges_of(cache.cover(1, &[0..500, 600..700])), [0..100, 400..700]);
        assert_eq!(ranges_of(cache.cover(1, &[50..650, 7..7])), []);
        assert_eq!(ranges_of(cache.cover(2, &[50..650, 7..7])), Vec::from_iter(Some(50..650)));
    }

    #[test]
    fn any_range_is_covered_without_overlaps_and_the_cache_stays_bounded() {
        let mut random = Random::new(15);
        let mut cache = Cache::default();
        for _ in 0..3000 {
            let file = random.below(3) as u64;
            let [start, len] = [200 << 20, 1 << (1 + random.below(23))].map(|it| random.below(it));
            let range = start as u64..(start + len + 1) as u64;
            cache.cover(file, std::slice::from_ref(&range));
            let parts = ranges_of(cache.overlapping(file, &range));
            assert!(parts[0].start <= range.start && parts[parts.len() - 1].end >= range.end);
            assert!(parts.windows(2).all(|pair| pair[0].end == pair[1].start));
            cache.trim();
            assert!(cache.segments.values().map(|it| it.cost()).sum::<u64>() <= CAPACITY_BYTES);
        }
        (0..3).for_each(|file| cache.remove_file(file));
        assert_eq!((cache.cost, cache.segments.len(), cache.by_age.len()), (0, 0, 0));
    }
}
