//! `p16 unpack` writes an archive's original text, plain or compressed with zstd.

use std::path::PathBuf;

use p16::Archive;

use crate::console::Console;
use crate::error::CommandResult;
use crate::file_names::{
    check_output, default_output, has_extension, is_stdout, shown, suggests_other_format,
};
use crate::not_archive::Reading;
use crate::progress::Unit;
use crate::report::{archive_json, warn_of_name};
use crate::units::{Size, count};

/// Give back the original text, byte for byte
#[derive(clap::Args)]
pub struct Unpack {
    /// The archive to unpack
    archive: PathBuf,
    /// Write to this file, compressed if it is named .zst [default: x.pgn beside x.p16a]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write to stdout
    #[arg(short = 'c', long, conflicts_with = "output")]
    stdout: bool,
}

impl Unpack {
    pub fn run(self, console: &Console) -> CommandResult {
        let output = self.output.or(self.stdout.then(|| "-".into()));
        let output = output.unwrap_or_else(|| default_output(&self.archive, "pgn"));
        check_output(&output, Some("zst"), &[&self.archive])?;
        let archive = Archive::open(&self.archive).reading(&[&self.archive])?;
        console.job_writing(&output, Unit::Bytes)?.unpack(&archive, &output)?;
        if !has_extension(&output, &["zst"]) {
            warn_of_name(console, &output, "pgn");
        } else if suggests_other_format(&output.with_extension(""), "pgn") {
            warn_of_name(console, &output, "pgn.zst");
        }
        let info = archive.info();
        if info.partial {
            console.warn(format_args!(
                "{}: the archive is partial: it lacks some of its source",
                shown(&self.archive)
            ));
        }
        if is_stdout(&output) {
            return Ok(());
        }
        let line = format!(
            "{}: {}, {} of text",
            output.display(),
            count(info.games, "game"),
            Size(info.source_bytes)
        );
        console.summary(archive_json(&self.archive, &info, ()), line)
    }
}
