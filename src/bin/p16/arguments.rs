//! Arguments that several commands share, and the names of default outputs.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ValueEnum;

use crate::console::{Console, Failure, is_stdout, usage};

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Level {
    /// Plain 16-bit words and no compression, for programs that map the file
    Store,
    /// Faster than zstd, and far smaller
    #[default]
    Fast,
    /// The smallest, under models of human play; for keeping and sending
    Best,
}

impl From<Level> for p16::Level {
    fn from(level: Level) -> p16::Level {
        match level {
            Level::Store => p16::Level::Store,
            Level::Fast => p16::Level::Fast,
            Level::Best => p16::Level::Best,
        }
    }
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Layout {
    /// From square, to square, promotion and mark
    #[default]
    Squares,
    /// Colour, piece, to square, promotion, check and mark
    San,
}

impl From<Layout> for p16::Layout {
    fn from(layout: Layout) -> p16::Layout {
        match layout {
            Layout::Squares => p16::Layout::Squares,
            Layout::San => p16::Layout::San,
        }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// Each game's text
    Pgn,
    /// A line of moves for each game, like e2e4
    Uci,
    /// A line of moves for each game, like Nf3
    San,
    /// A JSON object for each game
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
    /// The layout of .p16 words
    #[arg(long, value_name = "L", value_enum, default_value_t)]
    pub layout: Layout,
}

impl Printing {
    pub fn has_format(&self) -> bool {
        self.format.is_some()
    }

    /// With `--json` and no file, games are JSON lines.
    pub fn format(&self, console: &Console) -> Result<p16::Format, Failure> {
        let wants_json = console.json && is_stdout(&self.output);
        let by_name =
            self.output.extension().and_then(|name| Format::from_str(name.to_str()?, true).ok());
        Ok(
            match self.format.or(by_name).unwrap_or(if wants_json {
                Format::Jsonl
            } else {
                Format::Pgn
            }) {
                Format::Jsonl => p16::Format::Jsonl,
                _ if wants_json => {
                    return usage(
                        "--json prints games as jsonl, and no other --format goes with it",
                    );
                }
                Format::Pgn => p16::Format::Pgn,
                Format::Uci => p16::Format::Uci,
                Format::San => p16::Format::San,
                Format::P16 => p16::Format::P16(self.layout.into()),
                Format::Words => p16::Format::Words(self.layout.into()),
            },
        )
    }
}

/// Reports on games that went to a file.
pub fn report_games(console: &Console, output: &Path, games: u64) -> Result<(), Failure> {
    if is_stdout(output) {
        return Ok(());
    }
    let line = format!("{}: {}", output.display(), crate::units::count(games, "game"));
    console.summary(serde_json::json!({ "output": output.to_string_lossy(), "games": games }), line)
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or_else(|| "expected a number of seconds".to_owned())
}

/// The input's name with `extension` in place of the known ones: `x.pgn.zst` gives `x.p16a`.
/// What comes from stdin goes to stdout.
pub fn default_output(input: &Path, extension: &str) -> PathBuf {
    const KNOWN: [&[&str]; 2] = [&["zst", "zstd", "bz2", "gz", "xz", "zip"], &["pgn", "p16a"]];
    let mut output = input.to_owned();
    if input != Path::new("-") {
        for known in KNOWN {
            if output
                .extension()
                .is_some_and(|found| known.iter().any(|known| found.eq_ignore_ascii_case(known)))
            {
                output.set_extension("");
            }
        }
        output.add_extension(extension);
    }
    output
}
