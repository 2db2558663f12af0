//! The archives and filter flags that all queries share, and the
//! `Selection` of games that they stand for. The library parses each value.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command};
use p16::{Archive, Filter, Position, Selection, SortKey};
use p16_read::filter::{FILTERS, FilterKind, ValueKind};

use crate::console::Console;
use crate::error::{CommandError, blame_flag, usage};
use crate::file_names::shown;
use crate::not_archive::Reading;

#[derive(clap::Args)]
pub struct Filters {
    /// Archives, or folders of them
    #[arg(required = true, value_name = "ARCHIVE")]
    pub archives: Vec<PathBuf>,
    /// Scan the archives, even if they have indexes
    #[arg(long)]
    no_index: bool,
    #[command(flatten)]
    pub flags: Flags,
}

/// The values of each filter's flag, in the order of `FILTERS`. A switch that is set has an empty one.
struct Values(Vec<(&'static FilterKind, Vec<String>)>);

impl clap::Args for Values {
    fn augment_args(command: Command) -> Command {
        command.args(FILTERS.iter().map(|kind| {
            let flag = Arg::new(kind.name).long(kind.name).help(kind.help);
            match kind.value {
                ValueKind::Switch => {
                    flag.action(ArgAction::Set).num_args(0).default_missing_value("")
                }
                _ => flag.action(ArgAction::Append).value_name(kind.value_name),
            }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Values::augment_args(command)
    }
}

impl clap::FromArgMatches for Values {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Values, clap::Error> {
        let values = |name| matches.get_many(name).into_iter().flatten().cloned().collect();
        Ok(Values(FILTERS.iter().map(|kind| (kind, values(kind.name))).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Values::from_arg_matches(matches).map(|values| *self = values)
    }
}

#[derive(clap::Args)]
#[command(
    next_help_heading = "Filters (all must hold; a range is A..B, A.. or ..B, ends included)"
)]
pub struct Flags {
    #[command(flatten)]
    values: Values,
    /// --material and --pieces also match with colours swapped and the board flipped
    #[arg(long)]
    either_side: bool,
    /// --fen, --pieces, --material and --played also search the side lines
    #[arg(long)]
    variations: bool,
    /// Then drop repeats: games with the same players, date, variant, start, moves and result, unless their ids, start times or rounds differ
    #[arg(long)]
    unique: bool,
    /// Then drop games with the start and moves of an earlier one, whatever their tags; games with no moves stay
    #[arg(long)]
    unique_moves: bool,
    /// Then take a uniform sample of N games
    #[arg(long, value_name = "N")]
    sample: Option<u64>,
    /// Which sample to take [default: 0]
    #[arg(long, value_name = "S", requires = "sample")]
    seed: Option<u64>,
    /// Then keep the first N games
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
}

/// The order of the games, for the commands that write them.
#[derive(clap::Args, Default)]
pub struct Sorting {
    /// Sort before --limit: elo puts the highest sum of ratings first, date the latest, plies the longest
    #[arg(long, value_name = "KEY")]
    sort: Option<String>,
    /// Sort the other way; games whose value is unknown still come last
    #[arg(long, requires = "sort")]
    reverse: bool,
}

/// The names in a file, if the value is `@FILE`.
fn names_in_file(flag: &str, value: &str) -> Result<Option<String>, CommandError> {
    /// About three million names.
    const MOST_BYTES: u64 = 64 << 20;
    let Some(path) = value.strip_prefix('@') else { return Ok(None) };
    let value = format!("@{}", shown(path.as_ref()));
    let mut bytes = Vec::new();
    let unreadable = |error| {
        CommandError::system(
            format_args!("--{flag} {value:?}: cannot read the list of names"),
            &error,
        )
    };
    let read = File::open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(unreadable)? as u64 > MOST_BYTES {
        let limit = MOST_BYTES >> 20;
        return usage(format_args!(
            "--{flag} {value:?}: the list is longer than the limit of {limit} MiB"
        ));
    }
    let text = std::io::read_to_string(&bytes[..]).map_err(unreadable)?;
    Ok(Some(text.trim_start_matches('\u{FEFF}').to_owned()))
}

/// A Scoutfish query, given as it is or as `@FILE`.
fn scout_filter(value: &str) -> Result<Filter, CommandError> {
    /// More than the library takes, so that it refuses an endless file.
    const MOST_BYTES: u64 = 2 << 20;
    let Some(path) = value.strip_prefix('@') else {
        return Filter::new("scout", value)
            .or_else(|cause| usage(format_args!("--scout: {cause}")));
    };
    let value = &format!("@{}", shown(path.as_ref()));
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes)).map_err(
        |error| {
            CommandError::system(format_args!("--scout {value:?}: cannot read the query"), &error)
        },
    )?;
    if matches!(bytes[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
        return usage(format_args!("--scout {value:?}: the file is UTF-16; save it as UTF-8"));
    }
    blame_flag("scout", value, Filter::new("scout", &String::from_utf8_lossy(&bytes)))
}

impl Flags {
    /// The values that were given to the flag of a filter.
    pub fn values(&self, name: &str) -> &[String] {
        self.values.0.iter().find(|(kind, _)| kind.name == name).map_or(&[], |(_, values)| values)
    }

    /// Removes a flag's values from the filters, for a command that gives them another meaning.
    pub fn take(&mut self, name: &str) -> Vec<String> {
        self.values.0.extract_if(.., |(kind, _)| kind.name == name).flat_map(|it| it.1).collect()
    }

    pub fn filters(&self, console: &Console) -> Result<Vec<Filter>, CommandError> {
        let lacks_all = |names: &[&str]| names.iter().all(|name| self.values(name).is_empty());
        if self.either_side && lacks_all(&["material", "pieces"]) {
            return usage("--either-side goes with --material or --pieces");
        }
        if self.variations && lacks_all(&["fen", "pieces", "material", "played"]) {
            return usage(
                "--variations goes with the filters --fen, --pieces, --material or --played",
            );
        }
        let mut filters = Vec::new();
        for &(&FilterKind { name, value: kind, .. }, ref values) in &self.values.0 {
            for value in values {
                let filter = match (name, kind) {
                    (_, ValueKind::Names) => {
                        Filter::new(name, names_in_file(name, value)?.as_ref().unwrap_or(value))?
                    }
                    ("scout", _) => scout_filter(value)?,
                    ("moves", _) => {
                        blame_flag(name, value, Filter::new(name, &self.with_variant(value)))?
                    }
                    _ => blame_flag(name, value, Filter::new(name, value))?,
                };
                if let Some(hint) = filter.hint() {
                    console.warn(format_args!("--{name} {value:?}: {hint}"));
                }
                filters.push(filter.widened(self.either_side, self.variations));
            }
        }
        Ok(filters)
    }

    /// Moves in the library's form `variant:moves`, if `--variant` names exactly one variant.
    pub fn with_variant(&self, moves: &str) -> String {
        match self.values("variant") {
            [name] if Position::from_moves(&format!("{name}:")).is_ok() => {
                format!("{name}:{moves}")
            }
            _ => moves.to_owned(),
        }
    }

    /// Whether `--unique`, `--sample` or `--limit` thins out the games that pass the filters.
    pub fn narrows_after_filters(&self) -> bool {
        self.unique || self.unique_moves || self.sample.is_some() || self.limit.is_some()
    }
}

impl Filters {
    /// Opens the archives, and applies the filters.
    pub fn select(&self, console: &Console) -> Result<Selection, CommandError> {
        self.select_in_order(console, &Sorting::default())
    }

    pub fn select_in_order(
        &self,
        console: &Console,
        sorting: &Sorting,
    ) -> Result<Selection, CommandError> {
        let sort = sorting.sort.as_ref().map(|key| blame_flag("sort", key, SortKey::new(key)));
        let (sort, flags) = (sort.transpose()?, &self.flags);
        let filters = flags.filters(console)?;
        let all = match &self.archives[..] {
            // `Selection::open` closes an archive until it is read, and then reads its table again.
            [path] if path.is_file() => Archive::open(path).and_then(|archive| archive.select(..)),
            paths => Selection::open_all(paths),
        };
        let all = all.reading(&self.archives)?;
        if all.is_partial() {
            console.warn_of_loss(
                "an archive is partial, so games may be missing; `p16 info` shows which",
            );
        }
        let all = if self.no_index { all.without_index() } else { all };
        let mut games = filters.into_iter().fold(all, Selection::filter);
        if flags.unique {
            games = games.unique();
        }
        if flags.unique_moves {
            games = games.unique_moves();
        }
        if let Some(size) = flags.sample {
            games = games.sample(size, flags.seed.unwrap_or(0));
        }
        if let Some(key) = sort {
            games = games.sort(key, sorting.reverse);
        }
        if let Some(limit) = flags.limit {
            games = games.limit(limit);
        }
        Ok(games)
    }
}
