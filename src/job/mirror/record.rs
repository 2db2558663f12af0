//! The record of a month: a small JSON file that says which dump its archive was made from.
//! Its fields are a format that users have stored, and `docs/cron.md` lists them.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde_json::{Value, json};

use crate::archive::Info;
use crate::error::{At, Result};
use crate::storage::{Content, Output};

#[derive(Clone, PartialEq)]
pub struct Record(Value);

/// An archive's length, and its modification time in nanoseconds.
fn stamp(archive: &Path) -> Result<Value> {
    let file = archive.metadata().at(archive.display())?;
    let nanoseconds = file.mtime().saturating_mul(1_000_000_000).saturating_add(file.mtime_nsec());
    Ok(json!([file.len(), nanoseconds]))
}

fn totals(info: &Info) -> Value {
    json!({ "games": info.games, "source_bytes": info.source_bytes })
}

impl Record {
    /// Says that the archive is damaged, or is being replaced.
    pub fn pending() -> Record {
        Record(json!({ "pending": true }))
    }

    pub fn done(sha256: [u8; 32], archive: &Path, info: &Info) -> Result<Record> {
        let sha256 = hex::encode(sha256);
        Ok(Record(json!({ "sha256": sha256, "totals": totals(info), "stamp": stamp(archive)? })))
    }

    /// `None` if the file is missing or garbled.
    pub fn load(path: &Path) -> Result<Option<Record>> {
        let bytes = match std::fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            bytes => bytes.at(path.display())?,
        };
        let has_fields = |value: &Value| value.as_object().is_some_and(|it| !it.is_empty());
        Ok(serde_json::from_slice(&bytes).ok().filter(has_fields).map(Record))
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let mut output = Output::open(path, Content::Text, &[] as &[&Path], true)?;
        output.start_at(0)?;
        output.put(format!("{}\n", self.0).as_bytes())?;
        output.commit()
    }

    pub fn is_pending(&self) -> bool {
        self.0.get("pending").is_some()
    }

    pub fn sha256(&self) -> Option<[u8; 32]> {
        hex::FromHex::from_hex(self.0["sha256"].as_str()?).ok()
    }

    pub fn has_totals_of(&self, info: &Info) -> bool {
        self.0["totals"] == totals(info)
    }

    pub fn has_stamp_of(&self, archive: &Path) -> Result<bool> {
        Ok(self.0["stamp"] == stamp(archive)?)
    }
}
