//! `p16 explore` prints the moves played in a position, with their results, as a table or JSON.

use std::path::Path;

use indicatif::HumanCount;
use p16::{Explored, Position, Tally};
use serde_json::{Value, json};

use crate::console::Console;
use crate::failure::{Outcome, usage};
use crate::filters::{Filters, blame_flag};
use crate::progress::Unit;
use crate::report::warn_of_problems;
use crate::units::{count, ratio};

const BAR_WIDTH: usize = 24;

/// Show what was played in a position, and how it scored
#[derive(clap::Args)]
#[command(
    mut_arg("fen", |arg| arg.help("The position to explore [default: the start]")),
    mut_arg("moves", |arg| arg
        .help("Explore the position after these moves, by whatever order games reach it")
        .conflicts_with("fen"))
)]
pub struct Explore {
    #[command(flatten)]
    filters: Filters,
}

impl Explore {
    pub fn run(mut self, console: &Console) -> Outcome {
        let flags = &mut self.filters.flags;
        // Here these two flags name the position, so they are taken out of the filters.
        let fens = std::mem::take(&mut flags.fen);
        let move_lists = std::mem::take(&mut flags.moves);
        let position = match (&fens[..], &move_lists[..]) {
            ([], []) => Position::from_moves(&flags.with_variant(""))?,
            ([fen], []) => blame_flag("fen", fen, Position::from_fen(fen))?,
            ([], [moves]) => {
                blame_flag("moves", moves, Position::from_moves(&flags.with_variant(moves)))?
            }
            _ => return usage("explore takes one position"),
        };
        // `--sample`, `--limit` and `--unique` must choose among the games that reach the position.
        if flags.narrows_after_filters() {
            flags.fen.push(position.fen().to_owned());
        }
        let games = self.filters.select(console)?;
        let explored = console.job(Path::new("explore"), Unit::Steps).explore(&games, &position)?;
        warn_of_problems(console, explored.searched_in_part);
        if console.json {
            console.print(to_json(&position, &explored))
        } else {
            console.print_lines(to_table(&position, &explored).lines())
        }
    }
}

fn to_json(position: &Position, explored: &Explored) -> Value {
    let with_tally = |mut object: Value, tally: &Tally| {
        object["games"] = json!(tally.games);
        object["white"] = json!(tally.white);
        object["draws"] = json!(tally.draws);
        object["black"] = json!(tally.black);
        object["average_elo"] = json!(tally.average_elo());
        object
    };
    let mut object = with_tally(json!({ "fen": position.fen() }), &explored.total);
    let moves = explored.moves.iter();
    object["moves"] = moves
        .map(|next| with_tally(json!({ "uci": next.uci, "san": next.san }), &next.tally))
        .collect();
    object
}

fn to_table(position: &Position, Explored { total, moves, .. }: &Explored) -> String {
    let mut lines = vec![format!("{position}\n\n{}\n", position.fen())];
    if total.games == 0 {
        return lines.remove(0) + "No game reaches this position.";
    }
    let width = HumanCount(total.games).to_string().len().max("games".len());
    lines.push(format!("move     {:>width$}  share   elo  █ white ▒ draw ░ black", "games"));
    let row = |name: &str, tally: &Tally| {
        let games = HumanCount(tally.games).to_string();
        let elo = tally.average_elo().map_or("-".to_owned(), |elo| elo.to_string());
        let share = 100.0 * ratio(tally.games, total.games);
        format!("{name:<8} {games:>width$} {share:>5.1}% {elo:>5}  {}", results_bar(tally))
    };
    lines.extend(moves.iter().map(|next| row(&next.san, &next.tally)));
    lines.push(row("all", total));
    let ended = total.games - moves.iter().map(|next| next.tally.games).sum::<u64>();
    lines.extend((ended > 0).then(|| format!("\n{} ended here.", count(ended, "game"))));
    lines.join("\n")
}

/// A bar and the percentages, of the games that have a result.
fn results_bar(&Tally { white, draws, black, .. }: &Tally) -> String {
    let all = white + draws + black;
    if all == 0 {
        return "no results".to_owned();
    }
    let [white_end, draws_end] =
        [white, white + draws].map(|part| (ratio(part, all) * BAR_WIDTH as f64).round() as usize);
    let bar = "█".repeat(white_end)
        + &"▒".repeat(draws_end - white_end)
        + &"░".repeat(BAR_WIDTH - draws_end);
    let [white, draws, black] = [white, draws, black].map(|part| 100.0 * ratio(part, all));
    format!("{bar} {white:>3.0}% {draws:>3.0}% {black:>3.0}%")
}
