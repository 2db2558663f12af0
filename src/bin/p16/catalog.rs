//! `p16 catalog` writes the file that lets a web server serve a folder of archives.

use std::path::PathBuf;

use p16::Cataloged;
use serde::Serialize;

use crate::console::Console;
use crate::error::CommandResult;
use crate::progress::Unit;
use crate::units::count;

/// List a folder's archives in catalog.json, so that any web server can publish the folder
#[derive(clap::Args)]
pub struct Catalog {
    /// The folder of archives
    folder: PathBuf,
}

#[derive(Serialize)]
struct CatalogJson {
    catalog: String,
    archives: u64,
    games: u64,
}

impl Catalog {
    pub fn run(self, console: &Console) -> CommandResult {
        let Cataloged { path, archives, games, .. } =
            console.job(&self.folder, Unit::Steps).catalog(&self.folder)?;
        let catalog = path.display().to_string();
        let line =
            format!("{catalog}: {} with {}", count(archives, "archive"), count(games, "game"));
        console.summary(CatalogJson { catalog, archives, games }, line)
    }
}
