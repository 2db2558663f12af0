//! What games are grouped by, in statistics and when they are split into files.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt::Display;
use std::hash::Hash;

use foldhash::fast::RandomState;
use twox_hash::XxHash3_128;

use crate::archive::{ColumnSet, facts};
use crate::batch::Batch;
use p16_chess::error::{Error, Result};
use p16_chess::game::{TagSection, fold_name};
use p16_codec::tags::OpeningTag;

const ELO_BAND: u32 = 100;
const NAMES: &str = "player, white, black, opening, eco, speed, elo, result, termination, \
    variant, year, month, day or tag:NAME";

/// What games are grouped by, for `Job::stats` and
/// `Job::split`. A game that lacks the value has none.
///
/// | name | a game's value |
/// | --- | --- |
/// | `player` | two values: the names of White and of Black |
/// | `white`, `black` | that player's name |
/// | `opening`, `eco` | that tag, or for a chess game that lacks it, what its moves give |
/// | `termination`, `tag:NAME` | that tag, as written |
/// | `speed`, `result`, `variant` | as the filters of those names take it: `blitz`, `1-0`, `Atomic` |
/// | `elo` | the mean of both ratings, rounded down to a hundred: `1500` |
/// | `year`, `month`, `day` | from the date that the filter `date` takes: `2024`, `2024-03`, `2024-03-05` |
///
/// Spellings that the filter `player` takes for one name are one value, which is the commonest of them.
///
/// For `Job::stats`, two names with a comma between them make one key, as in `player,month`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key(KeyKind, Option<KeyKind>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum KeyKind {
    Player,
    /// 0 for White and 1 for Black.
    Side(usize),
    Tag(String),
    Opening(OpeningTag),
    Speed,
    Elo,
    Result,
    Variant,
    /// With 1 to 3 fields.
    Date(usize),
}

/// The values of a batch's games.
#[derive(Default)]
pub struct KeyValues {
    /// It may list a value twice, or one that no game has.
    pub values: Vec<String>,
    /// For each game, its place in `values`. Only the key `player` has a second, which is Black's.
    pub of_games: Vec<[Option<u32>; 2]>,
}

impl KeyValues {
    fn of<T: Copy + Eq + Hash, D: Display>(
        of_games: impl IntoIterator<Item = Option<T>>,
        show: impl Fn(T) -> D,
    ) -> KeyValues {
        let mut values = Vec::new();
        let mut places: HashMap<T, u32, RandomState> = HashMap::default();
        let mut place = |value| {
            *places.entry(value).or_insert_with(|| {
                values.push(show(value).to_string());
                values.len() as u32 - 1
            })
        };
        let of_games = of_games.into_iter().map(|value| [value.map(&mut place), None]).collect();
        KeyValues { values, of_games }
    }
}

/// Numbers the values of a key from 0, in the order of their first games. The spellings of one
/// player's name get one number.
pub struct ValueGroups {
    is_name: bool,
    /// Each value as it was written, with its group's number and its games.
    spellings: HashMap<Option<String>, (usize, u64), RandomState>,
    /// The numbers of names, by a hash of the form in which they are compared.
    folded: HashMap<u128, usize, RandomState>,
    groups: usize,
}

impl ValueGroups {
    pub fn new(key: &Key) -> ValueGroups {
        let is_name = matches!(key.0, KeyKind::Player | KeyKind::Side(_));
        ValueGroups {
            is_name,
            spellings: HashMap::default(),
            folded: HashMap::default(),
            groups: 0,
        }
    }

    /// The number of a value's group. `games` is how many more games spell it so.
    pub fn add(&mut self, value: Option<String>, games: u64) -> usize {
        let (number, count) = self.spellings.entry(value).or_insert_with_key(|value| {
            let number = match value.as_ref().filter(|_| self.is_name) {
                Some(name) => {
                    let hash = XxHash3_128::oneshot(fold_name(name).as_bytes());
                    *self.folded.entry(hash).or_insert(self.groups)
                }
                None => self.groups,
            };
            self.groups = self.groups.max(number + 1);
            (number, 0)
        });
        *count += games;
        *number
    }

    /// Each group's value, in the spelling that most of its games have, or else the first by its bytes.
    pub fn into_values(self) -> Vec<Option<String>> {
        let mut best = vec![None; self.groups];
        for (value, (number, games)) in self.spellings {
            let candidate = Some((games, Reverse(value)));
            if candidate > best[number] {
                best[number] = candidate;
            }
        }
        best.into_iter().map(|best| best?.1.0).collect()
    }
}

impl Key {
    /// Reads a key's name. The error lists the names that there are.
    pub fn new(name: &str) -> Result<Key> {
        let mut kinds = name.split(',').map(KeyKind::new).collect::<Result<Vec<_>>>()?.into_iter();
        match (kinds.next(), kinds.next(), kinds.next()) {
            (first, second, _) if first == second => {
                Err(Error::argument("the two keys are the same"))
            }
            (Some(first), second, None) => Ok(Key(first, second)),
            _ => Err(Error::argument("games are grouped by at most two keys")),
        }
    }
}

impl KeyKind {
    fn new(name: &str) -> Result<KeyKind> {
        let name = name.trim();
        let tag = |name: &str| KeyKind::Tag(name.to_owned());
        Ok(match &*name.to_ascii_lowercase() {
            "player" => KeyKind::Player,
            "white" => KeyKind::Side(0),
            "black" => KeyKind::Side(1),
            "opening" => KeyKind::Opening(OpeningTag::Opening),
            "eco" => KeyKind::Opening(OpeningTag::Eco),
            "termination" => tag("Termination"),
            "speed" => KeyKind::Speed,
            "elo" => KeyKind::Elo,
            "result" => KeyKind::Result,
            "variant" => KeyKind::Variant,
            "year" => KeyKind::Date(1),
            "month" => KeyKind::Date(2),
            "day" => KeyKind::Date(3),
            lower => match lower.strip_prefix("tag:").map(str::trim) {
                Some(rest) if !rest.is_empty() => tag(&name[name.len() - rest.len()..]),
                _ => return Err(Error::argument(format_args!("expected {NAMES}"))),
            },
        })
    }
}

/// These methods serve p16 itself, and are not part of its API.
#[doc(hidden)]
impl Key {
    /// The one or two keys that it is made of. `add_columns` and `values` are for one of those.
    pub fn parts(&self) -> Vec<Key> {
        [&self.0].into_iter().chain(&self.1).map(|kind| Key(kind.clone(), None)).collect()
    }

    pub fn is_pair(&self) -> bool {
        self.1.is_some()
    }

    /// Whether each game counts for both of its players.
    pub fn is_player(&self) -> bool {
        self.0 == KeyKind::Player || self.1 == Some(KeyKind::Player)
    }

    /// Whether each row is about one player, and so has a score.
    pub fn has_player(&self) -> bool {
        self.is_player() || self.parts().iter().any(|key| key.side().is_some())
    }

    /// For `white` 0, and for `black` 1.
    pub(super) fn side(&self) -> Option<usize> {
        if let KeyKind::Side(side) = self.0 { Some(side) } else { None }
    }

    /// Adds what `values` reads.
    pub fn add_columns(&self, columns: ColumnSet) -> ColumnSet {
        match &self.0 {
            KeyKind::Player | KeyKind::Side(_) => columns.with_tags(&["White", "Black"]),
            KeyKind::Tag(name) => columns.with_tags(&[name]),
            KeyKind::Opening(OpeningTag::Opening) => columns.with_tags(&["Opening"]),
            KeyKind::Opening(OpeningTag::Eco) => columns.with_tags(&["ECO"]),
            KeyKind::Speed => columns.with_tags(&["TimeControl", "Site"]),
            KeyKind::Date(_) => columns.with_tags(&["UTCDate", "Date"]),
            KeyKind::Elo | KeyKind::Result | KeyKind::Variant => columns,
        }
    }

    pub fn values(&self, batch: &mut Batch) -> Result<KeyValues> {
        Ok(match self.0 {
            KeyKind::Player | KeyKind::Side(_) => {
                let names = RefCell::default();
                let mut of_games =
                    batch.read(|block, games| facts::players(block, games, adding_to(&names)))?;
                if let Some(side) = self.side() {
                    of_games.iter_mut().for_each(|players| *players = [players[side], None]);
                }
                KeyValues { values: names.take(), of_games }
            }
            KeyKind::Tag(ref name) => {
                let values = RefCell::default();
                let places = batch.tag_values(name, adding_to(&values))?.into_iter();
                KeyValues {
                    of_games: places.map(|place| [place, None]).collect(),
                    values: values.take(),
                }
            }
            KeyKind::Opening(tag) => {
                let names = RefCell::default();
                let places = batch
                    .read(|block, games| facts::openings(block, games, tag, adding_to(&names)))?;
                let of_games = places.into_iter().map(|place| [place.flatten(), None]).collect();
                KeyValues { values: names.take(), of_games }
            }
            KeyKind::Speed => KeyValues::of(batch.speeds()?, |speed| speed.name()),
            KeyKind::Elo => {
                let band =
                    |[white, black]: [Option<u32>; 2]| Some(white?.midpoint(black?) / ELO_BAND);
                KeyValues::of(batch.ratings()?.into_iter().map(band), |band| band * ELO_BAND)
            }
            KeyKind::Result => batch.read(|block, games| {
                let results = games.iter().map(|&game| Some(block.outcome(game).as_str()));
                Ok(KeyValues::of(results, |result| result))
            })?,
            KeyKind::Variant => batch.read(|block, games| {
                let variants = games.iter().map(|&game| Some(block.start(game).variant));
                Ok(KeyValues::of(variants, |variant| variant.name()))
            })?,
            KeyKind::Date(fields) => {
                let dates = batch.dates()?;
                let unit = 100_u32.pow(3 - fields as u32);
                // An unknown month or day is 0.
                let is_known = |start: &u32| fields == 1 || !start.is_multiple_of(100);
                let starts = dates.into_iter().map(|date| Some(date? / unit).filter(is_known));
                KeyValues::of(starts, |start| {
                    let date = start * unit;
                    let day =
                        format!("{:04}-{:02}-{:02}", date / 10_000, date / 100 % 100, date % 100);
                    day[..1 + 3 * fields].to_owned()
                })
            }
        })
    }
}

/// A function that adds a tag's value to a list, and gives its place there.
fn adding_to(values: &RefCell<Vec<String>>) -> impl Fn(&[u8]) -> Option<u32> {
    |text| {
        let mut values = values.borrow_mut();
        values.push(TagSection::unescape(text).into_owned());
        Some(values.len() as u32 - 1)
    }
}
