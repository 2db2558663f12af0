//! Postings name runs of games, not single ones, which takes fewer bits. Each block is cut into
//! runs of one length, and the runs are numbered through the archive.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::archive::ArchiveReader;

/// The numbering of one archive's runs.
pub struct Runs {
    games_per_run: usize,
    /// For each block the number of its first run, and then the number of all.
    starts: Vec<u64>,
}

/// Games that may match: by block, ranges of games within it, in rising order.
pub type Candidates = BTreeMap<usize, Vec<Range<usize>>>;

impl Runs {
    pub fn new(archive: &ArchiveReader, games_per_run: usize) -> Runs {
        let mut starts = vec![0];
        let mut total = 0;
        starts.extend(archive.entries().iter().map(|entry| {
            total += entry.info.extent.games.div_ceil(games_per_run) as u64;
            total
        }));
        Runs { games_per_run, starts }
    }

    pub fn len(&self) -> u64 {
        self.starts[self.starts.len() - 1]
    }

    /// The run of a game, which is counted from 0 in its block.
    #[inline]
    pub fn of(&self, block: usize, game: usize) -> u64 {
        self.starts[block] + (game / self.games_per_run) as u64
    }

    /// The games of some runs, which are in rising order and below `len`.
    /// A block's last range may reach past its last game.
    pub fn games(&self, runs: &[u64]) -> Candidates {
        let mut candidates = Candidates::new();
        for &run in runs {
            let block = self.starts.partition_point(|&start| start <= run) - 1;
            let first = (run - self.starts[block]) as usize * self.games_per_run;
            candidates.entry(block).or_default().push(first..first + self.games_per_run);
        }
        candidates
    }
}
