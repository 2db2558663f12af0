//! `p16 verify`

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::console::Console;
use crate::failure::{Outcome, usage};
use crate::not_archive::Reading;
use crate::progress::Unit;
use crate::report::archive_json;
use crate::units::count;

/// Decode everything in an archive, and check it
#[derive(clap::Args)]
pub struct Verify {
    /// The archives to check
    #[arg(required = true, value_name = "ARCHIVE")]
    archives: Vec<PathBuf>,
    /// Check too that the archive holds exactly this input; repeat it for an archive of several
    #[arg(long, value_name = "INPUT")]
    against: Vec<PathBuf>,
}

impl Verify {
    pub fn run(self, console: &Console) -> Outcome {
        if self.archives.len() > 1 && self.against.iter().any(|input| input.as_os_str() == "-") {
            return usage("stdin can be compared with one archive only");
        }
        console.for_each(&self.archives, |path| self.check(console, path))
    }

    fn check(&self, console: &Console, path: &Path) -> Outcome {
        let result = match &self.against[..] {
            [] => console.job(path, Unit::Bytes).verify(path),
            inputs => console.job(path, Unit::Bytes).verify_against(path, inputs),
        };
        let result = result.reading(&[path]);
        if let Err(error) = &result
            && console.json
        {
            let (archive, error) = (path.to_string_lossy(), error.to_string());
            // A closed pipe must not hide the damage from the exit status.
            _ = console.print(json!({ "archive": archive, "ok": false, "error": error }));
        }
        let info = result?;
        let mut json = archive_json(path, &info);
        json["ok"] = json!(true);
        let partial = if info.partial { ", but marked as partial" } else { "" };
        let games = count(info.games, "game");
        console.summary(json, format_args!("{}: ok, {games}{partial}", path.display()))
    }
}
