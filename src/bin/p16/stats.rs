//! `p16 stats` prints games, results and mean ratings by a key, as a table, JSON or CSV.

use std::io::IsTerminal;
use std::path::Path;

use indicatif::HumanCount;
use p16::internal::report::{stats_csv, stats_json};
use p16::{Key, StatsRow, Tally};

use crate::bars::{cell, elo, results_bar, size_bar, width_of};
use crate::console::Console;
use crate::error::{CommandResult, blame_flag, usage};
use crate::filters::Filters;
use crate::progress::Unit;
use crate::report::warn_of_problems;
use crate::units::count;

const LINE_WIDTH: usize = 80;
const RESULTS_WIDTH: usize = 10;
/// The bar of the games gives way to long names, down to this width.
const LEAST_BAR_WIDTH: usize = 8;
/// The rows of a table for people, unless `--top` is given or the key has an order of its own.
const USUAL_ROWS: usize = 20;
const OVERVIEW: [&str; 5] = ["speed", "elo", "year", "opening", "player"];
const OVERVIEW_ROWS: usize = 6;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// A table with bars, for people
    Table,
    /// A line for each value, under the names of the columns
    Csv,
    /// The same as --json
    Json,
}

/// Count games, results and mean ratings by player, opening, date or any tag
#[derive(clap::Args)]
pub struct Stats {
    /// player, white, black, opening, eco, speed, elo, result, termination, variant, year, month, day or tag:NAME, or two of them like player,month [default: an overview]
    #[arg(long, value_name = "KEY")]
    by: Option<String>,
    /// Only the N values with the most games
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// How to print them [default: table]
    #[arg(long, value_name = "F")]
    format: Option<Format>,
    #[command(flatten)]
    filters: Filters,
}

impl Stats {
    pub fn run(self, console: &Console) -> CommandResult {
        let format = match (self.format, console.json) {
            (None | Some(Format::Json), true) => Format::Json,
            (_, true) => return usage("--json and --format exclude each other"),
            (format, false) => format.unwrap_or(Format::Table),
        };
        let names = match &self.by {
            Some(name) => vec![name.as_str()],
            None if format == Format::Table => OVERVIEW.to_vec(),
            None => Vec::new(),
        };
        let keys = names.iter().map(|name| blame_flag("by", name, Key::new(name)));
        let keys = keys.collect::<Result<Vec<_>, _>>()?;
        let games = self.filters.select(console)?;
        let stats = console.job(Path::new("stats"), Unit::Steps).stats(&games, &keys)?;
        warn_of_problems(console, stats.searched_in_part);

        let rows = stats.tables.first().map_or(&[][..], Vec::as_slice);
        let rows = &rows[..rows.len().min(self.top.unwrap_or(usize::MAX))];
        match format {
            Format::Json => console.print_json(stats_json(&stats.total, keys.first(), rows)),
            Format::Csv if keys.is_empty() => {
                let mut all = StatsRow::default();
                all.tally = stats.total;
                print_csv(console, stats_csv(None, &[all]))
            }
            Format::Csv => print_csv(console, stats_csv(keys.first(), rows)),
            Format::Table => {
                let mut lines = vec![headline(&stats.total)];
                let usual_rows = if self.by.is_some() { USUAL_ROWS } else { OVERVIEW_ROWS };
                for ((name, key), rows) in names.into_iter().zip(&keys).zip(&stats.tables) {
                    // The overview leaves out what the games do not say.
                    if rows.iter().any(|row| row.key.is_some() || self.by.is_some()) {
                        lines.extend(table(
                            &name.trim().to_lowercase(),
                            key,
                            rows,
                            self.top,
                            usual_rows,
                        ));
                    }
                }
                console.print_lines(lines)
            }
        }
    }
}

/// A file or a pipe gets the values exactly, and a terminal gets them escaped.
fn print_csv(console: &Console, mut parts: impl Iterator<Item = Vec<u8>>) -> CommandResult {
    if !std::io::stdout().is_terminal() {
        return console.print_data(parts);
    }
    parts.try_for_each(|part| console.print_lines(String::from_utf8_lossy(&part).lines()))
}

fn headline(total: &Tally) -> String {
    let games = count(total.games, "game");
    let [white, draws, black] = [total.white, total.draws, total.black].map(HumanCount);
    match total.games {
        0 => games,
        _ => format!("{games}: +{white} ={draws} -{black} for White; mean rating {}", elo(total)),
    }
}

/// The values of a key that has an order of its own, such as months, sort as their texts do.
fn natural_order(value: &Option<String>) -> impl Ord {
    (value.is_none(), value.as_ref().map(|value| (value.len(), value)))
}

fn table(
    name: &str,
    key: &Key,
    all: &[StatsRow],
    top: Option<usize>,
    usual_rows: usize,
) -> Vec<String> {
    let has_order =
        name.split(',').all(|name| matches!(name.trim(), "elo" | "year" | "month" | "day"));
    let most_rows = top.unwrap_or(if has_order { all.len() } else { usual_rows });
    let mut rows: Vec<&StatsRow> = all.iter().take(most_rows).collect();
    if has_order {
        rows.sort_by_key(|&row| (natural_order(&row.key), natural_order(&row.second_key)));
    }
    let label = |row: &StatsRow| {
        let [first, second] =
            [&row.key, &row.second_key].map(|it| it.as_deref().unwrap_or("(none)"));
        if key.is_pair() { format!("{first} / {second}") } else { first.to_owned() }
    };
    let standing = |row: &StatsRow| {
        let score = row.score().map_or("-".to_owned(), |it| format!("{:.0}%", 100.0 * it));
        let performance = row.performance().map_or("-".to_owned(), |it| it.to_string());
        if key.has_player() { format!(" {score:>5} {performance:>4}") } else { String::new() }
    };
    let standing_heading = if key.has_player() { " score perf" } else { "" };
    let most_games = all.first().map_or(0, |row| row.tally.games);
    let games_width = HumanCount(most_games).to_string().len().max("games".len());
    let figures_width =
        " 9999 ".len() + standing_heading.len() + RESULTS_WIDTH + " 100% 100% 100%".len();
    let room = LINE_WIDTH - games_width - 2 - figures_width;
    let widest = rows.iter().map(|row| width_of(&label(row))).fold(width_of(name), usize::max);
    let label_width = widest.min(room - LEAST_BAR_WIDTH);
    let bar_width = room - label_width;

    let by_player = key.is_player();
    let legend =
        if by_player { "█ won ▒ drawn ░ lost" } else { "█ white ▒ draw ░ black" };
    let heading = cell(name, label_width);
    let mut lines = vec![
        String::new(),
        format!(
            "{heading} {:>games_width$} {:bar_width$}  elo{standing_heading} {legend}",
            "games", ""
        ),
    ];
    lines.extend(rows.iter().map(|row| {
        let Tally { games, white, draws, black, .. } = row.tally;
        let results = if by_player { [row.wins, draws, row.losses] } else { [white, draws, black] };
        format!(
            "{} {:>games_width$} {} {:>4}{} {}",
            cell(&label(row), label_width),
            HumanCount(games).to_string(),
            size_bar(games, most_games, bar_width),
            elo(&row.tally),
            standing(row),
            results_bar(results, RESULTS_WIDTH)
        )
    }));
    let more = (all.len() - rows.len()) as u64;
    lines.extend((more > 0).then(|| format!("and {} more", HumanCount(more))));
    lines
}
