//! `p16 find` counts or prints the games that pass the filters, or makes an archive of them.

use std::path::Path;

use p16::{ExtractOptions, Format};

use crate::arguments::{Level, packing};
use crate::console::Console;
use crate::failure::{Outcome, usage};
use crate::file_names::{check_output, has_extension};
use crate::filters::Filters;
use crate::printing::Printing;
use crate::progress::Unit;
use crate::report::{report_games, warn_of_problems};

/// Find games by their tags, moves and positions
#[derive(clap::Args)]
#[command(mut_arg("output", |arg| arg.help("Write to this file; x.p16a makes a new archive")))]
pub struct Find {
    /// Print only how many games match
    #[arg(long, conflicts_with_all = ["output", "format"])]
    count: bool,
    #[command(flatten)]
    printing: Printing,
    /// How hard to pack a new archive [default: fast]
    #[arg(long, value_enum)]
    level: Option<Level>,
    #[command(flatten)]
    filters: Filters,
}

impl Find {
    pub fn run(self, console: &Console) -> Outcome {
        let Find { count, printing, level, filters } = self;
        let output = &printing.output;
        let makes_archive = has_extension(output, &["p16a"]);
        let archive_options = if makes_archive {
            if printing.has_format() {
                return usage("--format does not go with an output named .p16a");
            }
            let (level, layout) = packing(level.unwrap_or_default(), printing.layout)?;
            Some(ExtractOptions::new().level(level).layout(layout))
        } else {
            if level.is_some() {
                return usage("--level goes with an output named .p16a");
            }
            check_output(output, None, &filters.archives)?;
            None
        };
        let format = match printing.format(console)? {
            Format::Jsonl => Format::JsonlWithMatches,
            format => format,
        };
        let games = filters.select(console)?;
        let found = if count {
            console.job(Path::new("find"), Unit::Steps).count(&games)?
        } else if let Some(options) = archive_options {
            console.job_printing(output, Unit::Steps).extract(&games, output, options)?
        } else {
            console.job_printing(output, Unit::Steps).print(&games, output, format)?
        };
        warn_of_problems(console, found.searched_in_part);
        if count && console.json {
            console.print(serde_json::json!({ "games": found.games }))
        } else if count {
            console.print(found.games)
        } else if makes_archive {
            report_games(console, output, found.games)
        } else {
            printing.report(console, found.games)
        }
    }
}
