//! The one rule by which a job may replace an archive that it was not told to overwrite: every
//! game of the old archive lives on in the new one, and no game that was removed comes back.

use std::collections::HashMap;
use std::fmt::Display;
use std::io;
use std::path::Path;

use twox_hash::XxHash3_128;

use crate::archive::Archive;
use crate::job::Job;
use crate::job::text_match::{Relation, TextMatcher};
use crate::job::unpack::block_texts;
use crate::storage::{Output, is_start_of};
use p16_chess::error::{At, Error, ErrorKind, Result};
use p16_chess::pgn::BYTE_ORDER_MARK;
use p16_read::archive::{ArchiveReader, Segment};

/// How many games are looked for in one pass over the new archive. They take about 300 MB.
const GAMES_AT_ONCE: usize = 1 << 22;

const MAY_HOLD_OTHERS: &str =
    "is damaged, and may hold other games; `p16 salvage` keeps what survives";

/// A file that a new archive is to replace.
pub enum Outdated {
    Archive(Archive),
    /// An archive that is too damaged to be opened.
    Unreadable,
}

/// The error for an archive that stays where it is.
fn refusal(name: impl Display, reason: impl Display) -> Error {
    let cause = format!("already exists, and {reason}");
    Error::at(ErrorKind::Io(io::ErrorKind::AlreadyExists), name, cause)
}

/// A hash of each game's text, without the white space around it.
fn game_hashes(archive: &ArchiveReader, block: usize) -> Result<Vec<u128>> {
    let texts = archive.game_texts(block, |_| {}).map_err(|error| archive.explain(block, error))?;
    let hash = |game| {
        let text = archive.entries()[block].info.encoding.parsed(texts.of(game..game + 1));
        XxHash3_128::oneshot(text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&text).trim_ascii())
    };
    Ok((0..texts.games()).map(hash).collect())
}

impl Job<'_> {
    /// Fails unless the finished archive in `output` may replace the file at `path`.
    pub(super) fn check_replacement(
        &mut self,
        path: &Path,
        old: &Outdated,
        output: &mut Output,
    ) -> Result<()> {
        let new = output.read_back()?;
        match old {
            Outdated::Archive(old) => self.check_games_live_on(old, &new),
            // A copy that was cut short has nothing that the new archive lacks.
            Outdated::Unreadable
                if is_start_of(path, output.partial_file()?).at(path.display())? =>
            {
                Ok(())
            }
            Outdated::Unreadable => Err(refusal(path.display(), MAY_HOLD_OTHERS)),
        }
    }

    /// Fails with [`io::ErrorKind::AlreadyExists`] unless `new` may replace `old`.
    pub(in crate::job) fn check_games_live_on(
        &mut self,
        old: &ArchiveReader,
        new: &ArchiveReader,
    ) -> Result<()> {
        let reason = match self.reason_to_keep(old, new) {
            Err(error) if error.kind() == ErrorKind::Damaged => Some(MAY_HOLD_OTHERS.to_owned()),
            reason => reason?,
        };
        reason.map_or(Ok(()), |reason| Err(refusal(old.name(), reason)))
    }

    fn reason_to_keep(
        &mut self,
        old: &ArchiveReader,
        new: &ArchiveReader,
    ) -> Result<Option<String>> {
        for block in 0..old.entries().len() {
            let records = old.segments(block).map_err(|error| old.explain(block, error))?;
            if records.iter().any(Segment::has_removed_games) {
                return Ok(Some("games were removed from it that would come back".to_owned()));
            }
        }
        if self.starts_with(new, old)? {
            return Ok(None);
        }
        let missing = self.first_missing_game(old, new)?;
        Ok(missing.map(|game| format!("its game {game} would be lost")))
    }

    /// Whether the text of `new` starts with that of `old`.
    fn starts_with(&mut self, new: &ArchiveReader, old: &ArchiveReader) -> Result<bool> {
        let pool = self.runner.pool()?;
        // The checksums rule out most other texts, and are all that is left of a damaged block.
        let is_sound = match self.each_sealed(old, |_| Ok(())) {
            Err(error) if error.kind() == ErrorKind::Damaged => false,
            checked => checked.map(|()| true)?,
        };
        let mut matcher = if is_sound {
            TextMatcher::decoding(old, &pool)
        } else {
            TextMatcher::by_checksums(old)?
        };
        for text in block_texts(new, &pool, |text| text) {
            if let Some(relation) = matcher.feed(&text?)? {
                return Ok(relation == Relation::ArchiveIsPrefix);
            }
            self.runner.report(matcher.matched_bytes(), Some(old.info().source_bytes))?;
        }
        Ok(matcher.finish() == Relation::Equal)
    }

    /// The number of a game of `old` that `new` lacks, or has less often.
    fn first_missing_game(
        &mut self,
        old: &ArchiveReader,
        new: &ArchiveReader,
    ) -> Result<Option<u64>> {
        let pool = self.runner.pool()?;
        let hashes = |archive: &ArchiveReader| {
            archive.map_blocks(&pool, 0..archive.entries().len(), game_hashes)
        };
        let mut old_blocks = hashes(old).peekable();
        let mut numbers = 1..;
        while old_blocks.peek().is_some() {
            // For each game: its first number, and how many copies are yet to be found.
            let mut wanted: HashMap<u128, (u64, u64)> = HashMap::new();
            while wanted.len() < GAMES_AT_ONCE
                && let Some(block) = old_blocks.next()
            {
                for (hash, number) in block?.into_iter().zip(&mut numbers) {
                    wanted.entry(hash).or_insert((number, 0)).1 += 1;
                }
            }
            for (block, entry) in hashes(new).zip(new.entries()) {
                for hash in block? {
                    wanted.entry(hash).and_modify(|(_, copies)| *copies = copies.saturating_sub(1));
                }
                self.runner.report(entry.bytes.end, Some(new.storage().len()))?;
            }
            let missing = wanted.into_values().filter(|&(_, copies)| copies > 0);
            if let Some((number, _)) = missing.min() {
                return Ok(Some(number));
            }
        }
        Ok(None)
    }
}
