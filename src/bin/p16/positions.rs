//! `p16 positions` writes a row for each move of the games that pass the filters.

use std::path::PathBuf;
use std::time::Duration;

use crate::report::output_json;
use clap::ValueEnum;
use p16::{PositionFormat, PositionOptions};
use serde::Serialize;

use crate::console::{Console, parse_seconds};
use crate::error::{CommandError, CommandResult, blame_flag, usage};
use crate::file_names::{check_output, has_extension, is_stdout};
use crate::filters::Filters;
use crate::progress::Unit;
use crate::report::{warn_of_name, warn_of_problems};
use crate::units::count;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// The position before each move
    Fen,
    /// The same without the move counters
    Epd,
    /// A table with a header line
    Csv,
    /// A JSON object for each row
    #[value(alias = "json", alias = "ndjson")]
    Jsonl,
    /// A typed table
    #[cfg(feature = "parquet")]
    Parquet,
}

/// Write a row for each move: the position, the move, ratings, clock and evaluation
#[derive(clap::Args)]
pub struct Positions {
    /// Write to this file
    #[arg(short, long, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    /// How to write rows [default: by the output's extension, else csv with --columns, else fen]
    #[arg(long, value_name = "F")]
    format: Option<Format>,
    /// Only these columns, in this order, like fen,move,elo [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    columns: Vec<String>,
    /// Only the rows at these plies, like 10..; ply 0 is the start
    #[arg(long, value_name = "RANGE")]
    ply: Option<String>,
    /// Drop the rows in which the mover is known to have less time than this
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    min_clock: Option<Duration>,
    /// Only the rows at which the filters of positions and moves matched
    #[arg(long)]
    matching: bool,
    /// Only the rows whose evaluation is in this range of centipawns, like -30..30
    #[arg(long, value_name = "RANGE", allow_hyphen_values = true)]
    eval: Option<String>,
    /// Then only the first row of each position
    #[arg(long)]
    distinct: bool,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Serialize)]
struct PositionsJson {
    positions: u64,
}

impl Positions {
    fn chosen_format(&self, console: &Console) -> Result<Format, CommandError> {
        let extension = self.output.extension().and_then(|name| name.to_str());
        let by_extension = extension.and_then(|name| Format::from_str(name, true).ok());
        let must_be_json = console.json && is_stdout(&self.output);
        match self.format.or(by_extension) {
            None | Some(Format::Jsonl) if must_be_json => Ok(Format::Jsonl),
            _ if must_be_json => {
                usage("--json prints rows as jsonl, and no other --format goes with it")
            }
            Some(format) => Ok(format),
            None if self.columns.is_empty() => Ok(Format::Fen),
            None => Ok(Format::Csv),
        }
    }

    pub fn run(self, console: &Console) -> CommandResult {
        let output = &self.output;
        let format = self.chosen_format(console)?;
        let name = format.to_possible_value().expect("no format is skipped");
        let name = name.get_name();
        if has_extension(output, &["parquet"]) && name != "parquet" {
            return usage(format_args!("cannot write {name} to an output named .parquet"));
        }
        if !has_extension(output, &["parquet", "csv"]) {
            check_output(output, None, &self.filters.archives)?;
        }
        let mut options = PositionOptions::new()
            .columns(&self.columns)
            .matching(self.matching)
            .distinct(self.distinct)
            .format(match format {
                Format::Fen => PositionFormat::Fen,
                Format::Epd => PositionFormat::Epd,
                Format::Csv => PositionFormat::Csv,
                Format::Jsonl => PositionFormat::Jsonl,
                #[cfg(feature = "parquet")]
                Format::Parquet => PositionFormat::Parquet,
            });
        if let Some(range) = &self.ply {
            options = blame_flag("ply", range, options.ply(range))?;
        }
        if let Some(range) = &self.eval {
            options = blame_flag("eval", range, options.eval(range))?;
        }
        if let Some(least) = self.min_clock {
            options = options.min_clock(least);
        }
        let games = self.filters.select(console)?;
        let totals =
            console.job_printing(output, Unit::Steps).positions(&games, output, options)?;
        warn_of_name(console, output, name);
        warn_of_problems(console, totals.searched_in_part);
        if is_stdout(output) {
            return Ok(());
        }
        let (games, positions) = (totals.games, totals.positions);
        console.summary(
            output_json(output, games, PositionsJson { positions }),
            format_args!(
                "{}: {} of {}",
                output.display(),
                count(positions, "position"),
                count(games, "game")
            ),
        )
    }
}
