//! `p16 get` prints games of one archive, chosen by number or by Lichess id.

use std::path::PathBuf;

use p16::{Archive, ErrorKind, Filter, Selection};

use crate::arguments::{GameRange, parse_range};
use crate::console::Console;
use crate::error::{CommandError, CommandResult, blame_flag, usage};
use crate::file_names::{check_output, shown};
use crate::not_archive::Reading;
use crate::printing::Printing;
use crate::progress::Unit;
use crate::report::warn_of_cut_games;

/// Print chosen games, without unpacking the rest
#[derive(clap::Args)]
pub struct Get {
    /// The archive to read
    archive: PathBuf,
    /// Games by number, from 1: N, A-B, or A- for all from A on
    #[arg(required_unless_present = "id", value_name = "GAMES", value_parser = parse_range)]
    numbers: Vec<GameRange>,
    /// A Lichess game, by its id or address; it is printed after those given by number
    #[arg(long, value_name = "LICHESS_ID")]
    id: Vec<String>,
    /// Scan for --id, even if the archive has an index
    #[arg(long)]
    no_index: bool,
    #[command(flatten)]
    printing: Printing,
}

impl Get {
    pub fn run(self, console: &Console) -> CommandResult {
        let output = &self.printing.output;
        let inputs = &[&self.archive];
        check_output(output, None, inputs)?;
        let format = self.printing.format(console)?;
        let archive = Archive::open(&self.archive).reading(inputs)?;
        let by_number = self.numbers.iter().map(|&range| Ok(archive.select(range)?));
        let by_id = self.id.iter().map(|id| self.select_by_id(console, &archive, id));
        let games: Selection = by_number.chain(by_id).collect::<Result<_, _>>()?;
        let found = console.job_printing(output, Unit::Steps).print(&games, output, format)?;
        warn_of_cut_games(console, found.printed_in_part);
        self.printing.report(console, found.games)
    }

    /// The first game that has an id.
    fn select_by_id(
        &self,
        console: &Console,
        archive: &Archive,
        id: &str,
    ) -> Result<Selection, CommandError> {
        let filter = blame_flag("id", id, Filter::new("id", id))?;
        if id.contains(',') {
            return usage("--id takes one game, and may be given again");
        }
        let games = archive.select(..)?.filter(filter);
        let games = if self.no_index { games.without_index() } else { games };
        let Some(game) = console.job(&self.archive, Unit::Steps).games(&games)?.next() else {
            let message = format!("{}: there is no game with the id {id}", shown(&self.archive));
            return Err(CommandError::new(ErrorKind::NoSuchGame, message));
        };
        let number = game?.number();
        Ok(archive.select(number..=number)?)
    }
}
