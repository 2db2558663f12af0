//! The parameters of `p16_games` and `p16_positions`, and the games and rows that they select.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use p16::internal::is_address;
use p16::{Filter, Position, PositionOptions, Selection};
use p16_read::Warnings;
use p16_read::filter::{FILTERS, FilterKind, ValueKind};
use p16_read::table::scan::Scan;

use crate::Result;
use crate::scan::IS_ROW;

pub const SCAN_FUNCTION: &str = "p16_scan";
pub const GAMES_MACRO: &str = "p16_games";

const GAME_FLAGS: [&str; 8] =
    ["either_side", "variations", "unique", "unique_moves", "sample", "seed", "limit", "columns"];
const ROW_FLAGS: [&str; 5] = ["ply", "min_clock", "matching", "eval", "distinct"];

/// A table macro. Its first parameter is `path`, and the others may be left out.
pub struct Macro {
    pub name: &'static str,
    pub description: &'static str,
    pub options: Vec<String>,
    pub body: String,
}

fn parameter_of(kind: &FilterKind) -> String {
    kind.name.replace('-', "_")
}

/// The scan gets its arguments by name. DuckDB takes two calls with equal positional arguments for
/// one scan, although each is narrowed by its own conditions.
pub fn macros() -> [Macro; 2] {
    let table = |name, description, row_flags: &[&str]| {
        let flags = GAME_FLAGS.iter().chain(row_flags).map(|&flag| flag.to_owned());
        let options: Vec<String> = FILTERS.iter().map(parameter_of).chain(flags).collect();
        let fields: String = options.iter().map(|name| format!(", '{name}': \"{name}\"")).collect();
        let arguments = format!("{{'positions': {}, 'path': path{fields}}}", !row_flags.is_empty());
        let body = format!(
            "select * exclude ({IS_ROW}) from {SCAN_FUNCTION}(arguments := {arguments}) where {IS_ROW}"
        );
        Macro { name, description, options, body }
    };
    [
        table(GAMES_MACRO, "A row for each game of some p16 archives", &[]),
        table("p16_positions", "A row for each move of the games of some p16 archives", &ROW_FLAGS),
    ]
}

/// Whether a name in a `from` clause, which is no table's, stands for archives.
pub fn names_archives(name: &str) -> bool {
    let path = expand_home(name);
    if !is_address(&path) {
        return name.ends_with(".p16a") || path.is_dir() && Selection::archives_at(&path).is_ok();
    }
    let file = name.split('?').next().unwrap_or(name);
    file.ends_with(".p16a") || file.ends_with('/')
}

fn expand_home(path: &str) -> PathBuf {
    let in_home = path.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    in_home.unwrap_or_else(|| path.into())
}

/// The files that a pattern such as `2024-*.p16a` matches, as no shell has expanded it.
fn expand(path: &str) -> Result<Vec<PathBuf>> {
    let path = expand_home(path);
    let pattern = path.to_string_lossy();
    if path == Path::new("-") {
        return Err("-: stdin cannot be read from SQL".into());
    }
    if is_address(&path) || path.exists() || !pattern.contains(['*', '?', '[']) {
        return Ok(vec![path]);
    }
    let paths = glob::glob(&pattern)?.collect::<std::result::Result<Vec<_>, _>>()?;
    if paths.is_empty() { Err(format!("{pattern}: no file matches").into()) } else { Ok(paths) }
}

/// The value of a parameter that is not null.
pub enum Argument {
    /// Any single value, as DuckDB writes it.
    Text(String),
    List(Vec<Option<String>>),
}

/// The arguments of a call, by their names.
pub struct Request(pub HashMap<String, Argument>);

impl Request {
    fn list(&self, name: &str) -> Result<Vec<String>> {
        match self.0.get(name) {
            None => Ok(Vec::new()),
            Some(Argument::Text(text)) => Ok(vec![text.clone()]),
            Some(Argument::List(items)) => {
                let items: Option<_> = items.iter().cloned().collect();
                items.ok_or_else(|| format!("{name}: the list has a null").into())
            }
        }
    }

    /// A range is text, or a list of its two ends, either of which may be null.
    fn range(&self, name: &str) -> Result<Option<String>> {
        Ok(match self.0.get(name) {
            Some(Argument::List(ends)) if ends.len() == 2 => {
                Some(Vec::from_iter(ends.iter().map(|it| it.as_deref().unwrap_or(""))).join(".."))
            }
            Some(Argument::List(_)) => return Err(format!("{name}: a range has two ends").into()),
            _ => self.list(name)?.pop(),
        })
    }

    fn single<T: std::str::FromStr>(&self, name: &str, expected: &str) -> Result<Option<T>> {
        match self.0.get(name) {
            None => Ok(None),
            Some(Argument::Text(text)) if let Ok(value) = text.parse() => Ok(Some(value)),
            Some(_) => Err(format!("{name}: expected {expected}").into()),
        }
    }

    fn is_set(&self, name: &str) -> Result<bool> {
        Ok(self.single(name, "true or false")?.unwrap_or(false))
    }

    fn count(&self, name: &str) -> Result<Option<u64>> {
        self.single(name, "a whole number that is not negative")
    }

    /// The values that the filter's flag would get on the command line. All of them must hold.
    fn flag_values(&self, kind: &FilterKind) -> Result<Vec<String>> {
        let name = &parameter_of(kind);
        let joined = |separator| {
            let items = self.0.contains_key(name).then(|| self.list(name)).transpose()?;
            Ok(Vec::from_iter(items.map(|items| items.join(separator))))
        };
        match kind.value {
            ValueKind::Switch => Ok(Vec::from_iter(self.is_set(name)?.then(String::new))),
            ValueKind::Range => self.range(name).map(Vec::from_iter),
            ValueKind::Names => joined("\n"),
            ValueKind::List => joined(","),
            ValueKind::Text => self.list(name),
        }
    }

    fn filters(&self, warnings: &Warnings) -> Result<Vec<Filter>> {
        let (either_side, variations) = (self.is_set("either_side")?, self.is_set("variations")?);
        let lacks_all = |names: &[&str]| !names.iter().any(|&name| self.0.contains_key(name));
        if either_side && lacks_all(&["material", "pieces"]) {
            return Err("either_side goes with material or pieces".into());
        }
        if variations && lacks_all(&["fen", "pieces", "material", "played"]) {
            return Err("variations goes with fen, pieces, material or played".into());
        }
        let rules = Some(self.list("variant")?.join(",") + ":")
            .filter(|rules| self.0.contains_key("variant") && Position::from_moves(rules).is_ok());
        let mut filters = Vec::new();
        for kind in FILTERS {
            for value in self.flag_values(kind)? {
                let blame = |cause| format!("{} := '{value}': {cause}", parameter_of(kind));
                let rules = rules.as_deref().filter(|_| kind.name == "moves").unwrap_or_default();
                let filter = Filter::new(kind.name, &format!("{rules}{value}"));
                let filter = filter.map_err(|cause| blame(cause.to_string()))?;
                filter.hint().into_iter().for_each(|hint| warnings.send(blame(hint)));
                filters.push(filter.widened(either_side, variations));
            }
        }
        Ok(filters)
    }

    pub fn is_for_positions(&self) -> Result<bool> {
        self.is_set("positions")
    }

    fn positions(&self) -> Result<PositionOptions> {
        let mut options = PositionOptions::new()
            .matching(self.is_set("matching")?)
            .distinct(self.is_set("distinct")?);
        if let Some(range) = self.range("ply")? {
            options = options.ply(&range).map_err(|cause| format!("ply := '{range}': {cause}"))?;
        }
        if let Some(range) = self.range("eval")? {
            options =
                options.eval(&range).map_err(|cause| format!("eval := '{range}': {cause}"))?;
        }
        if let Some(seconds) = self.single("min_clock", "a number of seconds")? {
            let least = Duration::try_from_secs_f64(seconds);
            options =
                options.min_clock(least.map_err(|_| "min_clock: expected a number of seconds")?);
        }
        Ok(options)
    }

    /// Opens the archives, and selects the games and the rows.
    pub fn open(&self, warnings: &Warnings) -> Result<Scan> {
        let filters = self.filters(warnings)?;
        let paths =
            self.list("path")?.iter().map(|path| expand(path)).collect::<Result<Vec<_>>>()?;
        if paths.is_empty() {
            return Err(
                "the path must name an archive, a folder or an address, or a list of them".into()
            );
        }
        let all = Selection::open_all(&paths.concat())?;
        if all.is_partial() {
            warnings
                .alarm("an archive is partial, so games may be missing; `p16 info` shows which");
        }
        let mut games = filters.into_iter().fold(all, Selection::filter);
        if self.is_set("unique")? {
            games = games.unique();
        }
        if self.is_set("unique_moves")? {
            games = games.unique_moves();
        }
        match (self.count("sample")?, self.count("seed")?) {
            (Some(size), seed) => games = games.sample(size, seed.unwrap_or(0)),
            (None, Some(_)) => return Err("seed goes with sample".into()),
            (None, None) => {}
        }
        if let Some(count) = self.count("limit")? {
            games = games.limit(count);
        }
        let positions = self.is_for_positions()?.then(|| self.positions()).transpose()?;
        Ok(Scan::new(
            games.query,
            positions.as_ref().map(PositionOptions::rows),
            &self.list("columns")?,
        )?)
    }
}
