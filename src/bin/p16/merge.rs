//! `p16 merge`: joins archives, and reports the totals of the result.

use std::path::PathBuf;

use crate::console::Console;
use crate::error::CommandResult;
use crate::not_archive::Reading;
use crate::progress::Unit;
use crate::report::{archive_json, warn_of_name};
use crate::units::{Size, count};

/// Join archives, without encoding again
#[derive(clap::Args)]
pub struct Merge {
    /// The archives to join, or folders of them, in order; they may have different levels
    #[arg(required = true, value_name = "ARCHIVE")]
    archives: Vec<PathBuf>,
    /// The archive to write
    #[arg(short, long, value_name = "ARCHIVE")]
    output: PathBuf,
}

impl Merge {
    pub fn run(self, console: &Console) -> CommandResult {
        let info = console
            .job_writing(&self.output, Unit::Bytes)?
            .merge(&self.archives, &self.output)
            .reading(&self.archives)?;
        warn_of_name(console, &self.output, "p16a");
        let partial = if info.partial { ", marked as partial since one of them is" } else { "" };
        let line = format!(
            "{}: {}, {}{partial}",
            self.output.display(),
            count(info.games, "game"),
            Size(info.archive_bytes)
        );
        console.summary(archive_json(&self.output, &info, ()), line)
    }
}
