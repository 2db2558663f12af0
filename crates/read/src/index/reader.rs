//! An open index. Opening reads its two ends and proves that it belongs to the archive. Each page
//! is checked when it is read.

use std::ops::Range;

use super::footer::{Footer, TAG_READING};
use super::keys::{self, Key, PLACEMENT, Placement, RUNGS};
use super::pages::PageReader;
use super::popular::{Bounds, Popular};
use super::postings::{MAX_TARGETS, Postings};
use super::problems::{self, ProblemCounts};
use super::runs::{Candidates, Runs};
use super::{GameRow, IndexError, IndexFile, records, rows};
use crate::archive::facts::LichessId;
use crate::archive::{ArchiveReader, GameNumber};
use p16_codec::Extent;

pub struct Index {
    name: String,
    file: PageReader,
    footer: Footer,
    archive: ArchiveReader,
    runs: Runs,
}

/// What the index knows of a placement.
pub enum Lookup {
    /// Few games reach it, and all of those are in these runs.
    Rare(Vec<u64>),
    Popular(Popular),
}

fn whole_block(block: usize) -> (usize, Vec<Range<usize>>) {
    (block, Vec::from_iter(Some(0..Extent::MAX_GAMES)))
}

impl Index {
    pub fn open(
        file: IndexFile,
        archive: &ArchiveReader,
        fingerprint: u128,
    ) -> Result<Index, IndexError> {
        let (name, storage) = (file.name, file.storage?);
        let footer = Footer::read(&*storage)?;
        if footer.fingerprint != fingerprint || footer.tag_reading != TAG_READING {
            return Err(IndexError::Stale);
        }
        let runs = Runs::new(archive, footer.games_per_run);
        if runs.len() > MAX_TARGETS {
            return Err(IndexError::DAMAGED);
        }
        let file = PageReader { storage, fingerprint };
        Ok(Index { name, file, footer, archive: archive.clone(), runs })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The length of the file.
    pub fn bytes(&self) -> u64 {
        self.file.storage.len()
    }

    /// The first and last day that the games may be of, if every game has a date.
    pub fn dates(&self) -> Option<(u32, u32)> {
        self.footer.dates
    }

    pub fn look_up(&self, placement: &Placement) -> Result<Lookup, IndexError> {
        let keys: [Key; RUNGS] = std::array::from_fn(|rung| placement.key(rung));
        let table =
            |rung| if rung == PLACEMENT { self.footer.popular } else { self.footer.crowded };
        let pages: [_; RUNGS] =
            std::array::from_fn(|rung| records::page_of(table(rung), keys[rung]));
        if self.file.storage.is_remote() {
            // Which of these is needed is known only two round trips later.
            let postings = keys.map(|key| self.footer.positions.page_of(key));
            let problems = self.has_problems().then_some((self.footer.problems, 0));
            self.file.prefetch(&[&pages[..], &postings, problems.as_slice()].concat());
        }
        let pages = self.file.read(&pages)?;
        let mut record: &[u8] = &[];
        for (page, key) in pages.iter().zip(keys) {
            let Some(found) = records::find(page, key)? else {
                let runs = self.footer.positions.look_up(&self.file, &[key], self.runs.len())?;
                return Ok(Lookup::Rare(runs));
            };
            record = found;
        }
        let bounds = Bounds { games: self.archive.len(), runs: self.runs.len() };
        Popular::decode(record, bounds).map(Lookup::Popular).ok_or(IndexError::DAMAGED)
    }

    /// The games that may reach any of some placements, unless they are all over the archive.
    pub fn candidates(&self, lookups: Vec<Lookup>) -> Option<Candidates> {
        let mut all = Vec::new();
        for lookup in lookups {
            all.extend(match lookup {
                Lookup::Rare(runs) => runs,
                Lookup::Popular(popular) => popular.runs?,
            });
        }
        all.sort_unstable();
        all.dedup();
        Some(self.runs.games(&all))
    }

    /// The games of some runs, which are in rising order, or all games.
    pub fn games_of(&self, runs: Option<&[u64]>) -> Candidates {
        match runs {
            Some(runs) => self.runs.games(runs),
            None => (0..self.archive.entries().len()).map(whole_block).collect(),
        }
    }

    /// Single games, which are counted from 0 in the archive.
    pub fn games_numbered(&self, numbers: &[u64]) -> Candidates {
        let mut candidates = Candidates::new();
        for number in numbers.iter().copied().map(GameNumber::from_zero_based) {
            let block = self.archive.block_of(number);
            let game = self.archive.entries()[block].info.games_before(number);
            candidates.entry(block).or_default().push(game..game + 1);
        }
        candidates
    }

    /// The games that may have one of these players, as `facts::normal_name` writes them.
    pub fn players<'a>(
        &self,
        names: impl Iterator<Item = &'a str>,
    ) -> Result<Candidates, IndexError> {
        self.blocks(self.footer.players, names.map(keys::name_key).collect())
    }

    /// The games that may have one of these Lichess ids.
    pub fn ids(&self, ids: &[LichessId]) -> Result<Candidates, IndexError> {
        self.blocks(self.footer.ids, ids.iter().map(|&id| keys::id_key(id)).collect())
    }

    fn blocks(&self, postings: Postings, keys: Vec<Key>) -> Result<Candidates, IndexError> {
        let blocks = postings.look_up(&self.file, &keys, self.archive.entries().len() as u64)?;
        Ok(blocks.into_iter().map(|block| whole_block(block as usize)).collect())
    }

    pub fn has_rows(&self) -> bool {
        self.footer.rows.pages > 0
    }

    /// A row for each game of a block, if the index has rows.
    pub fn rows(&self, block: usize) -> Result<Option<Vec<GameRow>>, IndexError> {
        if !self.has_rows() {
            return Ok(None);
        }
        let page = &self.file.read(&[(self.footer.rows, block as u64)])?[0];
        rows::decode(page, self.archive.entries()[block].info.extent.games).map(Some)
    }

    /// Asks a server for the rows of a block, and waits only until it knows where they are.
    pub fn prefetch_rows(&self, block: usize) {
        self.file.prefetch(&[(self.footer.rows, block as u64)]);
    }

    fn has_problems(&self) -> bool {
        self.archive.entries().iter().any(|entry| entry.info.problems > 0)
    }

    pub fn problems(&self) -> Result<ProblemCounts, IndexError> {
        if !self.has_problems() {
            return Ok(ProblemCounts::new());
        }
        problems::decode(&self.file.read(&[(self.footer.problems, 0)])?[0], self.archive.len())
    }

    /// Checks every byte. Between pages it asks `go_on`, with the share that is done.
    pub fn check(&self, go_on: impl FnMut(u64, u64) -> bool) -> Result<(), IndexError> {
        self.check_pages(go_on).or_else(|error| {
            self.file.storage.check_unchanged().map_err(IndexError::Unreadable).and(Err(error))
        })
    }

    fn check_pages(&self, mut go_on: impl FnMut(u64, u64) -> bool) -> Result<(), IndexError> {
        const PAGES_AT_ONCE: u64 = 1024;
        let tables = self.footer.tables();
        let total = tables.iter().map(|table| table.pages).sum();
        let mut done = 0;
        for table in tables {
            if self.file.storage.read(table.directory + 8 * table.pages, 8)?
                != table.directory.to_le_bytes()
            {
                return Err(IndexError::DAMAGED);
            }
            for first in (0..table.pages).step_by(PAGES_AT_ONCE as usize) {
                let pages = first..table.pages.min(first + PAGES_AT_ONCE);
                done += self.file.read(&pages.map(|page| (table, page)).collect::<Vec<_>>())?.len();
                if !go_on(done as u64, total) {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}
