//! `p16 repack`: packs the text of each archive again, in place or to another name.

use std::path::{Path, PathBuf};
use std::time::Instant;

use p16::{RepackOptions, Selection};

use crate::arguments::{Layout, Level, packing};
use crate::console::Console;
use crate::error::{CommandResult, usage};
use crate::not_archive::Reading;
use crate::packed::report_packed;
use crate::progress::Unit;
use crate::report::{level, warn_of_name};
use crate::units::{Size, count};

/// Read an archive's text afresh and pack it again, perhaps at another level
#[derive(clap::Args)]
pub struct Repack {
    /// Archives, or folders of them; each is replaced only once the new one is proved equal
    #[arg(required = true, value_name = "ARCHIVE")]
    archives: Vec<PathBuf>,
    /// Write to this archive, and leave the old one alone
    #[arg(short, long, value_name = "ARCHIVE")]
    output: Option<PathBuf>,
    /// How hard to pack [default: as before]
    #[arg(long, value_enum)]
    level: Option<Level>,
    /// The layout of the words at level store [default: as before, or squares]
    #[arg(long, value_name = "L")]
    layout: Option<Layout>,
}

impl Repack {
    pub fn run(self, console: &Console) -> CommandResult {
        let is_one = |path| Selection::archives_at(path).map(|archives| archives.len() == 1);
        if self.output.is_some() && (self.archives.len() > 1 || !is_one(&self.archives[0])?) {
            return usage("-o takes one archive; `p16 merge` joins several");
        }
        let mut options = RepackOptions::new();
        if let Some(level) = self.level {
            options = options.level(packing(level, self.layout)?.0);
        }
        if let Some(layout) = self.layout {
            options = options.layout(layout.into());
        }
        console.for_each_archive(&self.archives, |archive| {
            let output = self.output.as_deref().unwrap_or(archive);
            repack(console, archive, output, options.clone())
        })
    }
}

fn repack(
    console: &Console,
    archive: &Path,
    output: &Path,
    options: RepackOptions,
) -> CommandResult {
    let started = Instant::now();
    let packed = console
        .job_writing(output, Unit::Bytes)?
        .repack(archive, output, options)
        .reading(&[archive])?;
    warn_of_name(console, output, "p16a");
    let json = report_packed(console, output, &packed, started.elapsed().as_secs_f64(), ());
    let info = &packed.info;
    let line = format!(
        "{}: {}, {} at level {}{}",
        output.display(),
        count(info.games, "game"),
        Size(info.archive_bytes),
        level(info),
        if info.partial { ", still partial" } else { "" }
    );
    console.summary(json, line)
}
