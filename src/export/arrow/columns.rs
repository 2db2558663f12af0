//! The columns of the table: each one's name, values, and the tags that it is made from.

use std::borrow::Cow;

use self::Values::{Integer, Text};
use super::row::{Row, Tag};
use crate::rules::Variant;
use crate::word::Outcome;

/// The type of a column, and for the simple ones how a value is got from a row.
#[derive(Clone, Copy)]
pub enum Values {
    Text(for<'a> fn(&Row<'a>) -> Option<Cow<'a, str>>),
    Integer(fn(&Row<'_>) -> Option<i32>),
    GameNumber,
    Timestamp,
    Moves,
    Words,
    Clocks,
    Evals,
    OtherTags,
}

pub struct Column {
    pub name: &'static str,
    pub tags: &'static [Tag],
    pub values: Values,
}

const fn column(name: &'static str, tags: &'static [Tag], values: Values) -> Column {
    Column { name, tags, values }
}

pub static COLUMNS: [Column; 28] = [
    column("game", &[], Values::GameNumber),
    column("id", &[Tag::Site, Tag::LichessId, Tag::GameId], Text(|row| row.id())),
    column("event", &[Tag::Event], Text(|row| row.text(Tag::Event))),
    column("white", &[Tag::White], Text(|row| row.text(Tag::White))),
    column("black", &[Tag::Black], Text(|row| row.text(Tag::Black))),
    column("white_elo", &[Tag::WhiteElo], Integer(|row| row.rating(Tag::WhiteElo))),
    column("black_elo", &[Tag::BlackElo], Integer(|row| row.rating(Tag::BlackElo))),
    column("white_rating_diff", &[Tag::WhiteDiff], Integer(|row| row.difference(Tag::WhiteDiff))),
    column("black_rating_diff", &[Tag::BlackDiff], Integer(|row| row.difference(Tag::BlackDiff))),
    column("white_title", &[Tag::WhiteTitle], Text(|row| row.text(Tag::WhiteTitle))),
    column("black_title", &[Tag::BlackTitle], Text(|row| row.text(Tag::BlackTitle))),
    column("result", &[], Text(result)),
    column("timestamp", &[Tag::UtcDate, Tag::UtcTime], Values::Timestamp),
    column(
        "time_base",
        &[Tag::TimeControl],
        Integer(|row| Some(row.timing?.base_and_increment?[0])),
    ),
    column(
        "time_increment",
        &[Tag::TimeControl],
        Integer(|row| Some(row.timing?.base_and_increment?[1])),
    ),
    column("speed", &[Tag::TimeControl], Text(speed)),
    column("eco", &[Tag::Eco], Text(|row| row.text(Tag::Eco))),
    column("opening", &[Tag::Opening], Text(|row| row.text(Tag::Opening))),
    column("termination", &[Tag::Termination], Text(|row| row.text(Tag::Termination))),
    column("variant", &[], Text(variant)),
    column("fen", &[], Text(|row| row.fen())),
    column("plies", &[], Integer(|row| row.plies.try_into().ok())),
    column("moves", &[], Values::Moves),
    column("words", &[], Values::Words),
    column("clocks", &[], Values::Clocks),
    column("evals", &[], Values::Evals),
    column("problem", &[], Text(|row| row.game.problem().map(Cow::Borrowed))),
    column("tags", &[], Values::OtherTags),
];

fn result<'a>(row: &Row<'a>) -> Option<Cow<'a, str>> {
    let outcome = row.game.result();
    (outcome != Outcome::Unknown).then(|| outcome.as_str().into())
}

fn speed<'a>(row: &Row<'a>) -> Option<Cow<'a, str>> {
    Some(row.timing?.speed.name().into())
}

fn variant<'a>(row: &Row<'a>) -> Option<Cow<'a, str>> {
    let variant = row.game.parsed.start.variant;
    (variant != Variant::Unknown).then(|| variant.name().into())
}
