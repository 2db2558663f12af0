//! `p16 remove`: takes games out of an archive, by number, by filter or as duplicates.

use std::io;
use std::path::PathBuf;

use p16::{ErrorKind, RemoveOptions};
use serde::Serialize;

use crate::arguments::{GameRange, parse_range};
use crate::console::Console;
use crate::error::{CommandError, CommandResult, usage};
use crate::filters::Flags;
use crate::not_archive::Reading;
use crate::progress::Unit;
use crate::report::{archive_json, index_line, warn_of_name};
use crate::units::{Size, count};

/// Take games out of an archive; all others keep their exact text
#[derive(clap::Args)]
#[command(
    mut_arg("unique", |flag| flag.hide(true)),
    mut_arg("unique_moves", |flag| flag.hide(true)),
    mut_arg("sample", |flag| flag.hide(true)),
    mut_arg("seed", |flag| flag.hide(true)),
    mut_arg("limit", |flag| flag.hide(true))
)]
pub struct Remove {
    /// The archive; it is changed in place unless -o is given
    archive: PathBuf,
    /// Games by number, from 1: N, A-B, or A- for all from A on; in place they need -f
    #[arg(value_name = "GAMES", value_parser = parse_range)]
    numbers: Vec<GameRange>,
    /// Remove the games that --unique would drop, so that one copy of each stays
    #[arg(long)]
    duplicates: bool,
    /// Only count the games, and change nothing
    #[arg(short = 'n', long)]
    dry_run: bool,
    /// Write to this archive, and leave the old one alone
    #[arg(short, long, value_name = "ARCHIVE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Serialize)]
struct RemoveJson {
    removed: u64,
}

impl Remove {
    pub fn run(self, console: &Console) -> CommandResult {
        if self.flags.narrows_after_filters() {
            return usage(
                "remove takes no --unique, --unique-moves, --sample or --limit; \
                 --duplicates removes what --unique would drop",
            );
        }
        let filters = self.flags.filters(console)?;
        if self.numbers.is_empty() && filters.is_empty() && !self.duplicates {
            return usage("nothing to remove: give game numbers, a filter or --duplicates");
        }
        let options = RemoveOptions::new().duplicates(self.duplicates).dry_run(self.dry_run);
        let options = self.numbers.iter().copied().fold(options, RemoveOptions::games);
        let options = filters.into_iter().fold(options, RemoveOptions::filter);
        let output = self.output.as_deref().unwrap_or(&self.archive);
        let removed = match console.job_writing(output, Unit::Steps)?.remove(
            &self.archive,
            output,
            options,
        ) {
            Err(error)
                if self.output.is_none()
                    && error.kind() == ErrorKind::Io(io::ErrorKind::AlreadyExists) =>
            {
                let advice = "-f changes it in place all the same, and -o writes a new archive";
                return Err(CommandError::new(error.kind(), format_args!("{error} ({advice})")));
            }
            removed => removed.reading(&[&self.archive])?,
        };
        removed.warnings.iter().for_each(|warning| console.warn_of_loss(warning));
        removed.index.iter().for_each(|indexed| console.note(index_line(indexed)));
        let (info, games) = (&removed.info, count(removed.removed, "game"));
        let shown = if self.dry_run { &self.archive } else { output };
        let json = archive_json(shown, info, RemoveJson { removed: removed.removed });
        if self.dry_run && !console.json {
            return console.print(format_args!(
                "{}: would remove {games} of {}",
                shown.display(),
                info.games
            ));
        }
        warn_of_name(console, shown, "p16a");
        let (left, size) = (count(info.games, "game"), Size(info.archive_bytes));
        console
            .summary(json, format_args!("{}: removed {games}; now {left}, {size}", shown.display()))
    }
}
