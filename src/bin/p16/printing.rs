//! The flags that say where and how games are printed, which `get`, `find` and `decode` share.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::arguments::Layout;
use crate::console::Console;
use crate::failure::{Failure, Outcome, usage};
use crate::file_names::is_stdout;
use crate::report::{report_games, warn_of_name};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// Each game's text
    Pgn,
    /// A line of moves for each game, like e2e4
    Uci,
    /// A line of moves for each game, like Nf3
    San,
    /// A JSON object for each game
    #[value(alias = "json", alias = "ndjson")]
    Jsonl,
    /// Bare .p16 games
    P16,
    /// Each 16-bit word, field by field
    Words,
}

/// Where and how games are printed.
#[derive(clap::Args)]
pub struct Printing {
    /// Write to this file
    #[arg(short, long, value_name = "FILE", default_value = "-", hide_default_value = true)]
    pub output: PathBuf,
    /// How to print games [default: by the output's extension, else pgn]
    #[arg(long, value_name = "F")]
    format: Option<Format>,
    /// The layout of .p16 words [default: squares]
    #[arg(long, value_name = "L")]
    pub layout: Option<Layout>,
}

impl Printing {
    pub fn has_format(&self) -> bool {
        self.format.is_some()
    }

    pub fn layout(&self) -> p16::Layout {
        self.layout.unwrap_or_default().into()
    }

    /// The format that `--format` names, else the output's extension, else `--json`, else PGN.
    fn chosen_format(&self, console: &Console) -> Format {
        let by_extension =
            self.output.extension().and_then(|name| Format::from_str(name.to_str()?, true).ok());
        let default = if self.must_be_json(console) { Format::Jsonl } else { Format::Pgn };
        self.format.or(by_extension).unwrap_or(default)
    }

    /// `--json` applies to whatever goes to stdout: the games, or else the report on them.
    fn must_be_json(&self, console: &Console) -> bool {
        console.json && is_stdout(&self.output)
    }

    /// The format to print in, unless the flags contradict each other.
    pub fn format(&self, console: &Console) -> Result<p16::Format, Failure> {
        Ok(match self.chosen_format(console) {
            Format::Jsonl => p16::Format::Jsonl,
            _ if self.must_be_json(console) => {
                return usage("--json prints games as jsonl, and no other --format goes with it");
            }
            Format::Pgn => p16::Format::Pgn,
            Format::Uci => p16::Format::Uci,
            Format::San => p16::Format::San,
            Format::P16 => p16::Format::P16(self.layout()),
            Format::Words => p16::Format::Words(self.layout()),
        })
    }

    /// Reports on the games that were printed, and on an output whose name does not fit them.
    pub fn report(&self, console: &Console, games: u64) -> Outcome {
        let format = self.chosen_format(console).to_possible_value().expect("no format is skipped");
        warn_of_name(console, &self.output, format.get_name());
        report_games(console, &self.output, games)
    }
}
