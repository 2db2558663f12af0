//! `p16 salvage`

use std::path::PathBuf;

use serde_json::json;

use crate::console::Console;
use crate::error::CommandResult;
use crate::file_names::shown;
use crate::not_archive::Reading;
use crate::progress::Unit;
use crate::report::archive_json;
use crate::report::warn_of_name;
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
        let mut json = archive_json(&self.output, &salvaged.info);
        json["lost"] =
            salvaged.lost.iter().map(|games| json!([games.start(), games.end()])).collect();
        json["lost_from"] = json!(salvaged.lost_from);
        json["lost_after"] = json!(salvaged.lost_after);
        json["failed_read"] = json!(salvaged.failed_read.as_ref().map(ToString::to_string));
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
