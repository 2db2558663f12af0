//! The tag section in export format: the seven tags in their order, then the others by name.

use std::borrow::Cow;

use super::Strip;
use crate::game::{ParsedGame, TagSection, facts};
use crate::rules::{FullPosition, Variant};

const ROSTER: [&str; 7] = ["Event", "Site", "Date", "Round", "White", "Black", "Result"];
/// These tags are written from the start that was read, whatever the source said.
const START_TAGS: [&str; 3] = ["FEN", "SetUp", "Variant"];
/// These tags are no longer true of a game that is cut short.
const END_TAGS: [&str; 4] = ["PlyCount", "Termination", "TerminationDetails", "CurrentPosition"];

/// A name, and a value with its escapes.
type Tag<'a> = (Cow<'a, [u8]>, Cow<'a, [u8]>);

pub fn write(game: &ParsedGame, result: &str, strip: Strip, out: &mut Vec<u8>) {
    let find = |name: &str| game.tags.find_in_any_case(name.as_bytes());
    for name in ROSTER {
        let value: Cow<'_, [u8]> = match name {
            "Date" => date(find("Date"), find("UTCDate")),
            "Result" => result.as_bytes().into(),
            _ => find(name).unwrap_or(b"?").into(),
        };
        write_tag(name.as_bytes(), &value, out);
    }
    let mut others = start_tags(game, strip, find);
    if !strip.tags {
        let is_left_out = |name: &[u8]| {
            let untrue = END_TAGS.iter().filter(|_| strip.cuts(game));
            ROSTER
                .iter()
                .chain(&START_TAGS)
                .chain(untrue)
                .any(|it| it.as_bytes().eq_ignore_ascii_case(name))
        };
        let tags = game.tags.tags().map(|(name, value)| (valid_name(name), value.into()));
        others.extend(tags.filter(|(name, _)| !is_left_out(name)));
    }
    others.sort_by(|a, b| a.0.cmp(&b.0));
    others.dedup_by(|a, b| a.0 == b.0);
    others.iter().for_each(|(name, value)| write_tag(name, value, out));
    out.push(b'\n');
}

/// `YYYY.MM.DD`, with question marks for what is unknown. Text with no year is kept as it is.
fn date<'a>(local: Option<&'a [u8]>, utc: Option<&'a [u8]>) -> Cow<'a, [u8]> {
    let Some(date) = local.and_then(facts::date).or_else(|| utc.and_then(facts::date)) else {
        return local.filter(|date| !facts::is_unknown(date)).unwrap_or(b"????.??.??").into();
    };
    let mut text = Vec::with_capacity(10);
    crate::pgn::write_number(date / 10_000, 4, &mut text);
    for field in [date / 100 % 100, date % 100] {
        text.push(b'.');
        if field == 0 { text.extend(b"??") } else { crate::pgn::write_number(field, 2, &mut text) }
    }
    text.into()
}

fn start_tags<'a>(
    game: &ParsedGame,
    strip: Strip,
    find: impl Fn(&str) -> Option<&'a [u8]>,
) -> Vec<Tag<'a>> {
    let start = &game.start;
    let mut tags: Vec<Tag<'a>> = Vec::new();
    let mut add = |name: &'static str, value| tags.push((name.as_bytes().into(), value));
    let variant = match start.variant {
        Variant::Standard => find("Variant")
            .filter(|it| !strip.tags && matches!(*it, b"Standard" | b"From Position")),
        Variant::Unknown => find("Variant"),
        variant => Some(variant.name().as_bytes()),
    };
    variant.into_iter().for_each(|name| add("Variant", name.into()));
    if !start.fen.is_empty() && !start.is_usual() {
        let mut fen = Vec::new();
        match FullPosition::new(start) {
            Some(position) => position.write_fen(&mut fen),
            None => fen.clone_from(&start.fen),
        }
        add("FEN", fen.into());
        add("SetUp", b"1".into());
    }
    tags
}

/// The standard allows letters, digits and `_`, and a letter first.
fn valid_name(name: &[u8]) -> Cow<'_, [u8]> {
    let is_valid = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let starts_well = name.first().is_some_and(u8::is_ascii_alphabetic);
    if starts_well && name.iter().all(is_valid) {
        return name.into();
    }
    let bytes = name.iter().map(|byte| if is_valid(byte) { *byte } else { b'_' });
    (!starts_well).then_some(b'X').into_iter().chain(bytes).collect()
}

fn write_tag(name: &[u8], value: &[u8], out: &mut Vec<u8>) {
    out.push(b'[');
    out.extend_from_slice(name);
    out.extend_from_slice(b" \"");
    if value.iter().all(|byte| matches!(byte, b' '..=b'~') & !matches!(byte, b'"' | b'\\')) {
        out.extend_from_slice(value);
    } else {
        let text = TagSection::unescape(value).replace('\\', "\\\\").replace('"', "\\\"");
        out.extend_from_slice(text.replace(char::is_control, " ").as_bytes());
    }
    out.extend_from_slice(b"\"]\n");
}
