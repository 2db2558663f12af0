//! `p16 verify`

use std::path::PathBuf;

use serde_json::json;

use crate::console::{Console, Outcome, usage};
use crate::progress::Unit;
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
        console.for_each(&self.archives, |path| {
            let mut job = console.job(path, Unit::Bytes);
            let result = if self.against.is_empty() { job.verify(path) } else { job.verify_against(path, &self.against) };
            drop(job);
            if let Err(error) = &result
                && console.json
            {
                console.print(json!({ "archive": path.to_string_lossy(), "ok": false, "error": error.to_string() }))?;
            }
            let info = result?;
            let mut json = crate::info::to_json(path, &info);
            json["ok"] = json!(true);
            let partial = if info.partial { ", but marked as partial" } else { "" };
            console.summary(json, format_args!("{}: ok, {}{partial}", path.display(), count(info.games, "game")))
        })
    }
}
