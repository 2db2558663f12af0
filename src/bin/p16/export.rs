//! `p16 export` writes the games that pass the filters as a Parquet or CSV file.

use std::path::PathBuf;

use p16::ExportOptions;

use crate::console::Console;
use crate::error::CommandResult;
use crate::file_names::has_extension;
use crate::filters::Filters;
use crate::progress::Unit;
use crate::report::{report_games, warn_of_name, warn_of_problems};

/// Write games as a typed table, for SQL and data frames
#[derive(clap::Args)]
pub struct Export {
    /// The file to write: CSV if it is named .csv, and else Parquet
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Only these columns, in this order, like white,black,result,moves [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    columns: Vec<String>,
    #[command(flatten)]
    filters: Filters,
}

impl Export {
    pub fn run(self, console: &Console) -> CommandResult {
        let options = ExportOptions::new().columns(self.columns.iter().map(|name| name.trim()));
        let games = self.filters.select(console)?;
        let mut job = console.job_writing(&self.output, Unit::Steps)?;
        let found = job.export(&games, &self.output, options)?;
        drop(job);
        if !has_extension(&self.output, &["csv"]) {
            warn_of_name(console, &self.output, "parquet");
        }
        warn_of_problems(console, found.searched_in_part);
        report_games(console, &self.output, found.games)
    }
}
