//! The flags that say where and how games are printed, which `get`, `find` and `decode` share.

use std::path::PathBuf;

use clap::ValueEnum;
use p16::Strip;

use crate::arguments::Layout;
use crate::console::Console;
use crate::error::{CommandError, CommandResult, blame_flag, usage};
use crate::file_names::is_stdout;
use crate::report::{report_games, warn_of_name};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// Each game's text
    Pgn,
    /// The PGN standard's export format: the seven tags first, SAN, UTF-8, short lines
    Standard,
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
    /// An archive; for `find` alone
    P16a,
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
    /// Print --format standard without these: comments, variations, marks, clocks, evals, tags or all
    #[arg(long, value_name = "LIST")]
    strip: Vec<String>,
    /// Print --format standard, and cut each game after N plies
    #[arg(long, value_name = "N")]
    max_plies: Option<usize>,
    /// The layout of .p16 words [default: squares]
    #[arg(long, value_name = "L")]
    pub layout: Option<Layout>,
}

impl Printing {
    /// Whether `--format p16a` is given.
    pub fn asks_for_archive(&self) -> bool {
        self.format == Some(Format::P16a)
    }

    /// Whether the flags ask for games as text or words.
    pub fn has_other_format(&self) -> bool {
        self.format.is_some() && !self.asks_for_archive()
    }

    pub fn changes_text(&self) -> bool {
        !self.strip.is_empty() || self.max_plies.is_some()
    }

    pub fn layout(&self) -> p16::Layout {
        self.layout.unwrap_or_default().into()
    }

    /// The format that `--format`, `--strip` or `--max-plies` names, else the output's extension, else `--json`,
    /// else PGN.
    fn chosen_format(&self, must_be_json: bool) -> Format {
        let by_extension = (self.output.extension())
            .and_then(|name| Format::from_str(name.to_str()?, true).ok())
            .filter(|format| !matches!(format, Format::P16a | Format::Standard));
        let by_strip = self.changes_text().then_some(Format::Standard);
        let default = if must_be_json { Format::Jsonl } else { Format::Pgn };
        self.format.or(by_strip).or(by_extension).unwrap_or(default)
    }

    /// `--json` applies to whatever goes to stdout: the games, or else the report on them.
    fn must_be_json(&self, console: &Console) -> bool {
        console.json && is_stdout(&self.output)
    }

    /// The format to print in, unless the flags contradict each other.
    pub fn format(&self, console: &Console) -> Result<p16::Format, CommandError> {
        self.checked_format(self.must_be_json(console))
    }

    /// Like `format`, for games that go to files whatever `--output` says.
    pub fn format_of_files(&self) -> Result<p16::Format, CommandError> {
        self.checked_format(false)
    }

    fn checked_format(&self, must_be_json: bool) -> Result<p16::Format, CommandError> {
        let list = self.strip.join(",");
        Ok(match self.chosen_format(must_be_json) {
            format if must_be_json && format != Format::Jsonl => {
                return usage("--json prints games as jsonl, and no other --format goes with it");
            }
            Format::Pgn | Format::Standard if self.changes_text() => {
                let strip = match self.strip.is_empty() {
                    true => Strip::default(),
                    false => blame_flag("strip", &list, Strip::new(&list))?,
                };
                p16::Format::Standard(self.max_plies.map_or(strip, |plies| strip.max_plies(plies)))
            }
            _ if !self.strip.is_empty() => return usage("--strip goes with PGN alone"),
            _ if self.changes_text() => return usage("--max-plies goes with PGN alone"),
            Format::P16a => {
                return usage("--format p16a goes with `find -o` and `find --split-by`");
            }
            Format::Jsonl => p16::Format::Jsonl,
            Format::Pgn => p16::Format::Pgn,
            Format::Standard => p16::Format::Standard(Strip::default()),
            Format::Uci => p16::Format::Uci,
            Format::San => p16::Format::San,
            Format::P16 => p16::Format::P16(self.layout()),
            Format::Words => p16::Format::Words(self.layout()),
        })
    }

    /// Reports on the games that were printed, and on an output whose name does not fit them.
    pub fn report(&self, console: &Console, games: u64) -> CommandResult {
        let format = match self.chosen_format(self.must_be_json(console)) {
            Format::Standard => Format::Pgn,
            format => format,
        };
        let format = format.to_possible_value().expect("no format is skipped");
        warn_of_name(console, &self.output, format.get_name());
        report_games(console, &self.output, games)
    }
}
