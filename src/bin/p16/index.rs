//! `p16 index`

use std::path::{Path, PathBuf};

use p16::Indexed;
use serde_json::json;

use crate::console::Console;
use crate::error::CommandResult;
use crate::not_archive::Reading;
use crate::progress::Unit;
use crate::report::index_line;

/// Build the index that answers positions, players and ids without a scan
#[derive(clap::Args)]
pub struct Index {
    /// Archives, or folders of them; x.p16i goes beside x.p16a
    #[arg(required = true, value_name = "ARCHIVE")]
    archives: Vec<PathBuf>,
}

impl Index {
    pub fn run(self, console: &Console) -> CommandResult {
        console.for_each_archive(&self.archives, |archive| index(console, archive))
    }
}

fn index(console: &Console, archive: &Path) -> CommandResult {
    let indexed = console.job(archive, Unit::Share).index(archive).reading(&[archive])?;
    let Indexed { index, games, skipped, .. } = &indexed;
    let json = json!({
        "archive": archive.to_string_lossy(),
        "index": index.path.to_string_lossy(),
        "index_bytes": index.bytes,
        "games": games,
        "skipped": skipped,
    });
    console.summary(json, index_line(&indexed))
}
