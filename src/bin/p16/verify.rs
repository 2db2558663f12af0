//! `p16 verify`: checks archives, alone, against their inputs, or against a second reader.

use std::path::{Path, PathBuf};

use p16::{CrossChecked, ErrorKind, Info};
use serde::Serialize;

use crate::console::Console;
use crate::error::{CommandError, CommandResult, usage};
use crate::file_names::shown;
use crate::not_archive::Reading;
use crate::progress::Unit;
use crate::report::archive_json;
use crate::units::count;

/// How many of the games that differ a message names.
const NAMED_GAMES: usize = 20;

/// Decode everything in an archive, and check it
#[derive(clap::Args)]
pub struct Verify {
    /// The archives to check, or folders of them
    #[arg(required = true, value_name = "ARCHIVE")]
    archives: Vec<PathBuf>,
    /// Check too that the archive holds exactly this input; repeat it for an archive of several
    #[arg(long, value_name = "INPUT")]
    against: Vec<PathBuf>,
    /// Also read each game's text with pgn-reader and shakmaty, and compare the main lines
    #[arg(long)]
    cross_check: bool,
}

#[derive(Serialize)]
struct Verified<'a> {
    ok: bool,
    #[serde(flatten)]
    cross_check: Option<CrossCheckJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize)]
struct CrossCheckJson<'a> {
    agreed: u64,
    differed: u64,
    unread: u64,
    differing_games: &'a [u64],
}

#[derive(Serialize)]
struct Failed {
    archive: String,
    ok: bool,
    error: String,
}

impl Verify {
    pub fn run(self, console: &Console) -> CommandResult {
        let is_one = || matches!(&self.archives[..], [path] if p16::Selection::archives_at(path).is_ok_and(|it| it.len() == 1));
        if self.against.iter().any(|input| input.as_os_str() == "-") && !is_one() {
            return usage("stdin can be compared with one archive only");
        }
        console.for_each_archive(&self.archives, |path| self.check(console, path))
    }

    fn check(&self, console: &Console, path: &Path) -> CommandResult {
        let result = self.run_job(console, path).reading(&[path]);
        if let Err(error) = &result
            && console.json
        {
            let archive = shown(path);
            // A closed pipe must not hide the damage from the exit status.
            _ = console.print_json(Failed { archive, ok: false, error: error.to_string() });
        }
        let (info, cross_checked) = result?;
        let failure =
            cross_checked.as_ref().filter(|it| it.differed > 0).map(|it| differences(path, it));
        let cross_check = cross_checked.as_ref().map(|it| {
            let &CrossChecked { agreed, differed, unread, ref differing_games, .. } = it;
            CrossCheckJson { agreed, differed, unread, differing_games }
        });
        let error = failure.as_ref().map(ToString::to_string);
        let json = archive_json(path, &info, Verified { ok: error.is_none(), cross_check, error });
        if let Some(failure) = failure {
            _ = console.json.then(|| console.print_json(json));
            return Err(failure);
        }
        let partial = if info.partial { ", but marked as partial" } else { "" };
        let mut line = format!("{}: ok, {}{partial}", shown(path), count(info.games, "game"));
        if let Some(checked) = &cross_checked {
            line += &format!("; pgn-reader agrees on {}", count(checked.agreed, "game"));
            if checked.unread > 0 {
                line += &format!(" and cannot read {}", count(checked.unread, "game"));
            }
        }
        console.summary(json, line)
    }

    fn run_job(&self, console: &Console, path: &Path) -> p16::Result<(Info, Option<CrossChecked>)> {
        let mut job = console.job(path, Unit::Bytes);
        let checked = match (self.cross_check, &self.against[..]) {
            (false, []) => return Ok((job.verify(path)?, None)),
            (false, inputs) => return Ok((job.verify_against(path, inputs)?, None)),
            (true, []) => job.cross_check(path)?,
            (true, inputs) => job.cross_check_against(path, inputs)?,
        };
        Ok((checked.info.clone(), Some(checked)))
    }
}

fn differences(path: &Path, checked: &CrossChecked) -> CommandError {
    let named = checked.differing_games.iter().take(NAMED_GAMES);
    let numbers = named.map(u64::to_string).collect::<Vec<_>>().join(", ");
    let more = if checked.differed > NAMED_GAMES as u64 { " and more" } else { "" };
    let message = format!(
        "{}: pgn-reader reads another main line in {}: {numbers}{more}",
        shown(path),
        count(checked.differed, "game")
    );
    CommandError::new(ErrorKind::Mismatch, message)
}
