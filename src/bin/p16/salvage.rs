//! `p16 salvage` copies what is intact of an archive, and names the games that are lost.

use std::path::PathBuf;

use serde::Serialize;

use crate::console::Console;
use crate::error::CommandResult;
use crate::file_names::shown;
use crate::not_archive::Reading;
use crate::progress::Unit;
use crate::report::{archive_json, warn_of_name};
use crate::units::count;

/// Keep all that survives in a damaged archive, and name the games lost
#[derive(clap::Args)]
pub struct Salvage {
    /// The damaged archive
    archive: PathBuf,
    /// The archive to write
    #[arg(short, long, value_name = "ARCHIVE")]
    output: PathBuf,
}

#[derive(Serialize)]
struct Losses<'a> {
    lost: Vec<[u64; 2]>,
    lost_from: Option<u64>,
    lost_after: &'a [u64],
    failed_read: Option<String>,
}

impl Salvage {
    pub fn run(self, console: &Console) -> CommandResult {
        let salvaged = console
            .job_writing(&self.output, Unit::Bytes)?
            .salvage(&self.archive, &self.output)
            .reading(&[&self.archive])?;
        warn_of_name(console, &self.output, "p16a");
        let name = shown(&self.archive);
        if let Some(error) = &salvaged.failed_read {
            console.warn_of_loss(format_args!(
                "{error}; what could not be read is left out, but may be intact"
            ));
        }
        for games in &salvaged.lost {
            console.warn_of_loss(format_args!(
                "{name}: games {}-{} are lost",
                games.start(),
                games.end()
            ));
        }
        for game in &salvaged.lost_after {
            console.warn_of_loss(format_args!("{name}: the end of a joined archive is gone: any games between {game} and {} are lost", game + 1));
        }
        if let Some(first) = salvaged.lost_from {
            console.warn_of_loss(format_args!(
                "{name}: its end is gone: any games from {first} on are lost"
            ));
        }
        let losses = Losses {
            lost: salvaged.lost.iter().map(|games| [*games.start(), *games.end()]).collect(),
            lost_from: salvaged.lost_from,
            lost_after: &salvaged.lost_after,
            failed_read: salvaged.failed_read.as_ref().map(ToString::to_string),
        };
        let json = archive_json(&self.output, &salvaged.info, losses);
        let is_complete = salvaged.lost.is_empty()
            && salvaged.lost_after.is_empty()
            && salvaged.lost_from.is_none()
            && salvaged.failed_read.is_none();
        let lost = if is_complete { ", none lost" } else { "" };
        console.summary(
            json,
            format_args!(
                "{}: {} kept{lost}",
                self.output.display(),
                count(salvaged.info.games, "game")
            ),
        )
    }
}
