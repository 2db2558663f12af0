//! Estimates how long a search will take if it has to scan, so that a long one is announced.

use std::time::Duration;

use indicatif::HumanDuration;

use crate::archive::{ArchiveReader, BlockEntry};
use crate::filter::Filter;

/// A shorter scan is not announced.
const LONG_SECONDS: f64 = 2.0;

/// One thread's seconds for each ply that is searched, and for each game whose tags are tested,
/// at the quick levels and at `best`. They are rough, from a server core with AVX2.
const SECONDS_PER_PLY: [f64; 2] = [3e-9, 2e-6];
const SECONDS_PER_GAME: [f64; 2] = [4e-8, 4e-6];

/// Why no index narrows a search.
#[derive(Clone, Copy)]
pub(super) enum ScanCause {
    /// There is none that can be used.
    NoIndex,
    IndexIgnored,
    /// It does not list the games of so common a position.
    TooCommon,
    /// No index serves these conditions.
    NotIndexed,
}

/// A search through all blocks of an archive.
pub(super) struct Scan {
    archive: String,
    /// What one block takes on one thread.
    seconds_per_block: f64,
    advice: &'static str,
}

impl Scan {
    pub fn new(archive: &ArchiveReader, filters: &[Filter], cause: ScanCause) -> Scan {
        let searches_moves = filters.iter().any(|filter| filter.search().is_some());
        let reads_tags = filters.iter().any(Filter::reads_tags);
        let is_slow = |entry: &BlockEntry| entry.info.method.is_slow_to_decode();
        let seconds = |entry: &BlockEntry| match usize::from(is_slow(entry)) {
            level if searches_moves => entry.info.extent.plies as f64 * SECONDS_PER_PLY[level],
            level if reads_tags => entry.info.extent.games as f64 * SECONDS_PER_GAME[level],
            _ => 0.0,
        };
        let seconds: f64 = archive.entries().iter().map(seconds).sum();
        let seconds_per_block = seconds / archive.entries().len().max(1) as f64;
        let advice = match cause {
            ScanCause::NoIndex => "an index, which `p16 index` builds, would avoid that",
            ScanCause::IndexIgnored => "using an index would avoid that",
            ScanCause::TooCommon => {
                "the position is too common for the index to list its games: name a player or a later \
            position, or count or explore it by speed, variant and bands of average rating alone"
            }
            ScanCause::NotIndexed if archive.entries().iter().any(is_slow) => {
                "an index serves positions, moves, players and ids, and level fast scans far quicker"
            }
            ScanCause::NotIndexed => "an index serves positions, moves, players and ids",
        };
        Scan { archive: archive.name().to_owned(), seconds_per_block, advice }
    }

    /// A warning, if the rest of the pass will be long. Its blocks are taken to be like this archive's.
    pub fn warning(&self, blocks_left: u64, cores: usize) -> Option<String> {
        let seconds = self.seconds_per_block * blocks_left as f64 / cores as f64;
        let time = HumanDuration(Duration::try_from_secs_f64(seconds).ok()?);
        let Scan { archive, advice, .. } = self;
        (seconds >= LONG_SECONDS).then(|| {
            format!("{archive}: this search has to scan, which may take about {time}; {advice}")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_scan_is_announced_with_its_time_and_a_remedy() {
        let golden = include_bytes!("../../../../tests/golden/1-best-1.p16a");
        let archive = ArchiveReader::new("golden", Box::new(golden.to_vec())).unwrap();
        let announce = |name, value, blocks| {
            let filters = [Filter::new(name, value).unwrap()];
            Scan::new(&archive, &filters, ScanCause::NoIndex).warning(blocks, 1)
        };
        assert_eq!(announce("moves", "1. e4", 1), None);
        assert_eq!(announce("result", "1-0", 100_000_000), None);
        let long = announce("moves", "1. e4", 100_000_000).unwrap();
        assert!(long.contains("may take about") && long.contains("`p16 index`"), "{long}");
    }
}
