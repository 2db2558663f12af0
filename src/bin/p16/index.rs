//! `p16 index` builds the index of each archive, unless it is current.

use std::path::{Path, PathBuf};

use p16::Indexed;
use serde::Serialize;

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

#[derive(Serialize)]
struct IndexJson {
    archive: String,
    index: String,
    index_bytes: u64,
    games: u64,
    skipped: bool,
}

impl Index {
    pub fn run(self, console: &Console) -> CommandResult {
        console.for_each_archive(&self.archives, |archive| index(console, archive))
    }
}

fn index(console: &Console, archive: &Path) -> CommandResult {
    let indexed = console.job(archive, Unit::Share).index(archive).reading(&[archive])?;
    let Indexed { ref index, games, skipped, .. } = indexed;
    let ([archive, index], index_bytes) =
        ([archive, &index.path].map(|it| it.display().to_string()), index.bytes);
    let json = IndexJson { archive, index, index_bytes, games, skipped };
    console.summary(json, index_line(&indexed))
}
