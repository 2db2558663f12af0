//! `p16 export` writes the games that pass the filters as a table in Parquet or CSV.

use std::path::PathBuf;

use p16::{ExportOptions, TableFormat};

use crate::console::Console;
use crate::error::{CommandResult, usage};
use crate::file_names::has_extension;
use crate::filters::{Filters, Sorting};
use crate::progress::Unit;
use crate::report::{report_games, warn_of_name, warn_of_problems};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A table with a header line
    Csv,
    /// A typed table
    Parquet,
}

/// Write games as a typed table, for SQL and data frames
#[derive(clap::Args)]
pub struct Export {
    /// The file to write, or - for stdout
    #[arg(short, long, value_name = "FILE", required_unless_present = "format")]
    output: Option<PathBuf>,
    /// How to write the table [default: csv if the output is named .csv, and else parquet]
    #[arg(long, value_name = "F")]
    format: Option<Format>,
    /// Only these columns, in this order, like white,black,result,moves [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    columns: Vec<String>,
    #[command(flatten)]
    sorting: Sorting,
    #[command(flatten)]
    filters: Filters,
}

impl Export {
    pub fn run(self, console: &Console) -> CommandResult {
        let output = &self.output.unwrap_or_else(|| "-".into());
        let (format, extension) = match (self.format, has_extension(output, &["csv"])) {
            (Some(Format::Csv), _) | (None, true) => (TableFormat::Csv, "csv"),
            (Some(Format::Parquet), _) | (None, false) => (TableFormat::Parquet, "parquet"),
        };
        if has_extension(output, &["csv", "parquet"]) && !has_extension(output, &[extension]) {
            return usage(format_args!(
                "--format {extension} does not go with the name {}",
                output.display()
            ));
        }
        let options = ExportOptions::new().columns(&self.columns).format(format);
        let games = self.filters.select_in_order(console, &self.sorting)?;
        let mut job = match format {
            TableFormat::Csv if !console.json => console.job_printing(output, Unit::Steps),
            _ => console.job_writing(output, Unit::Steps)?,
        };
        let found = job.export(&games, output, options)?;
        drop(job);
        warn_of_name(console, output, extension);
        warn_of_problems(console, found.searched_in_part);
        report_games(console, output, found.games)
    }
}
