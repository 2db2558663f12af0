//! The archives and filter flags that all queries share, and the
//! `Selection` of games that they stand for. The library parses each value.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use p16::{Archive, Filter, Position, Selection};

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

#[derive(clap::Args)]
#[command(
    next_help_heading = "Filters (all must hold; a range is A..B, A.. or ..B, ends included)"
)]
pub struct Flags {
    /// White or Black has this name, whatever its case and accents; * is any text; @FILE gives a list, a name to a line
    #[arg(long, value_name = "NAME")]
    player: Vec<String>,
    /// The same, for White alone
    #[arg(long, value_name = "NAME")]
    white: Vec<String>,
    /// The same, for Black alone
    #[arg(long, value_name = "NAME")]
    pub black: Vec<String>,
    /// Neither player has this name
    #[arg(long, value_name = "NAME")]
    not_player: Vec<String>,
    /// The Event contains this, in any letter case
    #[arg(long, value_name = "TEXT")]
    event: Vec<String>,
    /// Both ratings are known and in the range
    #[arg(long, value_name = "RANGE")]
    elo: Vec<String>,
    /// White's rating is in the range
    #[arg(long, value_name = "RANGE")]
    white_elo: Vec<String>,
    /// Black's rating is in the range
    #[arg(long, value_name = "RANGE")]
    black_elo: Vec<String>,
    /// The mean of both ratings, rounded down, is in the range; Lichess's bands are like 1600..1799
    #[arg(long, value_name = "RANGE")]
    average_elo: Vec<String>,
    /// The day that the game was played, like 2024, 2024-03 or 2024-03-05..2024-03-09
    #[arg(long, value_name = "RANGE")]
    date: Vec<String>,
    /// 1-0, 0-1, 1/2-1/2 or *, or several with commas
    #[arg(long, value_name = "RESULTS")]
    result: Vec<String>,
    /// The ECO code, by its tag or else by the moves, like B90, B9 or B20..B99
    #[arg(long, value_name = "RANGE")]
    eco: Vec<String>,
    /// The opening's name, by its tags or else by the moves, contains this, in any letter case
    #[arg(long, value_name = "TEXT")]
    opening: Vec<String>,
    /// In seconds, like 180+2, or - for none, or several with commas
    #[arg(long, value_name = "CONTROLS")]
    time_control: Vec<String>,
    /// ultrabullet, bullet, blitz, rapid, classical or correspondence, or several with commas
    #[arg(long, value_name = "SPEEDS")]
    speed: Vec<String>,
    /// Like standard, chess960 or crazyhouse, or several with commas
    #[arg(long, value_name = "VARIANTS")]
    pub variant: Vec<String>,
    /// The half-moves of the main line
    #[arg(long, value_name = "RANGE")]
    plies: Vec<String>,
    /// Some move has a clock, or an evaluation
    #[arg(long, value_name = "clocks|evals")]
    has: Vec<String>,
    /// A tag has this value; NAME!=VALUE for any other value, or none
    #[arg(long, value_name = "NAME=VALUE")]
    tag: Vec<String>,
    /// The Lichess id or address, or several with commas
    #[arg(long, value_name = "IDS")]
    id: Vec<String>,
    /// Neither player is marked as a program, such as a BOT or Lichess's own computer
    #[arg(long)]
    no_bots: bool,
    /// The game starts with these moves, like "1. e4 c5", by the rules of --variant; * is any move
    #[arg(long, value_name = "MOVES")]
    pub moves: Vec<String>,
    /// The main line reaches this position, by any order of moves; fields left off match anything
    #[arg(long, value_name = "FEN")]
    pub fen: Vec<String>,
    /// Some position has at least these pieces on these squares, like 8/8/8/3N4/8/8/8/8
    #[arg(long, value_name = "PLACEMENT")]
    pieces: Vec<String>,
    /// Some position has exactly this material, White's in capitals, like KRPkr
    #[arg(long, value_name = "PIECES")]
    material: Vec<String>,
    /// --material and --pieces also match with colours swapped and the board flipped
    #[arg(long)]
    either_side: bool,
    /// Some move's SAN fits, with * for any text, like Ke2, "*=N" or "N*#"; a mark must match too, like "Q*??"
    #[arg(long, value_name = "PATTERN")]
    played: Vec<String>,
    /// The last position is checkmate, stalemate or insufficient material, or several with commas
    #[arg(long, value_name = "ENDINGS")]
    ends: Vec<String>,
    /// A query in Scoutfish's language, like '{"white-move": "O-O-O"}'; @FILE reads it from a file
    #[arg(long, value_name = "JSON")]
    scout: Vec<String>,
    /// Games whose main line cannot be replayed to its end
    #[arg(long)]
    problems: bool,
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
    pub fn filters(&self, console: &Console) -> Result<Vec<Filter>, CommandError> {
        if self.either_side && self.material.is_empty() && self.pieces.is_empty() {
            return usage("--either-side goes with --material or --pieces");
        }
        let mut filters = Vec::new();
        for (name, values) in [
            ("player", &self.player),
            ("white", &self.white),
            ("black", &self.black),
            ("not-player", &self.not_player),
        ] {
            for value in values {
                let names = names_in_file(name, value)?;
                filters.push(Filter::new(name, names.as_ref().unwrap_or(value))?);
            }
        }
        for (name, values) in [
            ("elo", &self.elo),
            ("white-elo", &self.white_elo),
            ("black-elo", &self.black_elo),
            ("average-elo", &self.average_elo),
            ("date", &self.date),
            ("result", &self.result),
            ("eco", &self.eco),
            ("opening", &self.opening),
            ("event", &self.event),
            ("time-control", &self.time_control),
            ("speed", &self.speed),
            ("variant", &self.variant),
            ("plies", &self.plies),
            ("has", &self.has),
            ("tag", &self.tag),
            ("id", &self.id),
            ("moves", &self.moves),
            ("fen", &self.fen),
            ("pieces", &self.pieces),
            ("material", &self.material),
            ("played", &self.played),
            ("ends", &self.ends),
        ] {
            for value in values {
                let text = if name == "moves" { &self.with_variant(value) } else { value };
                let filter = blame_flag(name, value, Filter::new(name, text))?;
                if let Some(hint) = filter.hint() {
                    console.warn(format_args!("--{name} {value:?}: {hint}"));
                }
                filters.push(if self.either_side { filter.either_side() } else { filter });
            }
        }
        for (name, is_set) in [("no-bots", self.no_bots), ("problems", self.problems)] {
            filters.extend(is_set.then(|| Filter::new(name, "")).transpose()?);
        }
        // Last, so that a query's `skip` and `limit` count the games that pass all filters.
        for value in &self.scout {
            filters.push(scout_filter(value)?);
        }
        Ok(filters)
    }

    /// Moves in the library's form `variant:moves`, if `--variant` names exactly one variant.
    pub fn with_variant(&self, moves: &str) -> String {
        match &self.variant[..] {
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
        let flags = &self.flags;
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
        if let Some(limit) = flags.limit {
            games = games.limit(limit);
        }
        Ok(games)
    }
}
