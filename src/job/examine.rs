//! Goes through all that is left of an archive, and keeps account of the games that are lost.

use std::ops::RangeInclusive;

use super::Job;
use crate::archive::{Archive, Survey};
use crate::codec::Fault;
use crate::error::{Error, ErrorKind, Result};

#[derive(Default)]
pub struct Losses {
    /// By number, from 1.
    pub games: Vec<RangeInclusive<u64>>,
    /// The first game of those that may have followed the last block that was found.
    pub from: Option<u64>,
    /// The first thing found wrong.
    pub cause: Option<String>,
}

impl Losses {
    /// `games` are counted from 0.
    fn add(&mut self, games: std::ops::Range<u64>) {
        match self.games.last_mut() {
            _ if games.is_empty() => {}
            Some(last) if *last.end() == games.start => *last = *last.start()..=games.end,
            _ => self.games.push(games.start + 1..=games.end),
        }
    }

    /// An error that names every game affected, if anything is wrong.
    pub fn error(&self, name: &str) -> Option<Error> {
        let ranges = self.games.iter().map(|games| format!("{}-{}", games.start(), games.end()));
        let ranges: Vec<String> =
            ranges.chain(self.from.map(|first| format!("any from {first} on"))).collect();
        let games = if ranges.is_empty() { "none".to_owned() } else { ranges.join(", ") };
        let cause = format!("damaged: {}; games affected: {games}", self.cause.as_ref()?);
        Some(Error::at(ErrorKind::Damaged, name, cause))
    }
}

impl Job<'_> {
    /// Runs `check` on every block, and passes what it makes of the sound ones to `keep`.
    pub(super) fn examine<T: Send + 'static>(
        &mut self,
        survey: &Survey,
        check: impl Fn(&Archive, usize) -> Result<T, Fault> + Send + Sync + 'static,
        mut keep: impl FnMut(T) -> Result<()>,
    ) -> Result<Losses> {
        let (archive, shared) = (&survey.archive, survey.archive.clone());
        let mut losses = Losses { cause: survey.flaw.clone(), ..Losses::default() };
        let results =
            self.runner.pool()?.map(0..archive.entries().len(), move |block| check(&shared, block));
        let mut next_game = 0;
        for (block, (result, entry)) in results.zip(archive.entries()).enumerate() {
            losses.add(next_game..entry.info.first_game);
            next_game = entry.info.games().end;
            match result {
                Ok(sound) => keep(sound)?,
                Err(unknown @ Fault::Unknown(_)) => return Err(archive.explain(block, unknown)),
                Err(fault) => {
                    losses.add(entry.info.games());
                    losses.cause.get_or_insert_with(|| {
                        format!("in the block at byte {}, {fault}", entry.bytes.start)
                    });
                }
            }
            self.runner.report(entry.bytes.end, Some(archive.storage().len()))?;
        }
        losses.from = survey.is_open_ended.then_some(next_game + 1);
        Ok(losses)
    }
}
