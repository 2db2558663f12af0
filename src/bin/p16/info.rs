//! `p16 info` prints each archive's totals and the size of each column, without decoding games.

use std::path::{Path, PathBuf};

use indicatif::HumanCount;
use p16::{Archive, IndexInfo};
use serde::Serialize;

use crate::console::Console;
use crate::error::CommandResult;
use crate::file_names::shown;
use crate::not_archive::Reading;
use crate::report::{archive_json, level};
use crate::units::{Size, count, ratio};

/// Show what is inside an archive, and where its bytes go
#[derive(clap::Args)]
pub struct Info {
    /// The archives to describe, or folders of them
    #[arg(required = true, value_name = "ARCHIVE")]
    archives: Vec<PathBuf>,
    /// Print a line for each archive, and the sums
    #[arg(long)]
    total: bool,
}

fn to_table(archive: &Path, info: &p16::Info, index: Option<&IndexInfo>) -> Vec<String> {
    let layout =
        info.layout.map(|layout| format!(", layout {}", layout.name())).unwrap_or_default();
    let partial = if info.partial { ", PARTIAL" } else { "" };
    let mut lines = vec![format!(
        "{}: format {}, level {}{layout}{partial}",
        shown(archive),
        info.format_version,
        level(info)
    )];
    for (name, number) in [
        ("games", info.games),
        ("problem games", info.problem_games),
        ("plies", info.plies),
        ("source bytes", info.source_bytes),
        ("archive bytes", info.archive_bytes),
    ] {
        lines.push(format!("  {name:<22}{:>16}", HumanCount(number).to_string()));
    }
    lines.push(format!("  {:<22}{:>16.1}", "ratio", ratio(info.source_bytes, info.archive_bytes)));
    lines.push(match index {
        Some(IndexInfo { bytes, current, .. }) => {
            let state = if *current { "  current" } else { "  NOT USABLE; `p16 verify` says why" };
            format!("  {:<22}{:>16}{state}", "index bytes", HumanCount(*bytes).to_string())
        }
        None => format!("  {:<22}{:>16}", "index", "none"),
    });
    lines.push(String::new());
    lines.push(format!("  {:<22}{:>16}{:>10}{:>8}", "column", "bytes", "a game", "share"));
    let framing =
        info.archive_bytes.saturating_sub(info.columns.iter().map(|(_, bytes)| bytes).sum());
    let columns = info.columns.iter().map(|(name, bytes)| (name.as_str(), *bytes));
    for (name, bytes) in columns.chain([("(framing)", framing)]).filter(|&(_, bytes)| bytes > 0) {
        let per_game = ratio(bytes, info.games);
        let share = 100.0 * ratio(bytes, info.archive_bytes);
        lines.push(format!(
            "  {name:<22}{:>16}{per_game:>10.2}{share:>7.1}%",
            HumanCount(bytes).to_string()
        ));
    }
    lines
}

#[derive(Serialize)]
struct WithIndex {
    #[serde(skip_serializing_if = "Option::is_none")]
    index: Option<IndexJson>,
}

#[derive(Serialize)]
struct IndexJson {
    path: String,
    bytes: u64,
    current: bool,
}

#[derive(Serialize)]
struct Totals {
    archives: u64,
    games: u64,
    source_bytes: u64,
    archive_bytes: u64,
    index_bytes: u64,
}

impl Info {
    pub fn run(self, console: &Console) -> CommandResult {
        if self.total {
            return self.print_totals(console);
        }
        console.for_each_archive(&self.archives, |path| {
            let archive = Archive::open(path).reading(&[path])?;
            let info = archive.info();
            let index = archive.index_info()?;
            if console.json {
                let index = index.map(|it| IndexJson {
                    path: shown(&it.path),
                    bytes: it.bytes,
                    current: it.current,
                });
                console.print_json(archive_json(path, &info, WithIndex { index }))
            } else {
                console.print_lines(to_table(path, &info, index.as_ref()))
            }
        })
    }

    /// An archive that cannot be opened is reported, and left out of the sums.
    fn print_totals(&self, console: &Console) -> CommandResult {
        let row = |[games, text, stored, index]: [u64; 4], name: &str| {
            let games = HumanCount(games).to_string();
            format!(
                "{games:>13} {:>10} {:>10} {:>6.1} {:>10}  {name}",
                Size(text),
                Size(stored),
                ratio(text, stored),
                Size(index)
            )
        };
        let mut lines = vec![format!(
            "{:>13} {:>10} {:>10} {:>6} {:>10}",
            "games", "text", "archive", "ratio", "index"
        )];
        let mut sums = [0; 4];
        let mut archives = 0;
        console.for_each_archive(&self.archives, |path| {
            let archive = Archive::open(path).reading(&[path])?;
            // A stale index takes its room too.
            let (info, index_bytes) =
                (archive.info(), archive.index_info()?.map_or(0, |it| it.bytes));
            let figures = [info.games, info.source_bytes, info.archive_bytes, index_bytes];
            let partial = if info.partial { ", PARTIAL" } else { "" };
            lines.push(row(figures, &format!("{} ({}{partial})", shown(path), level(&info))));
            sums = std::array::from_fn(|at| u64::saturating_add(sums[at], figures[at]));
            archives += 1;
            Ok(())
        })?;
        if console.json {
            let [games, source_bytes, archive_bytes, index_bytes] = sums;
            return console.print_json(Totals {
                archives,
                games,
                source_bytes,
                archive_bytes,
                index_bytes,
            });
        }
        lines.push(row(sums, &format!("total of {}", count(archives, "archive"))));
        console.print_lines(lines)
    }
}
