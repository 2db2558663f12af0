//! Totals, explorers and statistics as JSON and CSV. The command, the server and Python give these.

use serde::Serialize;

use p16_read::aggregate::{Continuation, Explored, Key, StatsRow};
use p16_read::archive::Info;
use p16_read::table::csv::CsvLines;
use p16_read::table::text::{JsonList, JsonObject};
use p16_read::{Position, Tally};

/// The totals of an archive.
#[derive(Serialize)]
pub struct InfoJson {
    games: u64,
    plies: u64,
    problem_games: u64,
    source_bytes: u64,
    archive_bytes: u64,
    level: &'static str,
    layout: Option<&'static str>,
    format_version: u32,
    partial: bool,
    columns: JsonObject<String, u64>,
}

/// The name of an archive's level. A merged archive may have several.
pub fn level(info: &Info) -> &'static str {
    info.level.map_or("mixed", |level| level.name())
}

/// What `info --json` prints of every archive.
pub fn info_json(info: &Info) -> InfoJson {
    InfoJson {
        games: info.games,
        plies: info.plies,
        problem_games: info.problem_games,
        source_bytes: info.source_bytes,
        archive_bytes: info.archive_bytes,
        level: level(info),
        layout: info.layout.map(|layout| layout.name()),
        format_version: info.format_version,
        partial: info.partial,
        columns: JsonObject(info.columns.clone()),
    }
}

/// How some games ended.
#[derive(Serialize)]
pub struct TallyJson {
    games: u64,
    white: u64,
    draws: u64,
    black: u64,
    average_elo: Option<u32>,
}

/// The fields of a tally, which other objects take in.
pub fn tally_json(tally @ &Tally { games, white, draws, black, .. }: &Tally) -> TallyJson {
    TallyJson { games, white, draws, black, average_elo: tally.average_elo() }
}

/// A position or a move, with its games, and with the moves that they played next if it has any.
#[derive(Serialize)]
pub struct LineJson<'a> {
    #[serde(flatten)]
    name: LineName<'a>,
    #[serde(flatten)]
    tally: TallyJson,
    #[serde(skip_serializing_if = "Option::is_none")]
    moves: Option<Vec<LineJson<'a>>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum LineName<'a> {
    Position { fen: &'a str },
    Move { uci: &'a str, san: &'a str },
}

/// What `explore --json` prints. In a tree, each move has `moves` too.
pub fn explored_json<'a>(
    position: &'a Position,
    explored: &'a Explored,
    is_tree: bool,
) -> LineJson<'a> {
    fn list(moves: &[Continuation], is_tree: bool) -> Vec<LineJson<'_>> {
        let lines = moves.iter().map(|next| LineJson {
            name: LineName::Move { uci: &next.uci, san: &next.san },
            tally: tally_json(&next.tally),
            moves: is_tree.then(|| list(&next.moves, is_tree)),
        });
        lines.collect()
    }
    let (name, tally) = (LineName::Position { fen: position.fen() }, tally_json(&explored.total));
    LineJson { name, tally, moves: Some(list(&explored.moves, is_tree)) }
}

#[derive(Serialize)]
struct StatsJson<Rows> {
    #[serde(flatten)]
    total: TallyJson,
    rows: Rows,
}

#[derive(Serialize)]
struct RowJson<'a> {
    key: &'a Option<String>,
    #[serde(flatten)]
    tally: TallyJson,
    #[serde(skip_serializing_if = "Option::is_none")]
    wins: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    losses: Option<u64>,
}

/// There may be millions of rows, so each is made only as it is written.
pub fn rows_json(rows: &[StatsRow], by_player: bool) -> impl Serialize {
    JsonList(rows.iter().map(move |row| {
        let [wins, losses] = [row.wins, row.losses].map(|games| by_player.then_some(games));
        RowJson { key: &row.key, tally: tally_json(&row.tally), wins, losses }
    }))
}

/// What `stats --json` prints.
pub fn stats_json(total: &Tally, key: Option<&Key>, rows: &[StatsRow]) -> impl Serialize {
    StatsJson { total: tally_json(total), rows: rows_json(rows, key.is_some_and(Key::is_player)) }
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
        let mut lines = CsvLines::default();
        for StatsRow { key, tally, wins, losses, .. } in rows {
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
