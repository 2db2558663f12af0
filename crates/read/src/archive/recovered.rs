//! Opens a file that may be damaged, as far as it can be opened. Archives that were joined end
//! to end are read as one, with their games numbered through.

use super::head::MOST_GAMES;
use super::joined::JoinedArchives;
use super::reader::{explain, not_archive};
use super::scan::BlockScanner;
use super::{ArchiveReader, BlockTable, frame};
use crate::storage::Storage;
use p16_chess::error::Result;
use p16_codec::part::OUT_OF_RANGE;
use p16_codec::{DecodeError, DecodeResult};

/// An archive, opened as far as it can be.
pub struct Recovered {
    /// The block table may have gaps, and its blocks are yet to be checked.
    pub archive: ArchiveReader,
    pub findings: Findings,
    pub on_failed_read: OnFailedRead,
}

/// What to do when a part of the file cannot be read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnFailedRead {
    Stop,
    /// Go on without it, and report it at the end.
    Skip,
}

/// What is known of a file before its blocks are checked.
#[derive(Default)]
pub struct Findings {
    /// What is wrong outside the blocks.
    pub damage: Option<String>,
    /// The first read that failed and was skipped.
    pub failed_read: Option<DecodeError>,
    /// How many archives the file holds.
    pub archives: usize,
    /// The games that the file is known to have had. The last of them may have no block.
    pub games: u64,
    /// For each archive but the last whose end is gone, how many games are numbered before the gap.
    pub gaps: Vec<u64>,
    /// Whether more games may have followed those that are known.
    pub is_open_ended: bool,
}

impl Recovered {
    pub fn new(
        name: &str,
        storage: Box<dyn Storage>,
        on_failed_read: OnFailedRead,
    ) -> Result<Recovered> {
        let mut findings = Findings { archives: 1, ..Findings::default() };
        let table = findings.find_blocks(&*storage, on_failed_read);
        let table = table.map_err(|error| explain(name, &*storage, None, error))?;
        let table = table.ok_or_else(|| not_archive(name))?;
        let archive = ArchiveReader::with_table(name, storage, table, findings.archives > 1);
        Ok(Recovered { archive, findings, on_failed_read })
    }
}

impl Findings {
    /// Records a fault, or returns it if the survey cannot go on.
    fn record(&mut self, error: DecodeError, on_failed_read: OnFailedRead) -> DecodeResult<()> {
        match error {
            DecodeError::Corrupt(cause) => _ = self.damage.get_or_insert_with(|| cause.to_owned()),
            DecodeError::Io(..) if on_failed_read == OnFailedRead::Skip => {
                self.failed_read.get_or_insert(error);
            }
            _ => return Err(error),
        }
        Ok(())
    }

    /// The stored block table, or else one made by searching the file. `None` if it is no archive.
    fn find_blocks(
        &mut self,
        storage: &dyn Storage,
        on_failed_read: OnFailedRead,
    ) -> DecodeResult<Option<BlockTable>> {
        frame::check_header(storage, 0).or_else(|error| self.record(error, on_failed_read))?;
        match BlockTable::read(storage) {
            Ok(table) => {
                self.games = table.games();
                return Ok(Some(table));
            }
            Err(error) => self.record(error, on_failed_read)?,
        }
        let mut archives = JoinedArchives::default();
        BlockScanner(storage).for_each_found_part(
            |bytes, found_part| archives.add(bytes, found_part),
            |error| self.record(error, on_failed_read),
        )?;
        if archives.is_empty() {
            self.failed_read.clone().map_or(Ok(()), Err)?;
            if !frame::has_magic(storage)? {
                return Ok(None);
            }
        }
        self.join(archives, storage).map(Some)
    }

    /// One table for all archives of the file.
    fn join(
        &mut self,
        archives: JoinedArchives,
        storage: &dyn Storage,
    ) -> DecodeResult<BlockTable> {
        let inventories = archives.into_inventories(storage);
        self.archives = inventories.len();
        let with_games = inventories.iter().filter(|inventory| inventory.games > 0).count();
        if with_games > 1 {
            self.damage = Some(format!("it holds {with_games} archives joined end to end"));
        }
        let mut table = BlockTable::default();
        for inventory in inventories {
            if self.is_open_ended {
                self.gaps.push(self.games);
            }
            let games_before = self.games;
            self.games = (games_before.checked_add(inventory.games))
                .filter(|&games| games < MOST_GAMES)
                .ok_or(OUT_OF_RANGE)?;
            self.is_open_ended = inventory.is_open_ended;
            table.is_partial |= inventory.is_partial;
            table.entries.extend(inventory.entries.into_iter().map(|mut entry| {
                entry.info.first_game += games_before;
                entry
            }));
        }
        Ok(table)
    }
}
