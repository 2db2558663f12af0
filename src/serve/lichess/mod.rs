//! The API of Lichess's opening explorer. `docs/explorer-api.md` says where it differs.

mod filters;
mod games;
mod performance;

pub use filters::{narrow, read_color};

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::catalog::Snapshot;
use super::line::{Line, Ply};
use super::openings;
use super::params::Params;
use super::reply::{self, Reply, RequestError};
use super::summary::{Summaries, SummaryCache, no_such_game, select_by_id};
use crate::export::Format;
use crate::query::{Detailed, DetailedMove, Details, NotableGame, Tally};
use crate::runner::Runner;
use p16_chess::rules::Rules;
use p16_chess::word::Color;

const USUAL_MOVES: usize = 12;

/// Lichess has three databases. Here they are three views of the same games.
#[derive(Clone, Copy, PartialEq)]
pub enum Database {
    Lichess,
    Masters,
    Player,
}

/// A list of games: how many it has unless asked, and at most.
struct ListSize {
    usual: usize,
    most: usize,
}

impl Database {
    /// The sizes of `topGames` and `recentGames`, where the answer has those lists.
    fn lists(self) -> [Option<ListSize>; 2] {
        let size = |usual, most| Some(ListSize { usual, most });
        match self {
            Database::Lichess => [size(4, 4), size(4, 8)],
            Database::Masters => [size(15, 15), None],
            Database::Player => [None, size(8, 8)],
        }
    }
}

const LIST_NAMES: [&str; 2] = ["topGames", "recentGames"];

fn read_details(database: Database, params: &Params, color: Option<Color>) -> Reply<Details> {
    let mut lengths = [0; 2];
    for ((length, name), size) in lengths.iter_mut().zip(LIST_NAMES).zip(database.lists()) {
        if let Some(ListSize { usual, most }) = size {
            *length = params.count(name)?.unwrap_or(usual).min(most);
        }
    }
    let usual_moves = if database == Database::Player { usize::MAX } else { USUAL_MOVES };
    Ok(Details {
        top_games: lengths[0],
        recent_games: lengths[1],
        moves_with_games: params.count("moves")?.unwrap_or(usual_moves),
        by_month: database == Database::Lichess && params.flag("history")?,
        // The API has no count for such games, and its clients would take them for draws.
        needs_result: true,
        // An answer has no place for warnings, and the server's log is for faults.
        ignores_left_out: true,
        rated_side: color.map(Color::other),
    })
}

fn results(tally: &Tally) -> Map<String, Value> {
    let counts = [("white", tally.white), ("draws", tally.draws), ("black", tally.black)];
    counts.into_iter().map(|(name, games)| (name.to_owned(), games.into())).collect()
}

/// The results of every month from the first with a game to the last. The keys are `yyyymm`.
fn history(months: &BTreeMap<u32, Tally>) -> Value {
    let next =
        |&month: &u32| Some(if month % 100 < 12 { month + 1 } else { month / 100 * 100 + 101 });
    let last = months.keys().next_back().copied();
    let all = std::iter::successors(months.keys().next().copied(), next);
    let entry = |month| {
        let mut object = Value::Object(results(months.get(&month).unwrap_or(&Tally::default())));
        object["month"] = games::month_name(month).into();
        object
    };
    all.take_while(|&month| Some(month) <= last).map(entry).collect()
}

/// Writes the answer to one request.
struct Answer<'a> {
    database: Database,
    line: &'a Line,
    /// The player's, in that database.
    color: Option<Color>,
    summaries: Summaries,
}

impl Answer<'_> {
    fn game(&self, game: &NotableGame, with_move: bool) -> Reply<Value> {
        Ok(games::to_json(self.summaries.of(game)?, with_move.then_some(&game.uci), self.database))
    }

    fn next_move(&self, DetailedMove { next, game, rated }: &DetailedMove) -> Reply<Value> {
        let mut object = json!({ "uci": next.uci, "san": next.san });
        if let Some(color) = self.color {
            if let Some(rating) = rated.average_elo_of(color.other()) {
                object["averageOpponentRating"] = rating.into();
                object["performance"] = performance::of(rated, color, rating).into();
            }
        } else if let Some(rating) = next.tally.average_elo_of(self.line.end().turn()) {
            object["averageRating"] = rating.into();
        }
        results(&next.tally).into_iter().for_each(|(name, games)| object[name] = games);
        object["game"] = game.as_ref().map(|game| self.game(game, false)).transpose()?.into();
        let after = Ply::read(self.line.end(), &next.uci).ok().map(|ply| ply.after);
        object["opening"] =
            after.and_then(|it| openings::defined_by(self.line.variant, &it)).into();
        Ok(object)
    }

    fn whole(&self, found: &Detailed, details: Details) -> Reply<Value> {
        let mut object = Value::Object(results(&found.total));
        let moves = found.moves.iter().map(|next| self.next_move(next));
        object["moves"] = moves.collect::<Reply<_>>()?;
        let lists = [&found.top, &found.recent];
        for ((name, games), size) in LIST_NAMES.into_iter().zip(lists).zip(self.database.lists()) {
            if size.is_some() {
                object[name] =
                    games.iter().map(|game| self.game(game, true)).collect::<Reply<_>>()?;
            }
        }
        object["opening"] = openings::of_line(self.line).into();
        if self.database == Database::Player {
            object["queuePosition"] = 0.into();
        }
        if details.by_month {
            object["history"] = history(&found.months);
        }
        Ok(object)
    }
}

/// Answers `/lichess`, `/masters` or `/player`.
pub fn explore(
    database: Database,
    params: &Params,
    snapshot: &Snapshot,
    summaries: &SummaryCache,
    runner: &mut Runner<'_>,
) -> Reply {
    let line = Line::read(params)?;
    let games = snapshot.games().filter(line.variant_filter()?);
    // Each of Lichess's databases ignores the filters that it does not have.
    let mut games = match database {
        Database::Lichess => narrow(games, params)?,
        Database::Masters => filters::by_dates(games, params)?,
        Database::Player => filters::by_dates(filters::by_speeds(games, params)?, params)?,
    };
    let mut color = None;
    if database == Database::Player {
        let missing = |name| RequestError::parameter(name, "is missing");
        let player = params.text("player")?.ok_or_else(|| missing("player"))?;
        let side = *color.insert(read_color(params)?.ok_or_else(|| missing("color"))?);
        games = filters::of_player(games, player, side, params)?;
    }
    let details = read_details(database, params, color)?;
    let mut found = runner.explore_in_detail(&games, &line.position()?, details)?;
    found.moves.truncate(details.moves_with_games);
    let of_moves = found.moves.iter().filter_map(|next| next.game.as_ref());
    let listed = of_moves.chain(&found.top).chain(&found.recent);
    let summaries = summaries.get(listed, &runner.pool()?)?;
    let answer = Answer { database, line: &line, color, summaries }.whole(&found, details)?;
    Ok(match database {
        // Lichess streams better and better answers while it indexes. The first is final here.
        Database::Player => reply::whole(reply::NDJSON, format!("{answer}\n")),
        _ => reply::json(&answer),
    })
}

/// Answers `/masters/pgn/{id}` with the game's own text.
pub fn pgn(id: &str, snapshot: &Snapshot, runner: &mut Runner<'_>) -> Reply {
    let mut text = Vec::new();
    let found = runner.print_with(&select_by_id(snapshot, id)?, Format::Pgn, |more| {
        text.extend_from_slice(more);
        Ok(())
    })?;
    if found.games == 0 { Err(no_such_game(id)) } else { Ok(reply::whole(reply::PGN, text)) }
}
