//! The conditions that games can be asked to meet, and how each is read from text.

use std::sync::Arc;

use super::Position;
use super::line::Line;
use super::matcher::{Matcher, QueryStep};
use super::matches::Search;
use super::material::Material;
use super::names::NameSet;
use super::played::SanPattern;
use super::range::{self, ValueRange};
use super::scout::{self, Paging};
use super::search::SearchTarget;
use crate::archive::facts::LichessId;
use p16_chess::error::{Error, Result};
use p16_chess::game::excerpt;
use p16_chess::game::facts::{self, Speed, TimeControl};
use p16_chess::rules::{Ending, Variant, read_placement};
use p16_chess::word::Outcome;

/// A condition on a game, for [`Selection::filter`](crate::Selection::filter).
///
/// Filters have the names and the values of the command line's flags. A range is `A..B` with both
/// ends included and either left out, or one value. A list has commas, and any item may match.
///
/// | name | value | matches |
/// | --- | --- | --- |
/// | `player`, `white`, `black` | names, one to a line | the whole name, whatever its case, accents and spaces around commas; `*` is any text |
/// | `not-player` | the same | neither player has it |
/// | `event` | `olympiad` | the Event tag contains it, in any letter case |
/// | `elo`, `white-elo`, `black-elo` | `2000..` | both ratings, or that one, known and in range |
/// | `average-elo` | `2000..2199` | the mean of both ratings, rounded down |
/// | `date` | `2024-03..2024-05-15` | UTCDate, unless it is missing or more than a day from Date |
/// | `result` | `1-0,1/2-1/2` | the result |
/// | `eco` | `B20..B99` | the ECO tag, or else the code that a chess game's moves give |
/// | `opening` | `najdorf` | the Opening or Variation tag contains it, in any letter case; with no Opening tag, the name that a chess game's moves give |
/// | `time-control` | `180+0,180+2` | the time control, in seconds |
/// | `speed` | `blitz,rapid` | Lichess's class for the time control |
/// | `variant` | `standard,chess960` | the rules |
/// | `plies` | `..20` | the length of the main line |
/// | `has` | `clocks`, `evals` | some move has one; `clocks,evals` needs both |
/// | `tag` | `NAME=VALUE`, `NAME!=VALUE` | the tag is, or is not, that |
/// | `id` | Lichess ids or addresses, as a list | Site, LichessId or GameId |
/// | `moves` | `1. e4 * 2. Ke2`, `antichess: e3 b5` | the game starts with these moves; `*` is any move |
/// | `fen` | a FEN | the main line reaches this [`Position`] |
/// | `pieces` | `8/8/8/3N4/8/8/8/8` | some position has at least these pieces there |
/// | `material` | `KRPkr` | some position has exactly this material |
/// | `played` | `Ke2`, `*=N`, `N*#`, `Q*??` | some move's SAN fits, with `*` for any text, and so does its mark if the pattern has one |
/// | `ends` | `checkmate,stalemate,insufficient` | the last position is that |
/// | `scout` | `{"white-move": "O-O-O"}` | a query in Scoutfish's language |
/// | `no-bots`, `problems` | empty | neither player is a program; problem games |
#[derive(Clone, Debug)]
pub struct Filter {
    pub(super) condition: Arc<Condition>,
    /// The `skip` and `limit` of a Scoutfish query.
    pub(super) paging: Paging,
    /// Its name and the start of its value, for messages.
    pub(super) label: Arc<str>,
    /// Whether it takes a value and was given none, as by a variable that a script has not set.
    is_blank: bool,
}

/// The players that a condition is about.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sides {
    pub white: bool,
    pub black: bool,
}

/// A filter with its value parsed. `plan` applies it.
#[derive(Debug)]
pub(super) enum Condition {
    Result(Vec<Outcome>),
    /// `None` is standard chess from a position of its own.
    Variant(Vec<Option<Variant>>),
    Problems,
    Id(Vec<LichessId>),
    Player(Sides, Arc<NameSet>),
    NotPlayer(Arc<NameSet>),
    /// Any of some texts, in lower case.
    Event {
        parts: Vec<String>,
        is_in: bool,
    },
    Elo(Sides, ValueRange),
    /// The mean is in any of the ranges.
    AverageElo(Vec<ValueRange>),
    Date(ValueRange),
    TimeControl(Vec<TimeControl>),
    Speed(Vec<Speed>),
    Tag {
        name: String,
        value: String,
        is_equal: bool,
    },
    NoBots,
    Eco(ValueRange),
    /// In lower case.
    Opening(String),
    Has {
        clocks: bool,
        evals: bool,
    },
    Plies(ValueRange),
    Search(Search),
}

impl Filter {
    /// Reads a filter. The error says what is wrong with the value, and leaves the caller to name it.
    ///
    /// ```
    /// assert!(p16::Filter::new("elo", "2000..2200").is_ok());
    /// let error = p16::Filter::new("moves", "1. e4 e5 2. Ke3").unwrap_err();
    /// assert_eq!(error.to_string(), "2. Ke3 is illegal");
    /// ```
    pub fn new(name: &str, value: &str) -> Result<Filter> {
        let label = match value {
            "" => name.into(),
            _ => format!("{name} {:?}", excerpt(value.replace('\n', "; ").as_bytes())).into(),
        };
        if name == "scout" {
            let (steps, paging) = scout::read(value).map_err(Error::argument)?;
            return Ok(Filter { paging, label, ..Filter::of(Condition::of_steps(steps)) });
        }
        let is_blank = matches!(value.trim(), "" | "..") && !matches!(name, "no-bots" | "problems");
        Ok(Filter { label, is_blank, ..Filter::of(parse(name, value).map_err(Error::argument)?) })
    }

    pub(super) fn of(condition: Condition) -> Filter {
        Filter {
            condition: Arc::new(condition),
            paging: Paging::default(),
            label: "".into(),
            is_blank: false,
        }
    }

    /// Fails if its value is empty. Most such filters let every game pass.
    pub(crate) fn check_has_value(&self) -> Result<()> {
        match self.is_blank {
            true => {
                Err(Error::argument(format_args!("the filter {} has an empty value", self.label)))
            }
            false => Ok(()),
        }
    }

    /// Whether it counts games, as the `skip` and `limit` of a Scoutfish query do.
    pub(crate) fn has_paging(&self) -> bool {
        self.paging.skip > 0 || self.paging.limit.is_some()
    }

    /// Makes a filter `material` or `pieces` also match with colours swapped and the board
    /// flipped. Any other filter stays as it is.
    #[must_use]
    pub fn either_side(self) -> Filter {
        let Condition::Search(Search::Reaches(target)) = &*self.condition else { return self };
        let Some(step) = target.for_either_side() else { return self };
        Filter { condition: Arc::new(Condition::of_steps(vec![step])), ..self }
    }

    /// A remark for people, if the value is valid but most likely not what they meant.
    ///
    /// ```
    /// assert!(p16::Filter::new("time-control", "3+2")?.hint().is_some());
    /// assert!(p16::Filter::new("time-control", "180+2")?.hint().is_none());
    /// # Ok::<(), p16::Error>(())
    /// ```
    pub fn hint(&self) -> Option<String> {
        match &*self.condition {
            Condition::TimeControl(controls) => controls.iter().find_map(minutes_hint),
            Condition::Search(Search::Reaches(target)) => target.exact_material()?.hint(),
            _ => None,
        }
    }
}

/// The conditions that only Lichess's opening explorer has.
#[cfg(feature = "serve")]
impl Filter {
    /// The mean rating is in the same one of Lichess's bands as any of these ratings.
    pub(crate) fn rating_bands(ratings: &[u32]) -> Filter {
        let bands = ratings.iter().map(|&rating| crate::index::Class::band_of(rating));
        Filter { label: "rating".into(), ..Filter::of(Condition::AverageElo(bands.collect())) }
    }

    /// The Event has any of these texts, which are in lower case, or has none.
    pub(crate) fn event(parts: &[&str], is_in: bool) -> Filter {
        Filter::of(Condition::Event { parts: parts.iter().map(|&it| it.into()).collect(), is_in })
    }
}

impl Condition {
    pub fn reaching(target: SearchTarget) -> Condition {
        Condition::Search(Search::Reaches(Box::new(target)))
    }

    fn of_steps(steps: Vec<QueryStep>) -> Condition {
        Condition::Search(Search::Steps(Box::new(Matcher::new(steps))))
    }
}

/// Whether a game passes a `Condition::Variant`.
pub(super) fn is_wanted_variant(
    wanted: &[Option<Variant>],
    variant: Variant,
    is_from_position: bool,
) -> bool {
    wanted.iter().any(|it| it.map_or(is_from_position, |it| it == variant))
}

/// Players give the base in minutes, and PGN in seconds. The least on Lichess is 15 seconds, and
/// so short a game hardly ever has a long increment.
fn minutes_hint(control: &TimeControl) -> Option<String> {
    let (base, increment) = control.single_period().map(|it| (it.base, it.increment))?;
    let is_minutes = base > 0.0 && (base < 15.0 || base < 60.0 && increment >= 10.0);
    is_minutes.then(|| {
        format!("times are in seconds; if {base} is minutes, write {}+{increment}", 60.0 * base)
    })
}

fn parse(name: &str, untrimmed: &str) -> Result<Condition, String> {
    let value = untrimmed.trim();
    let sides = Sides { white: !name.starts_with("black"), black: !name.starts_with("white") };
    let reaches = Condition::reaching;
    Ok(match name {
        "player" | "white" | "black" => Condition::Player(sides, Arc::new(NameSet::new(value))),
        "not-player" => Condition::NotPlayer(Arc::new(NameSet::new(value))),
        "event" => Condition::Event { parts: vec![untrimmed.to_lowercase()], is_in: true },
        "elo" | "white-elo" | "black-elo" => Condition::Elo(sides, range::numbers(value)?),
        "average-elo" => Condition::AverageElo(vec![range::numbers(value)?]),
        "date" => Condition::Date(range::dates(value)?),
        "result" => Condition::Result(list(value, "a result: 1-0, 0-1, 1/2-1/2 or *", outcome)?),
        "eco" => Condition::Eco(range::ecos(value)?),
        "opening" => Condition::Opening(untrimmed.to_lowercase()),
        "time-control" => {
            let expected = "a time control like 180+2 or -; the filter \"tag\" takes any other";
            Condition::TimeControl(list(value, expected, |text| {
                TimeControl::read(text.as_bytes())
            })?)
        }
        "speed" => {
            let names = Speed::ALL.map(Speed::name).join(", ");
            Condition::Speed(list(value, &format!("a speed: {names}"), Speed::from_name)?)
        }
        "variant" => {
            let names = Variant::ALL.map(Variant::name).join(", ");
            Condition::Variant(list(value, &format!("a variant: From Position, {names}"), variant)?)
        }
        "plies" => Condition::Plies(range::numbers(value)?),
        "has" => {
            let read = |text: &str| ["clocks", "evals"].into_iter().find(|&known| known == text);
            let notes = list(value, "clocks or evals", read)?;
            Condition::Has { clocks: notes.contains(&"clocks"), evals: notes.contains(&"evals") }
        }
        "tag" => tag(untrimmed).ok_or("expected NAME=VALUE or NAME!=VALUE")?,
        "id" => {
            let read = |text: &str| {
                let text = text.as_bytes();
                LichessId::from_letters(facts::lichess_id(text).or_else(|| facts::bare_id(text))?)
            };
            Condition::Id(list(value, "the id or the address of a Lichess game", read)?)
        }
        "moves" => Condition::Search(Search::Line(Line::read(value)?.0)),
        "played" => Condition::Search(Search::Played(SanPattern::read(value)?)),
        "ends" => {
            let endings = list(value, "an ending: checkmate, stalemate or insufficient", ending)?;
            Condition::of_steps(vec![QueryStep { endings, ..QueryStep::default() }])
        }
        "fen" => reaches(SearchTarget::position(Position::read(value)?)),
        "pieces" => reaches(SearchTarget::pieces(read_placement(value)?)),
        "material" => reaches(SearchTarget::material(Material::read(value)?)),
        "no-bots" | "problems" if !value.is_empty() => return Err("it takes no value".to_owned()),
        "no-bots" => Condition::NoBots,
        "problems" => Condition::Problems,
        _ => return Err(format!("there is no filter \"{name}\"")),
    })
}

/// Reads a list with commas. `expected` describes an item, for the error message.
fn list<T>(text: &str, expected: &str, read: impl Fn(&str) -> Option<T>) -> Result<Vec<T>, String> {
    let item = |item: &str| read(item).ok_or_else(|| format!("\"{item}\" is not {expected}"));
    text.split(',').map(str::trim).map(item).collect()
}

fn outcome(text: &str) -> Option<Outcome> {
    match &*text.to_lowercase() {
        "white" => Some(Outcome::WhiteWon),
        "black" => Some(Outcome::BlackWon),
        "draw" | "1/2" | "½-½" => Some(Outcome::Draw),
        text => Outcome::ALL.into_iter().find(|outcome| outcome.as_str() == text),
    }
}

fn ending(text: &str) -> Option<Ending> {
    match &*text.to_lowercase() {
        "checkmate" | "mate" => Some(Ending::Checkmate),
        "stalemate" => Some(Ending::Stalemate),
        "insufficient" => Some(Ending::Insufficient),
        _ => None,
    }
}

/// The inner `None` is standard chess from a position of its own.
fn variant(text: &str) -> Option<Option<Variant>> {
    match (&*text.to_lowercase().replace([' ', '-', '_'], ""), Variant::from_name(text.as_bytes()))
    {
        ("fromposition", _) => Some(None),
        ("unknown", _) => Some(Some(Variant::Unknown)),
        ("", _) | (_, Variant::Unknown) => None,
        (_, variant) => Some(Some(variant)),
    }
}

/// Reads `NAME=VALUE` or `NAME!=VALUE`.
fn tag(text: &str) -> Option<Condition> {
    let (name, value) = text.split_once('=')?;
    let (name, is_equal) = name.strip_suffix('!').map_or((name, true), |name| (name, false));
    let name = Some(name.trim()).filter(|name| !name.is_empty())?.to_owned();
    Some(Condition::Tag { name, value: value.to_owned(), is_equal })
}
