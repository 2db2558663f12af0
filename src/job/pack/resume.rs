//! The log that lets a killed `pack` continue: a line that identifies the run, then a line for
//! each checkpoint. A checkpoint counts only if its blocks pass their checksums, and the packer
//! then checks that they hold the text that it skips, or that a download is of the same version.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::options::PackOptions;
use super::snapshot::{InputIdentity, InputSnapshot};
use super::text_hash::TextHash;
use crate::input::RestartPoint;
use crate::job::Problem;
use crate::storage::{Output, Version};
use crate::sys::{AccessLimit, Stamp};
use p16_chess::error::{At, Result};
use p16_codec::Level;
use p16_read::archive::{BlockScanner, BlockTable};

/// How far a run had come at the end of a group.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Checkpoint {
    /// The chunks that are in the archive. Cutting is cheap, so they are found by cutting again.
    pub chunks: u64,
    /// The lines of the current text that they hold.
    pub lines: u64,
    pub problems: Vec<Problem>,
    /// The hash of the text so far, if the run is to prove its archive by it.
    pub text_hash: TextHash,
    /// Where a download can go on, and the version of its file.
    pub restart: Option<(RestartPoint, Version)>,
}

/// A line has a checksum, and then as JSON a checkpoint and the archive's length there.
fn to_line(checkpoint: &Checkpoint, archive_bytes: u64) -> String {
    let json = serde_json::to_string(&(checkpoint, archive_bytes)).unwrap_or_default();
    format!("{:08x} {json}\n", crc32fast::hash(json.as_bytes()))
}

/// Nothing but the checksum shows that a restart point is right.
fn from_line(line: &str) -> Option<(Checkpoint, u64)> {
    let (checksum, json) = line.split_once(' ')?;
    let is_intact = u32::from_str_radix(checksum, 16) == Ok(crc32fast::hash(json.as_bytes()));
    serde_json::from_str(json).ok().filter(|_| is_intact)
}

/// The log's first line: all that the archive depends on.
#[derive(Serialize)]
struct RunIdentity {
    version: &'static str,
    /// The level is `None` for an append that takes the level of its archive.
    level: Option<&'static str>,
    layout: &'static str,
    strict: bool,
    partial: bool,
    append: bool,
    block_per_input: bool,
    proves_download: bool,
    hashes_download: bool,
    base: Option<Stamp>,
    inputs: Vec<InputIdentity>,
}

/// `None` if an input is a stream.
fn run_identity(
    inputs: &[InputSnapshot],
    options: &PackOptions,
    base: Option<Stamp>,
) -> Option<String> {
    let level =
        if options.append { options.level } else { options.level.or(Some(Level::default())) };
    let identity = RunIdentity {
        version: env!("CARGO_PKG_VERSION"),
        level: level.map(Level::name),
        layout: options.layout.name(),
        strict: options.strict,
        partial: options.partial,
        append: options.append,
        block_per_input: options.block_per_input,
        proves_download: options.proves_download,
        hashes_download: options.hashes_download(),
        base,
        inputs: inputs.iter().map(InputSnapshot::identity).collect::<Option<_>>()?,
    };
    Some(serde_json::to_string(&identity).ok()? + "\n")
}

pub struct CheckpointLog {
    /// The log's path and its first line. `None` for a run that could not be resumed.
    run: Option<(PathBuf, String)>,
    /// The log's file is created at the first checkpoint.
    file: Option<File>,
}

impl CheckpointLog {
    /// `base` is the stamp of the archive that is appended to.
    pub fn new(
        output: &Output,
        inputs: &[InputSnapshot],
        options: &PackOptions,
        base: Option<Stamp>,
    ) -> CheckpointLog {
        let run = output.checkpoint_path().zip(run_identity(inputs, options, base));
        CheckpointLog { run, file: None }
    }

    /// Truncates the output to the last valid checkpoint of an earlier run, if there is one.
    /// Returns that checkpoint and the blocks before it.
    pub fn resume(&mut self, output: &mut Output) -> Result<Option<(Checkpoint, BlockTable)>> {
        let Some((path, identity)) = &self.run else { return Ok(None) };
        let old_log = fs::read(path).unwrap_or_default();
        let old_log = String::from_utf8_lossy(&old_log);
        let storage = output.contents()?;
        let mut table = BlockTable::default();
        let mut valid_lines = String::new();
        let mut last = None;
        for line in old_log.strip_prefix(identity).unwrap_or_default().lines() {
            let Some((checkpoint, archive_bytes)) = from_line(line) else { break };
            if !BlockScanner(&storage).extend(&mut table, archive_bytes).at(output.name())? {
                break;
            }
            valid_lines += &to_line(&checkpoint, archive_bytes);
            last = Some(checkpoint);
        }
        let Some(last) = last.filter(|_| !table.entries.is_empty()) else { return Ok(None) };
        self.write(&valid_lines)?;
        output.start_at(table.end())?;
        Ok(Some((last, table)))
    }

    /// Empties the output and the log.
    pub fn start_afresh(&mut self, output: &mut Output) -> Result<()> {
        self.file = None;
        output.start_at(0)
    }

    pub fn has_checkpoint(&self) -> bool {
        self.file.is_some()
    }

    /// Whether checkpoints are recorded at all.
    pub fn is_active(&self) -> bool {
        self.run.is_some()
    }

    pub fn add(&mut self, checkpoint: &Checkpoint, archive_bytes: u64) -> Result<()> {
        self.write(&to_line(checkpoint, archive_bytes))
    }

    fn write(&mut self, lines: &str) -> Result<()> {
        let Some((path, identity)) = &self.run else { return Ok(()) };
        if let Some(file) = &mut self.file {
            return file.write_all(lines.as_bytes()).at(path.display());
        }
        // An old log starts with these same bytes, so it is truncated only after the write.
        let text = format!("{identity}{lines}");
        let file = self.file.insert(AccessLimit::private().open(path).at(path.display())?);
        file.write_all(text.as_bytes())
            .and_then(|()| file.set_len(text.len() as u64))
            .at(path.display())
    }
}
