//! The columns of the table: each one's name, values, and the tags that it is made from.

use std::borrow::Cow;

use self::ColumnValues::{Integer, Tag, Text};
use super::row::Row;
use super::tag_slots::KnownTag;
use p16_chess::rules::Variant;
use p16_chess::word::Outcome;

/// The type of a column, and for the simple ones how a value is got from a row.
#[derive(Clone, Copy)]
pub enum ColumnValues {
    Text(for<'a> fn(&Row<'a>) -> Option<Cow<'a, str>>),
    /// A tag's value as text.
    Tag(KnownTag),
    Integer(fn(&Row<'_>) -> Option<i32>),
    GameNumber,
    Timestamp,
    Date,
    FinalFen,
    Moves,
    /// The same as keys of a dictionary.
    #[cfg_attr(not(feature = "parquet"), expect(dead_code))]
    MoveKeys,
    San,
    Words,
    Clocks,
    Evals,
    OtherTags,
    /// The same as text, for readers that have no maps. It comes only where it is named.
    OtherTagsAsJson,
}

impl ColumnValues {
    pub fn needs_moves(self) -> bool {
        use ColumnValues::{FinalFen, MoveKeys, Moves, San, Words};
        matches!(self, FinalFen | Moves | MoveKeys | San | Words)
    }
}

pub struct TableColumn {
    pub name: &'static str,
    pub tags: &'static [KnownTag],
    pub values: ColumnValues,
}

const fn column(
    name: &'static str,
    tags: &'static [KnownTag],
    values: ColumnValues,
) -> TableColumn {
    TableColumn { name, tags, values }
}

pub static COLUMNS: [TableColumn; 33] = [
    column("game", &[], ColumnValues::GameNumber),
    column(
        "id",
        &[KnownTag::Site, KnownTag::LichessId, KnownTag::GameId],
        Text(|row| row.game.parsed.tags.game_id()),
    ),
    column("event", &[KnownTag::Event], Tag(KnownTag::Event)),
    column("white", &[KnownTag::White], Tag(KnownTag::White)),
    column("black", &[KnownTag::Black], Tag(KnownTag::Black)),
    column("white_elo", &[KnownTag::WhiteElo], Integer(|row| row.ratings[0])),
    column("black_elo", &[KnownTag::BlackElo], Integer(|row| row.ratings[1])),
    column("white_rating_diff", &[KnownTag::WhiteDiff], Integer(|row| row.rating_diffs[0])),
    column("black_rating_diff", &[KnownTag::BlackDiff], Integer(|row| row.rating_diffs[1])),
    column("white_title", &[KnownTag::WhiteTitle], Tag(KnownTag::WhiteTitle)),
    column("black_title", &[KnownTag::BlackTitle], Tag(KnownTag::BlackTitle)),
    column("result", &[], Text(result)),
    column("timestamp", &[KnownTag::UtcDate, KnownTag::UtcTime], ColumnValues::Timestamp),
    column(
        "time_base",
        &[KnownTag::TimeControl],
        Integer(|row| Some(row.facts.timing?.base_and_increment?[0])),
    ),
    column(
        "time_increment",
        &[KnownTag::TimeControl],
        Integer(|row| Some(row.facts.timing?.base_and_increment?[1])),
    ),
    column("speed", &[KnownTag::TimeControl], Text(speed)),
    column("eco", &[KnownTag::Eco], Tag(KnownTag::Eco)),
    column("opening", &[KnownTag::Opening], Tag(KnownTag::Opening)),
    column("termination", &[KnownTag::Termination], Tag(KnownTag::Termination)),
    column("variant", &[], Text(variant)),
    column("fen", &[], Text(|row| row.fen())),
    column("plies", &[], Integer(|row| row.facts.plies.try_into().ok())),
    column("moves", &[], ColumnValues::Moves),
    column("words", &[], ColumnValues::Words),
    column("clocks", &[], ColumnValues::Clocks),
    column("evals", &[], ColumnValues::Evals),
    column("problem", &[], Text(|row| row.game.problem().map(Cow::Borrowed))),
    column("tags", &[], ColumnValues::OtherTags),
    column("date", &[], ColumnValues::Date),
    column("san", &[], ColumnValues::San),
    column("final_fen", &[], ColumnValues::FinalFen),
    column("archive", &[], Text(|row| Some(row.facts.archive.into()))),
    column("tags_json", &[], ColumnValues::OtherTagsAsJson),
];

#[cfg(feature = "parquet")]
pub static MOVE_KEYS: TableColumn = column("moves", &[], ColumnValues::MoveKeys);

fn result<'a>(row: &Row<'a>) -> Option<Cow<'a, str>> {
    let outcome = row.game.result();
    (outcome != Outcome::Unknown).then(|| outcome.as_str().into())
}

fn speed<'a>(row: &Row<'a>) -> Option<Cow<'a, str>> {
    Some(row.facts.timing?.speed?.name().into())
}

fn variant<'a>(row: &Row<'a>) -> Option<Cow<'a, str>> {
    let variant = row.game.parsed.start.variant;
    (variant != Variant::Unknown).then(|| variant.name().into())
}
