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
    #[serde(flatten)]
    name: RowName<'a>,
    #[serde(flatten)]
    tally: TallyJson,
    #[serde(flatten)]
    decided: Option<DecidedJson>,
    #[serde(flatten)]
    standing: Option<StandingJson>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum RowName<'a> {
    Key(&'a Option<String>),
    Keys([&'a Option<String>; 2]),
}

#[derive(Serialize)]
struct DecidedJson {
    wins: u64,
    losses: u64,
}

#[derive(Serialize)]
struct StandingJson {
    score: Option<f64>,
    performance: Option<i64>,
}

/// Whether the rows by a key have two values, wins and losses, and a score.
fn row_parts(key: Option<&Key>) -> [bool; 3] {
    [Key::is_pair, Key::is_player, Key::has_player].map(|has| key.is_some_and(has))
}

/// There may be millions of rows, so each is made only as it is written.
pub fn rows_json<'a>(rows: &'a [StatsRow], key: Option<&Key>) -> impl Serialize + use<'a> {
    let [is_pair, has_wins, has_score] = row_parts(key);
    JsonList(rows.iter().map(move |row| RowJson {
        name: if is_pair {
            RowName::Keys([&row.key, &row.second_key])
        } else {
            RowName::Key(&row.key)
        },
        tally: tally_json(&row.tally),
        decided: has_wins.then_some(DecidedJson { wins: row.wins, losses: row.losses }),
        standing:
            has_score.then(|| StandingJson { score: row.score(), performance: row.performance() }),
    }))
}

/// What `stats --json` prints.
pub fn stats_json(total: &Tally, key: Option<&Key>, rows: &[StatsRow]) -> impl Serialize {
    StatsJson { total: tally_json(total), rows: rows_json(rows, key) }
}

/// What `stats --format csv` prints, in pieces.
pub fn stats_csv<'a>(
    key: Option<&Key>,
    rows: &'a [StatsRow],
) -> impl Iterator<Item = Vec<u8>> + use<'a> {
    const ROWS_AT_ONCE: usize = 4096;
    let [is_pair, has_wins, has_score] = row_parts(key);
    let mut names = if is_pair { vec!["key1", "key2"] } else { vec!["key"] };
    names.extend(["games", "white", "draws", "black", "average_elo"]);
    names.extend(["wins", "losses"].into_iter().filter(|_| has_wins));
    names.extend(["score", "performance"].into_iter().filter(|_| has_score));
    let lines = rows.chunks(ROWS_AT_ONCE).map(move |rows| {
        let mut lines = CsvLines::default();
        for row in rows {
            for key in [&row.key, &row.second_key].into_iter().take(1 + usize::from(is_pair)) {
                lines.push_text(key.as_deref().unwrap_or_default().as_bytes());
            }
            let Tally { games, white, draws, black, .. } = row.tally;
            [games, white, draws, black].into_iter().for_each(|it| lines.push_number(Some(it)));
            lines.push_number(row.tally.average_elo());
            if has_wins {
                [row.wins, row.losses].into_iter().for_each(|it| lines.push_number(Some(it)));
            }
            if has_score {
                lines.push_number(row.score());
                lines.push_number(row.performance());
            }
            lines.end_row();
        }
        lines.finish()
    });
    std::iter::once(CsvLines::header(names)).chain(lines)
}
