//! Runs a check on every block of an archive that may be damaged, and records which games are
//! lost. `verify` and `salvage` share it.

use std::ops::{Range, RangeInclusive};

use super::Job;
use p16_chess::error::{At, Error, ErrorKind, Result};
use p16_codec::{DecodeError, DecodeResult};
use p16_read::archive::{ArchiveReader, OnFailedRead, Recovered, SALVAGE_HINT};

/// The games that could not be had. They are numbered from 1.
#[derive(Default)]
pub struct Losses {
    pub games: Vec<RangeInclusive<u64>>,
    /// The games after which an unknown number are missing, where joined archives are cut.
    pub after: Vec<u64>,
    /// The first game of those that may have followed the last block that was found.
    pub from: Option<u64>,
    /// The first damage that was found.
    pub damage: Option<String>,
    /// The first read that failed, if the survey allows going on after one.
    pub failed_read: Option<Error>,
}

impl Losses {
    /// `games` are counted from 0.
    fn add(&mut self, games: Range<u64>) {
        match self.games.last_mut() {
            _ if games.is_empty() => {}
            Some(last) if *last.end() == games.start => *last = *last.start()..=games.end,
            _ => self.games.push(games.start + 1..=games.end),
        }
    }

    /// Whether every game is accounted for.
    pub fn is_empty(&self) -> bool {
        self.games.is_empty() && self.after.is_empty() && self.from.is_none()
    }

    /// An error that names every game affected, if the file is damaged.
    pub fn error(&self, name: &str) -> Option<Error> {
        let known = self.games.iter().map(|games| format!("{}-{}", games.start(), games.end()));
        let gaps = self.after.iter().map(|game| format!("any between {game} and {}", game + 1));
        let end = self.from.map(|first| format!("any from {first} on"));
        let ranges: Vec<String> = known.chain(gaps).chain(end).collect();
        let games = if ranges.is_empty() { "none".to_owned() } else { ranges.join(", ") };
        let damage = self.damage.as_ref()?;
        let cause = format!("damaged: {damage}; games affected: {games}; {SALVAGE_HINT}");
        Some(Error::at(ErrorKind::Damaged, name, cause))
    }
}

impl Job<'_> {
    /// Runs `check` on every block, and passes its results for the intact ones to `keep`, in order.
    pub(super) fn examine<T: Send + 'static>(
        &mut self,
        recovered: &Recovered,
        check: impl Fn(&ArchiveReader, usize) -> DecodeResult<T> + Send + Sync + 'static,
        mut keep: impl FnMut(T) -> Result<()>,
    ) -> Result<Losses> {
        let Recovered { archive, findings, on_failed_read } = recovered;
        let mut losses = Losses {
            games: Vec::new(),
            after: findings.gaps.clone(),
            from: findings.is_open_ended.then_some(findings.games + 1),
            damage: findings.damage.clone(),
            failed_read: findings.failed_read.clone().map(|error| archive.explain_whole(error)),
        };
        let results = archive.map_blocks(&self.runner.pool()?, 0..archive.entries().len(), check);
        let mut next_game = 0;
        for (block, (result, entry)) in results.zip(archive.entries()).enumerate() {
            losses.add(next_game..entry.info.first_game);
            next_game = entry.info.games().end;
            match result {
                Ok(checked) => keep(checked)?,
                Err(DecodeError::Corrupt(cause)) => {
                    losses.add(entry.info.games());
                    losses.damage.get_or_insert_with(|| {
                        format!("in the block at byte {}, {cause}", entry.bytes.start)
                    });
                }
                Err(error @ DecodeError::Io(..)) if *on_failed_read == OnFailedRead::Skip => {
                    losses.add(entry.info.games());
                    losses.failed_read.get_or_insert_with(|| archive.explain(block, error));
                }
                Err(error) => return Err(archive.explain(block, error)),
            }
            self.runner.report(entry.bytes.end, Some(archive.storage().len()))?;
        }
        losses.add(next_game..findings.games);
        if losses.damage.is_some() {
            archive.storage().check_unchanged().at(archive.name())?;
        }
        Ok(losses)
    }
}
