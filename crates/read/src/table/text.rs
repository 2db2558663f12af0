//! Rows as lines of text: CSV or JSON. In CSV a list of moves has spaces between them, and any
//! other nested value is JSON.

use std::io::Write;

use serde::{Serialize, Serializer};

use super::column::{Chunk, PlyList, Table, Values};
use super::csv::CsvLines;
use p16_chess::error::Result;
use p16_chess::game::facts::days_since_1970;
use p16_chess::game::{ParsedGame, Score, TagSection, uci};
use p16_chess::pgn::write_number;

pub fn write_json(value: &(impl Serialize + ?Sized), out: &mut Vec<u8>) {
    serde_json::to_writer(out, value).expect("a Vec takes any text, and all keys are text");
}

#[inline]
pub fn write_seconds(millis: u32, out: &mut Vec<u8>) {
    write_number(millis / 1000, 1, out);
    if !millis.is_multiple_of(1000) {
        out.push(b'.');
        write_number(millis % 1000, 3, out);
        while out.pop_if(|digit| *digit == b'0').is_some() {}
    }
}

/// An evaluation as JSON has it: `{"cp":25}` or `{"mate":-3}`.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EvalJson {
    Cp(i32),
    Mate(i32),
}

impl EvalJson {
    /// The evaluation after a ply, if the game has one.
    #[inline]
    pub fn of(game: &ParsedGame, ply: usize) -> Option<EvalJson> {
        game.score(ply).map(|score| match score {
            Score::Centipawns(number) => EvalJson::Cp(number),
            Score::Mate(moves) => EvalJson::Mate(moves),
        })
    }
}

/// Serializes the items of an iterator as a list, without collecting them.
pub struct JsonList<I>(pub I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for JsonList<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

/// Serializes pairs of a name and a value as an object, in their order.
pub struct JsonObject<K, V>(pub Vec<(K, V)>);

impl<K: Serialize, V: Serialize> Serialize for JsonObject<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

fn write_plies(list: PlyList, game: &ParsedGame, out: &mut Vec<u8>) -> Option<()> {
    match list {
        PlyList::Uci => uci::write_all(game, out, |out| out.push(b' ')),
        PlyList::San => game.sans().iter().for_each(|san| {
            san.write(out);
            out.push(b' ');
        }),
        PlyList::Words if !game.words.is_empty() => {
            write_json(&JsonList(game.words.iter().map(|word| word.bits())), out)
        }
        PlyList::Clocks => {
            let clocks = Some(game.clocks_left()).filter(|clocks| !clocks.is_empty())?;
            let seconds = clocks.iter().map(|clock| Some(f64::from(clock.millis()?) / 1000.0));
            write_json(&JsonList(seconds), out);
        }
        PlyList::Evals if game.scores().len() > 0 => {
            write_json(&JsonList((0..game.scores().len()).map(|ply| EvalJson::of(game, ply))), out)
        }
        PlyList::Words | PlyList::Evals => return None,
    }
    out.pop_if(|last| *last == b' ');
    Some(())
}

impl<T: Table> Values<T> {
    /// Whether a value is text, and not a number or JSON.
    fn is_text(&self) -> bool {
        use Values::{Ascii, Date, MapAsJson, Plies, Tag, Text, Timestamp};
        matches!(
            self,
            Ascii(_)
                | Text(_)
                | Tag(_)
                | Date(_)
                | Timestamp(_)
                | MapAsJson(_)
                | Plies(PlyList::Uci | PlyList::San, _)
        )
    }

    /// Appends a row's value, with no quotes or escapes around text. `None` is null.
    #[inline]
    pub(super) fn write(&self, row: &T::Row<'_>, out: &mut Vec<u8>) -> Option<()> {
        let write_date = |date: u32, out: &mut Vec<u8>| {
            write!(out, "{:04}-{:02}-{:02}", date / 10_000, date / 100 % 100, date % 100).ok()
        };
        let mut digits = itoa::Buffer::new();
        let mut put = |text: &str| out.extend_from_slice(text.as_bytes());
        match *self {
            Values::Ascii(write) => write(row, out)?,
            Values::Text(text) => put(&text(row)?),
            Values::Tag(value) => put(&TagSection::unescape(value(row)?)),
            Values::Bool(value) => put(if value(row)? { "true" } else { "false" }),
            Values::UInt16(number) => put(digits.format(number(row)?)),
            Values::Int32(number) => put(digits.format(number(row)?)),
            Values::Int64(number) => put(digits.format(number(row)?)),
            Values::UInt64(number) => put(digits.format(number(row)?)),
            Values::Seconds(millis) => write_seconds(millis(row)?, out),
            Values::Date(date) => {
                write_date(date(row).filter(|&it| days_since_1970(it).is_some())?, out)?
            }
            Values::Timestamp(timestamp) => {
                let (date, time) = timestamp(row)?;
                write_date(date, out)?;
                write!(out, "T{:02}:{:02}:{:02}Z", time / 3600, time / 60 % 60, time % 60).ok()?;
            }
            Values::Plies(list, game) => write_plies(list, game(row), out)?,
            Values::Map(list) | Values::MapAsJson(list) => {
                let mut pairs = Vec::new();
                list(row, &mut |name, value| pairs.push((name.to_owned(), value.to_owned())));
                write_json(&JsonObject(pairs), out);
            }
        }
        Some(())
    }
}

/// If the lines go to a terminal, the characters that it would obey are replaced.
pub fn csv<T: Table>(table: &T, chunk: &mut Chunk<T>, is_for_terminal: bool) -> Result<Vec<u8>> {
    let (mut lines, mut field) = (CsvLines::default(), Vec::new());
    table.for_each_row(chunk, |row| {
        for values in table.columns().iter().map(|column| &column.values) {
            field.clear();
            values.write(row, &mut field);
            if is_for_terminal && matches!(values, Values::Text(_) | Values::Tag(_)) {
                let is_obeyed = |letter: char| letter.is_control() && letter != '\n';
                field = String::from_utf8_lossy(&field).replace(is_obeyed, "\u{FFFD}").into();
            }
            let is_users_text = values.is_text() && !matches!(values, Values::Ascii(_));
            if is_users_text { lines.push_text(&field) } else { lines.push(&field) }
        }
        lines.end_row();
    })?;
    Ok(lines.finish())
}

pub fn json_lines<T: Table>(table: &T, chunk: &mut Chunk<T>) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    table.for_each_row(chunk, |row| {
        for (at, column) in table.columns().iter().enumerate() {
            out.extend_from_slice(if at == 0 { b"{\"" } else { b",\"" });
            out.extend_from_slice(column.name.as_bytes());
            out.extend_from_slice(b"\":");
            let start = out.len();
            let quote = matches!(column.values, Values::Ascii(_)).then_some(b'"');
            out.extend(quote);
            if column.values.write(row, &mut out).is_none() {
                out.truncate(start);
                out.extend_from_slice(b"null");
            } else if quote.is_none() && column.values.is_text() {
                write_json(&String::from_utf8_lossy(&out.split_off(start)), &mut out);
            } else {
                out.extend(quote);
            }
        }
        out.extend_from_slice(b"}\n");
    })?;
    Ok(out)
}
