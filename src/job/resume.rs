//! The notes that let a killed `pack` go on: a line that says which run they belong to, and then
//! a line for each checkpoint. Nothing in them is trusted until the blocks have been checked.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{PackOptions, Problem};
use crate::archive::{BlockTable, Scanner};
use crate::error::{At, Result};
use crate::input::Stamp;
use crate::path::is_standard;
use crate::storage::FileStorage;
use crate::storage::Output;

/// How far a run had come at the end of a group.
#[derive(Clone, Debug, Default)]
pub struct Checkpoint {
    /// The chunks that are in the archive. Cutting is cheap, so they are found by cutting again.
    pub chunks: u64,
    /// The lines of the current text that they hold.
    pub lines: u64,
    pub problems: Vec<Problem>,
}

type Stored = (u64, u64, u64, Vec<(String, u64, u64, String)>);

fn to_line(checkpoint: &Checkpoint, archive_bytes: u64) -> String {
    let problems = checkpoint.problems.iter().cloned();
    let problems = problems.map(|Problem { input, game, line, cause }| (input, game, line, cause));
    let stored: Stored = (archive_bytes, checkpoint.chunks, checkpoint.lines, problems.collect());
    format!("{}\n", serde_json::json!(stored))
}

fn from_line(line: &str) -> Option<(Checkpoint, u64)> {
    let (archive_bytes, chunks, lines, problems): Stored = serde_json::from_str(line).ok()?;
    let problems =
        problems.into_iter().map(|(input, game, line, cause)| Problem { input, game, line, cause });
    Some((Checkpoint { chunks, lines, problems: problems.collect() }, archive_bytes))
}

/// All that the archive's bytes depend on. `None` if an input cannot be known again.
fn identity(inputs: &[&Path], options: &PackOptions) -> Option<String> {
    let stamp = |path: &Path| {
        let metadata =
            path.metadata().ok().filter(|metadata| metadata.is_file() && !is_standard(path))?;
        // The time of the last change of any kind cannot be set back, as the others can.
        Some(format!("{:?} {}.{}", Stamp::of(&metadata), metadata.ctime(), metadata.ctime_nsec()))
    };
    let inputs: Vec<String> = inputs.iter().map(|path| stamp(path)).collect::<Option<_>>()?;
    let program = Stamp::of(&std::env::current_exe().ok()?.metadata().ok()?);
    let (version, PackOptions { level, layout, strict, partial, .. }) =
        (env!("CARGO_PKG_VERSION"), options);
    Some(format!("p16 {version} {program:?} {level:?} {layout:?} {strict} {partial} {inputs:?}\n"))
}

pub struct Notes {
    path: PathBuf,
    /// Lines that are yet to be written. A run that reaches no checkpoint leaves no notes.
    unwritten: String,
    file: Option<File>,
    has_checkpoint: bool,
}

impl Notes {
    /// Cuts the output back to the last checkpoint that holds, or else empties it.
    /// There are no notes for a run that could not be resumed.
    pub fn open(
        output: &mut Output,
        inputs: &[&Path],
        options: &PackOptions,
    ) -> Result<(Option<Notes>, Checkpoint, BlockTable)> {
        let (mut checkpoint, mut index) = (Checkpoint::default(), BlockTable::default());
        let Some(([partial, path], identity)) = output.leftovers().zip(identity(inputs, options))
        else {
            return output.start_at(0).map(|()| (None, checkpoint, index));
        };
        let old = fs::read(&path).unwrap_or_default();
        let old = String::from_utf8_lossy(&old);
        let storage =
            File::open(partial).map(Arc::new).and_then(FileStorage::new).at(output.name())?;
        let mut unwritten = identity.clone();
        for line in old.strip_prefix(&identity).unwrap_or_default().lines() {
            let Some((next, bytes)) = from_line(line) else { break };
            if !Scanner(&storage).extend(&mut index, bytes).at(output.name())? {
                break;
            }
            unwritten += &to_line(&next, bytes);
            checkpoint = next;
        }
        let has_checkpoint = checkpoint.chunks > 0;
        let mut notes = Notes { path, unwritten, file: None, has_checkpoint };
        if has_checkpoint {
            notes.flush().at(output.name())?;
        }
        output.start_at(if has_checkpoint { index.end() } else { 0 })?;
        Ok((Some(notes), checkpoint, index))
    }

    pub fn has_checkpoint(&self) -> bool {
        self.has_checkpoint
    }

    pub fn add(&mut self, checkpoint: &Checkpoint, archive_bytes: u64) -> Result<()> {
        self.unwritten += &to_line(checkpoint, archive_bytes);
        self.has_checkpoint = true;
        self.flush().at(self.path.display())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        let lines = std::mem::take(&mut self.unwritten);
        if let Some(file) = &mut self.file {
            return file.write_all(lines.as_bytes());
        }
        // Old notes start with these same lines, so a kill at any point here loses none of them.
        let mut options = File::options();
        let file = self.file.insert(
            options.write(true).create(true).custom_flags(libc::O_NOFOLLOW).open(&self.path)?,
        );
        file.write_all(lines.as_bytes())?;
        file.set_len(lines.len() as u64)
    }
}
