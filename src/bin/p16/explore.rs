//! `p16 explore` prints the moves played in a position, or a tree of lines from it, as a table or JSON.

use std::path::Path;

use clap::builder::RangedU64ValueParser;
use indicatif::HumanCount;
use p16::internal::report::explored_json;
use p16::{Continuation, Explored, Filter, Job, Position, Selection, Tally};
use p16_read::aggregate::{choosing_among_visits, emptying_filter, explore, position_after};

use crate::bars::{elo, results_bar};
use crate::console::Console;
use crate::error::{CommandResult, blame_flag, usage};
use crate::filters::Filters;
use crate::progress::Unit;
use crate::report::warn_of_problems;
use crate::units::{count, ratio};

/// The bar gives way to the indentation of a tree.
const BAR_WIDTH: usize = 24;
const LEAST_BAR_WIDTH: usize = 10;
/// A deeper tree is indented by one column a ply, and not by two.
const WIDE_INDENT_DEPTH: usize = 12;

/// Show what was played in a position, and how it scored
#[derive(clap::Args)]
#[command(
    mut_arg("fen", |arg| arg.help("The position to explore [default: the start]")),
    mut_arg("moves", |arg| arg
        .help("Explore the position after these moves, by whatever order games reach it")
        .conflicts_with("fen")),
    mut_arg("variant", |arg| arg
        .help("The variants to explore [default: chess, or the archives' only variant]"))
)]
pub struct Explore {
    /// Follow the games for so many plies, and show a tree of their lines
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = RangedU64ValueParser::<usize>::new().range(1..=100))]
    depth: usize,
    /// Leave out the moves that fewer games played
    #[arg(long, value_name = "N", default_value_t = 1)]
    min_games: u64,
    #[command(flatten)]
    filters: Filters,
}

impl Explore {
    pub fn run(mut self, console: &Console) -> CommandResult {
        let flags = &mut self.filters.flags;
        // Here these two flags name the position, so they are taken out of the filters.
        let fens = flags.take("fen");
        let move_lists = flags.take("moves");
        if fens.len() + move_lists.len() > 1 {
            return usage("explore takes one position");
        }
        let read_fen = |fen: &String| blame_flag("fen", fen, Position::from_fen(fen));
        let from_fen = fens.first().map(read_fen).transpose()?;
        let games = self.filters.select(console)?;
        let flags = &self.filters.flags;
        let moves = move_lists.first().map_or("", String::as_str);
        let position = match from_fen {
            Some(position) => position,
            None => blame_flag(
                "moves",
                moves,
                position_after(&games.query, &flags.with_variant(moves)),
            )?,
        };
        let board = match flags.values("black").is_empty() {
            true => format!("{position}"),
            false => format!("{position:#}"),
        };
        let mut job = console.job(Path::new("explore"), Unit::Steps);
        // `--sample`, `--limit` and `--unique` must choose among the games that reach the position.
        let counted = match flags.narrows_after_filters() {
            true => choosing_among_visits(&mut job.runner, &games.query, &position)?,
            false => games.query.clone(),
        };
        let explored = explore(&mut job.runner, &counted, &position, self.depth, self.min_games)?;
        let mut blame = None;
        if explored.total.games == 0 && !(console.json && console.quiet) {
            blame = emptying_filter(&mut job.runner, &games.query, &position)?
                .map(|filter| format!("reach this position, but --{filter} leaves none of them"));
        }
        drop(job);
        warn_of_problems(console, explored.searched_in_part);
        if console.json {
            blame.iter().for_each(|blame| console.warn(format_args!("games {blame}")));
            return console.print_json(explored_json(&position, &explored, self.depth > 1));
        }
        let mut lines: Vec<String> =
            board.lines().chain(["", position.fen(), ""]).map(String::from).collect();
        match blame {
            Some(blame) => lines.push(format!("Games {blame}.")),
            None if explored.total.games == 0 => {
                lines.push("No game reaches this position.".to_owned());
                if self.filters.flags.values("variant").is_empty() && are_all_of_variants(&games)? {
                    lines
                        .push("All the games are of variants; name one with --variant.".to_owned());
                }
            }
            None => self.add_table(&explored, &mut lines),
        }
        console.print_lines(lines)
    }

    fn add_table(&self, Explored { total, moves, .. }: &Explored, lines: &mut Vec<String>) {
        let mut rows = Vec::new();
        add_rows(moves, total.games, 0, &mut rows);
        let step = if self.depth <= WIDE_INDENT_DEPTH { 2 } else { 1 };
        let indent = rows.iter().map(|row| row.depth * step).max().unwrap_or(0);
        let name_width = indent + 8;
        let bar_width = BAR_WIDTH.saturating_sub(indent).max(LEAST_BAR_WIDTH);
        let width = HumanCount(total.games).to_string().len().max("games".len());
        let legend = "█ white ▒ draw ░ black";
        lines.push(format!("{:name_width$} {:>width$}  share   elo  {legend}", "move", "games"));
        rows.push(Row { depth: 0, name: "all", tally: total, games_before: total.games });
        lines.extend(rows.iter().map(|&Row { depth, name, tally, games_before }| {
            let name = " ".repeat(depth * step) + name;
            let games = HumanCount(tally.games).to_string();
            let share = 100.0 * ratio(tally.games, games_before);
            let bar = results_bar([tally.white, tally.draws, tally.black], bar_width);
            format!("{name:<name_width$} {games:>width$} {share:>5.1}% {:>5}  {bar}", elo(tally))
        }));
        let others = total.games - moves.iter().map(|next| next.tally.games).sum::<u64>();
        if others > 0 {
            let or_rare = if self.min_games > 1 { " or went on with a rarer move" } else { "" };
            lines
                .extend([String::new(), format!("{} ended here{or_rare}.", count(others, "game"))]);
        }
    }
}

fn are_all_of_variants(games: &Selection) -> p16::Result<bool> {
    let has_any = |games: Selection| Job::new().count(&games.limit(1)).map(|it| it.games > 0);
    let standard = games.clone().filter(Filter::new("variant", "standard,chess960")?);
    Ok(!has_any(standard)? && has_any(games.clone())?)
}

struct Row<'a> {
    depth: usize,
    name: &'a str,
    tally: &'a Tally,
    /// The games of the line before this move.
    games_before: u64,
}

/// Each move, followed by the moves after it.
fn add_rows<'a>(
    moves: &'a [Continuation],
    games_before: u64,
    depth: usize,
    rows: &mut Vec<Row<'a>>,
) {
    for next in moves {
        rows.push(Row { depth, name: &next.san, tally: &next.tally, games_before });
        add_rows(&next.moves, next.tally.games, depth + 1, rows);
    }
}
