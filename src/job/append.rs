//! What appending adds to `pack`: the archive to start from, and a journal that keeps a rerun from
//! adding an input twice if a run dies between renaming the archive and deleting its inputs.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use super::snapshot::InputSnapshot;
use crate::archive::Archive;
use crate::error::{At, Error, Result};
use crate::input::Stamp;
use crate::path::nonempty_file;
use crate::storage::Output;

/// Opens the archive that is appended to, and gives the output its permissions. `None` if there
/// is none yet. The output must be locked first, or another run's games could be missed.
pub fn open_base(path: &Path, output: &mut Output) -> Result<Option<Archive>> {
    let Some(metadata) = nonempty_file(path) else { return Ok(None) };
    output.keep_permissions_of(metadata);
    Archive::open(path).map(Some)
}

/// Whether the blocks that were appended have the same text as the last ones of `base`.
pub fn repeats_end(base: &Archive, whole: &Archive) -> Result<bool> {
    let old_blocks = base.entries().len();
    let new_blocks = whole.entries().len() - old_blocks;
    if new_blocks > old_blocks || whole.len() == base.len() {
        return Ok(false);
    }
    for block in old_blocks..old_blocks + new_blocks {
        if whole.text_checksum(block)? != whole.text_checksum(block - new_blocks)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The file `NAME.p16-appended`. Each line says that the archive with a certain stamp holds the
/// input with a certain fingerprint, so it means nothing once either file has changed.
pub struct AppendJournal {
    path: PathBuf,
    lines: HashSet<String>,
}

fn journal_line(archive: Stamp, input: &InputSnapshot) -> Option<String> {
    Some(format!("{archive:?} holds {}", input.fingerprint()?))
}

impl AppendJournal {
    pub fn open(output: &Output) -> Result<AppendJournal> {
        let path = output.side_path("p16-appended");
        let path = path.ok_or_else(|| Error::argument("only a file can be appended to"))?;
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read.at(path.display())?,
        };
        let lines = String::from_utf8_lossy(&bytes).lines().map(str::to_owned).collect();
        Ok(AppendJournal { path, lines })
    }

    pub fn holds(&self, archive: Stamp, input: &InputSnapshot) -> bool {
        journal_line(archive, input).is_some_and(|line| self.lines.contains(&line))
    }

    /// Records that the finished archive in `output` holds `inputs`. Renaming keeps its stamp.
    /// Earlier lines stay, since the run may yet die before that.
    pub fn record(&self, output: &Output, inputs: &[InputSnapshot]) -> Result<()> {
        let archive = Stamp::of(&output.metadata()?);
        let lines = inputs.iter().filter_map(|input| journal_line(archive, input));
        // The line end comes first, in case the last write was cut short.
        let text: String = lines.flat_map(|line| ["\n".to_owned(), line]).collect();
        let mut options = File::options();
        options.append(true).create(true).mode(0o600).custom_flags(libc::O_NOFOLLOW);
        let mut file = options.open(&self.path).at(self.path.display())?;
        file.write_all(text.as_bytes()).and_then(|()| file.sync_all()).at(self.path.display())
    }

    pub fn remove(self) {
        _ = fs::remove_file(self.path);
    }
}
