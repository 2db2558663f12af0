//! `p16 find` counts or prints the games that pass the filters, makes an archive of them, or splits
//! them into a file for each value of a key.

use std::path::{Path, PathBuf};

use crate::report::{OutputJson, output_json};
use p16::{ExtractOptions, Format, Found, Key, SplitOptions};
use serde::Serialize;

use crate::arguments::{Level, packing};
use crate::console::Console;
use crate::error::{CommandError, CommandResult, blame_flag, usage};
use crate::file_names::{check_output, has_extension};
use crate::filters::{Filters, Sorting};
use crate::printing::Printing;
use crate::progress::Unit;
use crate::report::{report_games, warn_of_cut_games, warn_of_name, warn_of_problems};
use crate::units::count;
use p16::internal::signals;

/// Find games by their tags, moves and positions
#[derive(clap::Args)]
#[command(mut_arg("output", |arg| arg.help("Write to this file; x.p16a makes a new archive")))]
pub struct Find {
    /// Print only how many games match
    #[arg(long, conflicts_with_all = ["output", "format", "strip", "max_plies"])]
    count: bool,
    #[command(flatten)]
    printing: Printing,
    /// How hard to pack a new archive [default: fast]
    #[arg(long, value_enum)]
    level: Option<Level>,
    /// Write a file for each player, white, black, opening, eco, speed, elo, result, termination, variant, year, month, day or tag:NAME
    #[arg(long, value_name = "KEY", requires = "output_dir", conflicts_with_all = ["output", "count"])]
    split_by: Option<String>,
    /// The folder for the files of --split-by
    #[arg(long, value_name = "DIR", requires = "split_by")]
    output_dir: Option<PathBuf>,
    #[command(flatten)]
    sorting: Sorting,
    #[command(flatten)]
    filters: Filters,
}

/// The JSON lines of `find` say where each game is from, and where it matched.
fn with_matches(format: Format) -> Format {
    if format == Format::Jsonl { Format::JsonlWithMatches } else { format }
}

fn warn_of_parts(console: &Console, found: &Found) {
    warn_of_problems(console, found.searched_in_part);
    warn_of_cut_games(console, found.printed_in_part);
}

#[derive(Serialize)]
struct Count {
    games: u64,
}

#[derive(Serialize)]
struct SplitJson<'a> {
    files: Vec<FileJson<'a>>,
}

#[derive(Serialize)]
struct FileJson<'a> {
    key: &'a Option<String>,
    #[serde(flatten)]
    file: OutputJson<()>,
}

impl Find {
    pub fn run(self, console: &Console) -> CommandResult {
        let output = &self.printing.output;
        let archive_options = self.archive_options()?;
        if let Some((key, folder)) = self.split_by.as_ref().zip(self.output_dir.as_ref()) {
            return self.split(console, key, folder, archive_options);
        }
        if let Some(options) = archive_options {
            let games = self.filters.select_in_order(console, &self.sorting)?;
            let found =
                console.job_writing(output, Unit::Steps)?.extract(&games, output, options)?;
            warn_of_parts(console, &found);
            warn_of_name(console, output, "p16a");
            return report_games(console, output, found.games);
        }
        check_output(output, None, &self.filters.archives)?;
        let format = with_matches(self.printing.format(console)?);
        let games = self.filters.select_in_order(console, &self.sorting)?;
        let found = match self.count {
            true => console.job(Path::new("find"), Unit::Steps).count(&games)?,
            false => console.job_printing(output, Unit::Steps).print(&games, output, format)?,
        };
        warn_of_parts(console, &found);
        match (self.count, console.json) {
            (true, true) => console.print_json(Count { games: found.games }),
            (true, false) => console.print(found.games),
            (false, _) => self.printing.report(console, found.games),
        }
    }

    /// `None` unless the flags ask for archives.
    fn archive_options(&self) -> Result<Option<ExtractOptions>, CommandError> {
        let printing = &self.printing;
        if !printing.asks_for_archive() && !has_extension(&printing.output, &["p16a"]) {
            return match self.level {
                Some(_) => usage("--level goes with an output named .p16a, or --format p16a"),
                None => Ok(None),
            };
        }
        if printing.changes_text() {
            return usage(
                "--strip and --max-plies write PGN, and not an archive; write a .pgn and pack it",
            );
        }
        if printing.has_other_format() {
            return usage("--format does not go with an output named .p16a");
        }
        let (level, layout) = packing(self.level.unwrap_or_default(), printing.layout)?;
        Ok(Some(ExtractOptions::new().level(level).layout(layout)))
    }

    fn split(
        &self,
        console: &Console,
        key: &str,
        folder: &Path,
        archives: Option<ExtractOptions>,
    ) -> CommandResult {
        let key = blame_flag("split-by", key, Key::new(key))?;
        let options = match archives {
            Some(options) => SplitOptions::new().archives(options),
            None => SplitOptions::new().format(with_matches(self.printing.format_of_files()?)),
        };
        let games = self.filters.select_in_order(console, &self.sorting)?;
        signals::stop_gently();
        let split = console.job(folder, Unit::Steps).split(&games, &key, folder, options)?;
        warn_of_parts(console, &split.found);
        let files = split.files.iter().filter(|_| console.json);
        let files =
            files.map(|it| FileJson { key: &it.key, file: output_json(&it.path, it.games, ()) });
        let games = split.found.games;
        let json = output_json(folder, games, SplitJson { files: files.collect() });
        let files = count(split.files.len() as u64, "file");
        console.summary(
            json,
            format_args!("{}: {} in {files}", folder.display(), count(games, "game")),
        )
    }
}
