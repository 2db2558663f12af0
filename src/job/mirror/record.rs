//! The record of a month: a small JSON file that says which dump its archive was made from.
//! Its fields are a format that users have stored, and `docs/cron.md` lists them.

use std::io;
use std::ops::Not;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::archive::Archive;
use crate::storage::{Content, Output};
use crate::sys::{FileInfo, Stamp};
use p16_chess::error::{At, Result};
use p16_read::archive::SegmentState;

/// The length and the time of an archive's `Stamp`. Unlike the rest, they survive a move to another disk.
pub fn stamp_of(archive: &Path) -> Result<(u64, i64)> {
    let Stamp { len, modified, .. } = FileInfo::at(archive).at(archive.display())?.stamp;
    Ok((len, modified))
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    games: u64,
    source_bytes: u64,
}

impl Totals {
    pub fn of(archive: &Archive) -> Totals {
        Totals { games: archive.len(), source_bytes: archive.info().source_bytes }
    }
}

/// A dump that was fetched, and the archive that it was not allowed to replace.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Refused {
    pub sha256: String,
    pub stamp: (u64, i64),
    pub error: String,
}

/// A month that has no record has the default, in which nothing is known.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The archive is damaged, or is being replaced.
    #[serde(skip_serializing_if = "Not::not")]
    pub pending: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    /// The totals of the dump.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub totals: Option<Totals>,
    /// The checksum of the dump's text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crc32: Option<u32>,
    /// The stamp of the archive when it was last read in full.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stamp: Option<(u64, i64)>,
    /// The archive was taken on trust, so it may hold other games than the dump's.
    #[serde(skip_serializing_if = "Not::not")]
    pub adopted: bool,
    /// Games were appended to the archive, or removed from it.
    #[serde(skip_serializing_if = "Not::not")]
    pub changed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refused: Option<Refused>,
}

/// How an archive relates to the dump of a record.
#[derive(Clone, Copy, PartialEq)]
pub enum Holding {
    /// It has that text and no other.
    Exactly,
    /// It was made from that text, and then games were appended or removed.
    Changed,
    Other,
}

/// The length and the CRC-32 of the text that an archive's first segments were made from. It takes
/// segments until they have `len` bytes, and also tells whether their games are all there.
fn first_text(archive: &Archive, len: u64) -> Result<(u64, u32, bool)> {
    let (mut found, mut crc, mut is_whole) = (0, crc32fast::Hasher::new(), true);
    for block in 0..archive.entries().len() {
        for segment in archive.segments(block).map_err(|error| archive.explain(block, error))? {
            if found < len && segment.state != SegmentState::Outgrown {
                let len = segment.len as u64;
                crc.combine(&crc32fast::Hasher::new_with_initial_len(segment.checksum, len));
                found += len;
                is_whole &= !segment.has_removed_games();
            }
        }
    }
    Ok((found, crc.finalize(), is_whole))
}

impl Record {
    /// The record of a dump, from an archive that holds exactly its text. It lacks a stamp.
    pub fn of_dump(sha256: [u8; 32], archive: &Archive) -> Result<Record> {
        let (_, crc32, _) = first_text(archive, u64::MAX)?;
        let (sha256, totals) = (Some(hex::encode(sha256)), Some(Totals::of(archive)));
        Ok(Record { sha256, totals, crc32: Some(crc32), ..Record::default() })
    }

    /// A file that is missing or garbled gives the default.
    pub fn load(path: &Path) -> Result<Record> {
        let bytes = match std::fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            bytes => bytes.at(path.display())?,
        };
        Ok(serde_json::from_slice(&bytes).unwrap_or_default())
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let mut output = Output::create(path, Content::Text, &[] as &[&Path], true)?;
        output.put(&serde_json::to_vec(self).unwrap_or_default())?;
        output.put(b"\n")?;
        output.commit()
    }

    /// The SHA-256 of the dump.
    pub fn sha256(&self) -> Option<[u8; 32]> {
        hex::FromHex::from_hex(self.sha256.as_ref()?).ok()
    }

    /// It goes by lengths and checksums, and decodes nothing.
    pub fn holding(&self, archive: &Archive) -> Result<Holding> {
        let Some(totals) = self.totals else { return Ok(Holding::Other) };
        let has_totals = totals == Totals::of(archive);
        let (len, crc32, is_whole) = first_text(archive, totals.source_bytes)?;
        let starts_with_dump =
            len == totals.source_bytes && self.crc32.is_none_or(|it| it == crc32);
        let has_no_more = is_whole && archive.info().source_bytes == len;
        Ok(match starts_with_dump {
            // A repack may divide the same text into other games, but only a checksum shows that.
            true if has_no_more && (has_totals || self.crc32.is_some()) => Holding::Exactly,
            true if !has_no_more => Holding::Changed,
            _ => Holding::Other,
        })
    }
}
