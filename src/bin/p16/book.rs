//! `p16 book` writes a Polyglot opening book.

use std::path::PathBuf;

use crate::report::output_json;
use p16::{BookOptions, BookTotals};
use serde::Serialize;

use crate::console::Console;
use crate::error::CommandResult;
use crate::file_names::{check_output, is_stdout};
use crate::filters::Filters;
use crate::progress::Unit;
use crate::report::warn_of_name;
use crate::units::count;

/// Make a Polyglot opening book
#[derive(clap::Args)]
pub struct Book {
    /// The book to write, such as book.bin
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How many plies of each game count [default: 20]
    #[arg(long, value_name = "PLIES")]
    depth: Option<usize>,
    /// Leave out a move that fewer games play in its position [default: 1]
    #[arg(long, value_name = "N")]
    min_games: Option<u64>,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Serialize)]
struct BookJson {
    positions: u64,
    entries: u64,
}

impl Book {
    pub fn run(self, console: &Console) -> CommandResult {
        let output = &self.output;
        check_output(output, None, &self.filters.archives)?;
        let options = self.depth.into_iter().fold(BookOptions::new(), BookOptions::depth);
        let options = self.min_games.into_iter().fold(options, BookOptions::min_games);
        let games = self.filters.select(console)?;
        let BookTotals { games, other_variants, positions, entries, .. } =
            console.job_writing(output, Unit::Share)?.book(&games, output, options)?;
        if other_variants > 0 {
            let games = count(other_variants, "game");
            console
                .warn_of_loss(format_args!("{games} left out: a book holds standard chess alone"));
        }
        if entries == 0 {
            console.warn("the book is empty: no move won or drew in enough games");
        }
        if is_stdout(output) {
            return Ok(());
        }
        warn_of_name(console, output, "bin");
        let json = output_json(output, games, BookJson { positions, entries });
        let [entries, positions, games] =
            [(entries, "move"), (positions, "position"), (games, "game")]
                .map(|(n, it)| count(n, it));
        console.summary(
            json,
            format_args!("{}: {entries} in {positions}, from {games}", output.display()),
        )
    }
}
