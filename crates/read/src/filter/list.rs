//! The table of all filters. The command's flags, Python's keywords and the page's search form are
//! made from it.

use super::condition::Filter;
use super::players::{BLACK, BOTH, WHITE};
use super::{date, game, id, notes, opening, players, rating, searches, tag, time_control};
use ValueKind::{List, Names, Range, Switch, Text};
use p16_chess::error::{Error, Result};
use p16_chess::game::excerpt;

/// The form of a filter's value. It decides what Python takes besides text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// Names of players, one to a line. The command reads them from a file for `@FILE`.
    Names,
    Range,
    /// Items with commas between them, any of which may match.
    List,
    /// Any other text. Its parser gets it untrimmed.
    Text,
    /// The filter takes no value.
    Switch,
}

type Parser = fn(&str) -> Result<Filter, String>;

pub struct FilterKind {
    pub name: &'static str,
    pub value: ValueKind,
    /// What `--help` calls the value, and its line there.
    pub value_name: &'static str,
    pub help: &'static str,
    /// The label of its field on the page, and the example in the empty field. With no example,
    /// the field is a checkbox.
    pub label: &'static str,
    pub example: &'static str,
    parse: Parser,
}

const fn kind(
    name: &'static str,
    value: ValueKind,
    parse: Parser,
    [label, example]: [&'static str; 2],
    [value_name, help]: [&'static str; 2],
) -> FilterKind {
    FilterKind { name, value, value_name, help, label, example, parse }
}

/// `scout` comes last, so that its `skip` and `limit` count the games that pass all other filters.
#[rustfmt::skip]
pub static FILTERS: &[FilterKind] = &[
    kind("player", Names, |it| players::read(it, BOTH), ["Player", "Carlsen*"],
        ["NAME", "White or Black has this name, whatever its case and accents; * is any text; @FILE gives a list, a name to a line"]),
    kind("white", Names, |it| players::read(it, WHITE), ["White", "Name"],
        ["NAME", "The same, for White alone"]),
    kind("black", Names, |it| players::read(it, BLACK), ["Black", "Name"],
        ["NAME", "The same, for Black alone"]),
    kind("not-player", Names, players::read_absent, ["Without the player", "Name"],
        ["NAME", "Neither player has this name"]),
    kind("event", Text, tag::read_event, ["Event", "Olympiad"],
        ["TEXT", "The Event contains this, in any letter case"]),
    kind("elo", Range, |it| rating::read(it, BOTH), ["Both ratings", "2000..2400"],
        ["RANGE", "Both ratings are known and in the range"]),
    kind("white-elo", Range, |it| rating::read(it, WHITE), ["White's rating", "2200.."],
        ["RANGE", "White's rating is in the range"]),
    kind("black-elo", Range, |it| rating::read(it, BLACK), ["Black's rating", "..1500"],
        ["RANGE", "Black's rating is in the range"]),
    kind("average-elo", Range, rating::read_mean, ["Mean rating", "1600..1799"],
        ["RANGE", "The mean of both ratings, rounded down, is in the range; Lichess's bands are like 1600..1799"]),
    kind("date", Range, date::read, ["Date", "2024-03..2024-05"],
        ["RANGE", "The day that the game was played, like 2024, 2024-03 or 2024-03-05..2024-03-09"]),
    kind("result", List, game::read_results, ["Result", "1-0"],
        ["RESULTS", "1-0, 0-1, 1/2-1/2 or *, or several with commas"]),
    kind("eco", Range, opening::read_eco, ["ECO", "B20..B99"],
        ["RANGE", "The ECO code, by its tag or else by the moves, like B90, B9 or B20..B99"]),
    kind("opening", Text, opening::read_name, ["Opening", "Najdorf"],
        ["TEXT", "The opening's name, by its tags or else by the moves, contains this, in any letter case"]),
    kind("time-control", List, time_control::read, ["Time control, in seconds", "180+2"],
        ["CONTROLS", "In seconds, like 180+2, or - for none, or several with commas"]),
    kind("speed", List, time_control::read_speeds, ["Speed", "blitz"],
        ["SPEEDS", "ultrabullet, bullet, blitz, rapid, classical or correspondence, or several with commas"]),
    kind("variant", List, game::read_variants, ["Variant", "chess960"],
        ["VARIANTS", "Like standard, chess960 or crazyhouse, or several with commas"]),
    kind("plies", Range, game::read_plies, ["Half-moves", "..20"],
        ["RANGE", "The half-moves of the main line"]),
    kind("has", Text, notes::read_has, ["Has", "clocks"],
        ["LIST", "The game has all of these: clocks, evals, comments (with more than a time or an evaluation), variations, marks"]),
    kind("comment", Text, notes::read_comment, ["Comment", "Blunder"],
        ["TEXT", "Some comment contains this, in any letter case"]),
    kind("tag", Text, tag::read, ["Tag", "Termination=Abandoned"],
        ["NAME=VALUE", "A tag has this value; NAME!=VALUE for any other value, or none"]),
    kind("id", List, id::read, ["Lichess id or address", "abcd1234"],
        ["IDS", "The Lichess id or address, or several with commas"]),
    kind("no-bots", Switch, |_| Ok(Filter::of(players::NoBots)), ["No bots", ""],
        ["", "Neither player is marked as a program, such as a BOT or Lichess's own computer"]),
    kind("problems", Switch, |_| Ok(Filter::of(game::HasProblem)), ["Only problem games", ""],
        ["", "Games whose main line cannot be replayed to its end"]),
    kind("moves", Text, searches::read_moves, ["Starts with", "1. e4 * 2. Ke2"],
        ["MOVES", "The game starts with these moves, like \"1. e4 c5\", by the rules of --variant; * is any move"]),
    kind("fen", Text, searches::read_fen, ["Reaches the FEN", "8/8/4k3/8/4K3/4P3/8/8"],
        ["FEN", "The main line reaches this position, by any order of moves; fields left off match anything"]),
    kind("pieces", Text, searches::read_pieces, ["Has these pieces", "8/8/8/3N4/8/8/8/8"],
        ["PLACEMENT", "Some position has at least these pieces on these squares, like 8/8/8/3N4/8/8/8/8"]),
    kind("material", Text, searches::read_material, ["Reaches the material", "KRPkr"],
        ["PIECES", "Some position has exactly this material, White's in capitals, like KRPkr"]),
    kind("played", Text, searches::read_played, ["Has the move", "N*#"],
        ["PATTERN", "Some move's SAN fits, with * for any text, like Ke2, \"*=N\" or \"N*#\"; a mark must match too, like \"Q*??\""]),
    kind("ends", List, searches::read_endings, ["Ends in", "checkmate"],
        ["ENDINGS", "The last position is checkmate, stalemate or insufficient material, or several with commas"]),
    kind("scout", Text, searches::read_scout, ["Scoutfish query", r#"{"white-move": "O-O-O"}"#],
        ["JSON", r#"A query in Scoutfish's language, like '{"white-move": "O-O-O"}'; @FILE reads it from a file"#]),
];

impl FilterKind {
    pub fn named(name: &str) -> Option<&'static FilterKind> {
        FILTERS.iter().find(|kind| kind.name == name)
    }
}

impl Filter {
    /// Reads a filter. The error says what is wrong with the value, and leaves the caller to name it.
    ///
    /// ```
    /// # use p16_read::filter::Filter;
    /// let error = Filter::new("moves", "1. e4 e5 2. Ke3").unwrap_err();
    /// assert_eq!(error.to_string(), "2. Ke3 is illegal");
    /// ```
    pub fn new(name: &str, value: &str) -> Result<Filter> {
        let unknown = || Error::argument(format_args!("there is no filter \"{name}\""));
        let kind = FilterKind::named(name).ok_or_else(unknown)?;
        let filter = match (kind.value, value.trim()) {
            (Switch, trimmed) if !trimmed.is_empty() => Err("it takes no value".to_owned()),
            (Text, _) => (kind.parse)(value),
            (_, trimmed) => (kind.parse)(trimmed),
        };
        let label = match value {
            "" => name.into(),
            _ => format!("{name} {:?}", excerpt(value.replace('\n', "; ").as_bytes())).into(),
        };
        let is_blank = matches!(value.trim(), "" | "..") && kind.value != Switch;
        Ok(Filter { label, is_blank, ..filter.map_err(Error::argument)? })
    }
}
