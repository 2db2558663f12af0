//! The results of `explore` and `stats` as JSON and CSV. The command and Python both give these.

use serde_json::{Value, json};

use super::csv::CsvLines;
use crate::query::{Continuation, Explored, Key, Position, StatsRow, Tally};

/// `object` with the figures of a tally.
pub(crate) fn with_tally(mut object: Value, tally: &Tally) -> Value {
    object["games"] = json!(tally.games);
    object["white"] = json!(tally.white);
    object["draws"] = json!(tally.draws);
    object["black"] = json!(tally.black);
    object["average_elo"] = json!(tally.average_elo());
    object
}

/// The text of an object with one more field, up to the opening of that field's list.
fn open_list(object: &Value, field: &str) -> String {
    let text = object.to_string();
    format!("{},\"{field}\":[", &text[..text.len() - 1])
}

/// What `explore --json` prints. In a tree, each move has `moves` too.
///
/// It is made as text, since a `Value` of a large tree would take ten times the memory.
pub fn explored_json(position: &Position, explored: &Explored, is_tree: bool) -> String {
    fn write(object: &Value, moves: &[Continuation], is_tree: bool, out: &mut String) {
        *out += &open_list(object, "moves");
        for (at, next) in moves.iter().enumerate() {
            out.extend((at > 0).then_some(','));
            let object = with_tally(json!({ "uci": next.uci, "san": next.san }), &next.tally);
            match is_tree {
                true => write(&object, &next.moves, is_tree, out),
                false => *out += &object.to_string(),
            }
        }
        *out += "]}";
    }
    let mut text = String::new();
    let object = with_tally(json!({ "fen": position.fen() }), &explored.total);
    write(&object, &explored.moves, is_tree, &mut text);
    text
}

/// What `stats --json` prints, in pieces, since there may be millions of rows.
pub fn stats_json<'a>(
    total: &Tally,
    key: Option<&Key>,
    rows: &'a [StatsRow],
) -> impl Iterator<Item = String> + use<'a> {
    let by_player = key.is_some_and(Key::is_player);
    let rows = rows.iter().enumerate().map(move |(at, row)| {
        let StatsRow { key, tally, wins, losses } = row;
        let Tally { games, white, draws, black, .. } = tally;
        let comma = if at > 0 { "," } else { "" };
        let (key, elo) = (json!(key), json!(tally.average_elo()));
        let own = if by_player { format!(r#","wins":{wins},"losses":{losses}"#) } else { String::new() };
        format!(
            r#"{comma}{{"key":{key},"games":{games},"white":{white},"draws":{draws},"black":{black},"average_elo":{elo}{own}}}"#
        )
    });
    let start = open_list(&with_tally(json!({}), total), "rows");
    std::iter::once(start).chain(rows).chain(["]}".to_owned()])
}

/// What `stats --format csv` prints, in pieces.
pub fn stats_csv<'a>(
    key: Option<&Key>,
    rows: &'a [StatsRow],
) -> impl Iterator<Item = Vec<u8>> + use<'a> {
    const COLUMNS: [&str; 8] =
        ["key", "games", "white", "draws", "black", "average_elo", "wins", "losses"];
    const ROWS_AT_ONCE: usize = 4096;
    let columns = if key.is_some_and(Key::is_player) { COLUMNS.len() } else { COLUMNS.len() - 2 };
    let lines = rows.chunks(ROWS_AT_ONCE).map(move |rows| {
        let mut lines = CsvLines::new();
        for StatsRow { key, tally, wins, losses } in rows {
            lines.push_text(key.as_deref().unwrap_or_default().as_bytes());
            let Tally { games, white, draws, black, .. } = *tally;
            let elo = tally.average_elo().map(u64::from);
            let numbers = [
                Some(games),
                Some(white),
                Some(draws),
                Some(black),
                elo,
                Some(*wins),
                Some(*losses),
            ];
            for number in &numbers[..columns - 1] {
                let mut digits = itoa::Buffer::new();
                lines.push(number.map_or("", |number| digits.format(number)).as_bytes());
            }
            lines.end_row();
        }
        lines.finish()
    });
    std::iter::once(CsvLines::header(COLUMNS.into_iter().take(columns))).chain(lines)
}
