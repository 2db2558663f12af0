//! `p16 find`

use std::path::Path;

use p16::ExtractOptions;

use crate::arguments::{Level, Printing, report_games};
use crate::console::{Console, Outcome, usage};
use crate::filters::{Filters, warn_of_problems};
use crate::progress::Unit;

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
        let is_named =
            |wanted: &str| output.extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
        match (is_named("p16a"), printing.has_format(), level) {
            (true, true, _) => return usage("--format does not go with an output named .p16a"),
            (false, _, Some(_)) => return usage("--level goes with an output named .p16a"),
            _ if is_named("parquet") => {
                return usage("`p16 export` writes Parquet, and takes the same filters");
            }
            _ => {}
        }
        let (format, games) = (printing.format(console)?, filters.select(console)?);
        let found = if count {
            console.job(Path::new("find"), Unit::Steps).count(&games)?
        } else if is_named("p16a") {
            let options = ExtractOptions::new()
                .level(level.unwrap_or_default().into())
                .layout(printing.layout.into());
            console.job_printing(output, Unit::Steps).extract(&games, output, options)?
        } else {
            console.job_printing(output, Unit::Steps).print(&games, output, format)?
        };
        warn_of_problems(console, found.searched_in_part);
        match (count, console.json) {
            (true, true) => console.print(serde_json::json!({ "games": found.games })),
            (true, false) => console.print(found.games),
            (false, _) => report_games(console, output, found.games),
        }
    }
}
