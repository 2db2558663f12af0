//! Estimates how long a search will take if it has to scan, so that a long one is announced.

use std::sync::Arc;
use std::time::Duration;

use indicatif::HumanDuration;

use super::filter::Condition;
use crate::archive::{Archive, BlockEntry};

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

/// The warning for a scan of `archive`, if it will be long. The `blocks_left` of the whole pass
/// are taken to be like this archive's.
pub(super) fn warning(
    archive: &Archive,
    conditions: &[Arc<Condition>],
    cause: ScanCause,
    blocks_left: u64,
    threads: usize,
) -> Option<String> {
    let searches_moves = conditions.iter().any(|it| it.is_search());
    if !searches_moves && !conditions.iter().any(|it| it.reads_tags()) || archive.is_empty() {
        return None;
    }
    let is_slow = |entry: &BlockEntry| entry.info.method.is_slow_to_decode();
    let seconds = |entry: &BlockEntry| match (searches_moves, usize::from(is_slow(entry))) {
        (true, level) => entry.info.extent.plies as f64 * SECONDS_PER_PLY[level],
        (false, level) => entry.info.extent.games as f64 * SECONDS_PER_GAME[level],
    };
    let per_block =
        archive.entries().iter().map(seconds).sum::<f64>() / archive.entries().len() as f64;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let seconds = per_block * blocks_left as f64 / threads.clamp(1, cores) as f64;
    if seconds < LONG_SECONDS {
        return None;
    }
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
    let time = HumanDuration(Duration::try_from_secs_f64(seconds).ok()?);
    Some(format!(
        "{}: this search has to scan, which may take about {time}; {advice}",
        archive.name()
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Filter;

    #[test]
    fn only_a_long_scan_is_announced_with_its_time_and_a_remedy() {
        let golden = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden/1-best-1.p16a");
        let archive = Archive::open(golden).unwrap();
        let announce = |name, value, blocks| {
            let conditions = [Filter::new(name, value).unwrap().condition];
            warning(&archive, &conditions, ScanCause::NoIndex, blocks, 1)
        };
        assert_eq!(announce("moves", "1. e4", 1), None);
        assert_eq!(announce("result", "1-0", 100_000_000), None);
        let long = announce("moves", "1. e4", 100_000_000).unwrap();
        assert!(long.contains("may take about") && long.contains("`p16 index`"), "{long}");
    }
}
