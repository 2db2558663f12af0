//! What names a column in a block, and says how it is encoded.

use super::part::{PartReader, write_bytes};
use super::{DecodeError, DecodeResult};

/// Tag names that are stored as one byte: `FIRST_NAME_CODE` plus the place in this list.
const KNOWN_NAMES: [&str; 32] = [
    "Event",
    "Site",
    "Date",
    "Round",
    "White",
    "Black",
    "Result",
    "UTCDate",
    "UTCTime",
    "WhiteElo",
    "BlackElo",
    "WhiteRatingDiff",
    "BlackRatingDiff",
    "WhiteTitle",
    "BlackTitle",
    "ECO",
    "Opening",
    "TimeControl",
    "Termination",
    "FEN",
    "SetUp",
    "Variant",
    "LichessId",
    "GameId",
    "Annotator",
    "PlyCount",
    "EventDate",
    "Variation",
    "WhiteFideId",
    "BlackFideId",
    "Time",
    "Link",
];
const FIRST_NAME_CODE: u8 = 64;
/// The tag's name follows as text.
const LITERAL_TAG: u8 = 63;
/// A column with this bit in its code may be skipped by a reader that does not know it.
const SKIPPABLE: u8 = 128;

pub fn name_code(name: &[u8]) -> Option<u8> {
    KNOWN_NAMES
        .iter()
        .position(|known| known.as_bytes() == name)
        .map(|at| at as u8 + FIRST_NAME_CODE)
}

pub fn coded_name(code: u8) -> Option<&'static [u8]> {
    KNOWN_NAMES.get(usize::from(code.checked_sub(FIRST_NAME_CODE)?)).map(|name| name.as_bytes())
}

/// What a column holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ColumnId {
    Moves,
    Offsets,
    Starts,
    Marks,
    Clocks,
    Evals,
    Layout,
    Comments,
    Problems,
    /// The shapes of the tag sections.
    TagShapes,
    /// White and Black, as numbers within the block.
    Players,
    /// Which of the block's players its group knows already.
    Roster,
    /// The names of the others.
    Names,
    /// The text of an input that holds only white space.
    Blank,
    /// The tags of both ratings and both differences, where they share a column.
    Ratings,
    /// The comments as templates and numbers, in place of `Comments`.
    Notes,
    /// The moves of the lines in `Notes`.
    Lines,
    /// Which tags follow from the rest of their game.
    Derived,
    Material,
    /// The records of the texts that the block was made from.
    Segments,
    Tag(Vec<u8>),
    /// A column that a later p16 added, by its code.
    Other(u8),
}

const FIXED: [(u8, &str, ColumnId); 20] = [
    (0, "moves", ColumnId::Moves),
    (1, "offsets", ColumnId::Offsets),
    (2, "starts", ColumnId::Starts),
    (3, "marks", ColumnId::Marks),
    (4, "clocks", ColumnId::Clocks),
    (5, "evals", ColumnId::Evals),
    (6, "layout", ColumnId::Layout),
    (7, "comments", ColumnId::Comments),
    (8, "problems", ColumnId::Problems),
    (9, "heads", ColumnId::TagShapes),
    (10, "players", ColumnId::Players),
    (11, "roster", ColumnId::Roster),
    (12, "names", ColumnId::Names),
    (13, "blank", ColumnId::Blank),
    (14, "ratings", ColumnId::Ratings),
    (15, "notes", ColumnId::Notes),
    (16, "lines", ColumnId::Lines),
    (17, "derived", ColumnId::Derived),
    (SKIPPABLE, "material", ColumnId::Material),
    (SKIPPABLE + 1, "segments", ColumnId::Segments),
];

impl ColumnId {
    fn fixed(&self) -> Option<(u8, &'static str)> {
        FIXED.into_iter().find(|fixed| fixed.2 == *self).map(|(code, name, _)| (code, name))
    }

    /// The name that `info` shows.
    pub fn name(&self) -> String {
        match self {
            ColumnId::Tag(name) => format!("tag:{}", p16_chess::game::excerpt(name)),
            ColumnId::Other(code) => format!("column {code}"),
            fixed => fixed.fixed().map_or("", |(_, name)| name).to_owned(),
        }
    }

    /// Whether a reader that meets this column must give up.
    pub fn is_unknown_and_needed(&self) -> bool {
        matches!(self, ColumnId::Other(code) if code & SKIPPABLE == 0)
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        match self {
            ColumnId::Tag(name) => match name_code(name) {
                Some(code) => out.push(code),
                None => {
                    out.push(LITERAL_TAG);
                    write_bytes(name, out);
                }
            },
            ColumnId::Other(code) => out.push(*code),
            fixed => out.extend(fixed.fixed().map(|(code, _)| code)),
        }
    }

    pub fn read(input: &mut PartReader<'_>) -> DecodeResult<ColumnId> {
        let code = input.byte()?;
        let name = if code == LITERAL_TAG { Some(input.bytes()?) } else { coded_name(code) };
        let fixed = FIXED.into_iter().find(|fixed| fixed.0 == code).map(|fixed| fixed.2);
        Ok(name.map(|name| ColumnId::Tag(name.to_vec())).or(fixed).unwrap_or(ColumnId::Other(code)))
    }
}

/// How a column's bytes are to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColumnCodec(pub u8);

impl ColumnCodec {
    /// A sequence of parts, as `part` defines them.
    pub const PARTS: ColumnCodec = ColumnCodec(0);
    /// Plain .p16 games in the block's layout.
    pub const WORDS: ColumnCodec = ColumnCodec(1);
    /// Some parts, and then what the range coder wrote under the column's model.
    pub const MODEL: ColumnCodec = ColumnCodec(2);
    /// Plain records, one after another.
    pub const RECORDS: ColumnCodec = ColumnCodec(3);

    pub fn unknown(self, id: &ColumnId) -> DecodeError {
        DecodeError::Unknown(format!("codec {} for column {}", self.0, id.name()))
    }
}

/// One encoded column of one block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    pub id: ColumnId,
    pub codec: ColumnCodec,
    pub bytes: Vec<u8>,
}
