//! `p16 compare` prints the sizes and speeds that the library measures, as a table or as JSON.

use std::path::{Path, PathBuf};

use indicatif::HumanCount;
use p16::{CompareOptions, Comparison, Trial};
use serde::Serialize;

use crate::console::Console;
use crate::error::CommandResult;
use crate::file_names::is_stdout;
use crate::progress::Unit;
use crate::report::warn_of_name;
use crate::units::{Size, count, ratio};
use p16_read::table::text::JsonObject;

/// Measure sizes and speeds against PGN and general compressors
#[derive(clap::Args)]
pub struct Compare {
    /// A PGN file, plain or compressed
    input: PathBuf,
    /// Measure about this much of the start of the text, such as 500k, 100M or 2G
    #[arg(long, value_name = "SIZE", default_value = "16M", value_parser = parse_size)]
    sample: u64,
    /// Measure all of the text; xz and zstd -19 each take a second or two for each MB
    #[arg(long, conflicts_with = "sample")]
    all: bool,
    /// Also draw a chart of the sizes, and of where the archive's bytes go
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

fn parse_size(text: &str) -> Result<u64, String> {
    let text = text.trim_end_matches(['B', 'b']).to_ascii_lowercase();
    let units = [("k", 1e3), ("m", 1e6), ("g", 1e9), ("", 1.0)];
    let bytes = units
        .into_iter()
        .find_map(|(suffix, unit)| Some(text.strip_suffix(suffix)?.parse::<f64>().ok()? * unit));
    bytes
        .filter(|&bytes| bytes >= 1.0)
        .map(|bytes| bytes as u64)
        .ok_or_else(|| "expected a size such as 100M".to_owned())
}

#[derive(Serialize)]
struct ComparisonJson<'a> {
    games: u64,
    source_bytes: u64,
    sampled: bool,
    unfit_games: u64,
    rows: Vec<TrialJson<'a>>,
}

#[derive(Serialize)]
struct TrialJson<'a> {
    name: &'a str,
    bytes: u64,
    games: u64,
    source_bytes: u64,
    lossless: bool,
    pack_seconds: f64,
    unpack_seconds: f64,
    columns: JsonObject<String, u64>,
}

fn to_json(comparison: &Comparison) -> ComparisonJson<'_> {
    let rows = comparison.rows.iter().map(|row| TrialJson {
        name: &row.name,
        bytes: row.bytes,
        games: row.games,
        source_bytes: row.source_bytes,
        lossless: row.lossless,
        pack_seconds: row.pack_seconds,
        unpack_seconds: row.unpack_seconds,
        columns: JsonObject(row.columns.clone()),
    });
    let &Comparison { games, source_bytes, sampled, unfit_games, .. } = comparison;
    ComparisonJson { games, source_bytes, sampled, unfit_games, rows: rows.collect() }
}

/// What was measured, in a line.
fn subject(comparison: &Comparison) -> String {
    let sample = if comparison.sampled { "a sample, the first " } else { "" };
    format!("{sample}{}, {} of PGN", count(comparison.games, "game"), Size(comparison.source_bytes))
}

fn table_line(row: &Trial, comparison: &Comparison) -> String {
    let speed = |bytes: u64, seconds: f64| format!("{:.1}", bytes as f64 / seconds.max(1e-9) / 1e6);
    let figures = [
        format!("{:.1}", ratio(row.bytes, row.games)),
        format!("{:.1}%", 100.0 * ratio(row.bytes, row.source_bytes)),
        // Packing reads every game, also those that it then leaves out.
        speed(comparison.source_bytes, row.pack_seconds),
        speed(row.source_bytes, row.unpack_seconds),
    ];
    let [per_game, share, packing, unpacking] =
        figures.map(|figure| if row.games == 0 { "-".to_owned() } else { figure });
    format!(
        "{:<25}{:>15}{per_game:>9}{share:>8}{packing:>11}{unpacking:>13}  {}",
        row.name,
        HumanCount(row.bytes).to_string(),
        if row.lossless { "yes" } else { "no: moves only" },
    )
}

fn to_table(name: &str, comparison: &Comparison) -> Vec<String> {
    let hint = if comparison.sampled { " (--all measures everything)" } else { "" };
    let mut lines = vec![format!("{name}: {}{hint}", subject(comparison)), String::new()];
    lines.push(format!(
        "{:<25}{:>15}{:>9}{:>8}{:>11}{:>13}  lossless",
        "", "bytes", "a game", "of PGN", "pack MB/s", "unpack MB/s"
    ));
    lines.extend(comparison.rows.iter().map(|row| table_line(row, comparison)));
    lines.push(String::new());
    lines.push(
        "Speeds are of one thread, in MB of the original PGN. Every row was unpacked and checked."
            .to_owned(),
    );
    if comparison.unfit_games > 0 {
        lines.push(format!(
            "The moves-only rows leave out {} that a bare file cannot hold, and are measured on the other {}.",
            count(comparison.unfit_games, "game"),
            HumanCount(comparison.games.saturating_sub(comparison.unfit_games)),
        ));
    }
    lines
}

impl Compare {
    pub fn run(self, console: &Console) -> CommandResult {
        let name = p16::internal::local_name(&self.input)
            .file_name()
            .unwrap_or_default()
            .display()
            .to_string();
        let svg = self.svg.as_deref();
        let mut options = CompareOptions::new();
        if !self.all {
            options = options.sample_bytes(self.sample);
        }
        if let Some(svg) = svg {
            options = options.svg(svg);
        }
        // Even with no chart it writes temporary files, which must be removed after a Ctrl-C.
        let comparison = console
            .job_writing(svg.unwrap_or(Path::new("compare")), Unit::Steps)?
            .compare(&self.input, options)?;
        if let Some(svg) = svg {
            warn_of_name(console, svg, "svg");
        }
        if svg.is_some_and(is_stdout) {
            Ok(())
        } else if console.json {
            console.print_json(to_json(&comparison))
        } else {
            console.print_lines(to_table(&name, &comparison))
        }
    }
}
