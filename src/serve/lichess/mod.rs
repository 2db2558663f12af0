//! The API of Lichess's opening explorer. `docs/explorer-api.md` says where it differs.

mod filters;
mod games;

pub use filters::{narrow, read_color};

use std::collections::BTreeMap;

use serde::Serialize;

use super::line::{Line, Ply};
use super::openings::{self, Opening};
use super::params::Params;
use super::reply::{self, Reply, RequestError};
use super::served::Snapshot;
use super::summary::{SummaryCache, no_such_game, select_by_id};
use crate::export::{Format, print_with};
use games::GameJson;
use p16_chess::rules::Rules;
use p16_chess::word::Color;
use p16_read::aggregate::{Continuation, Details, NotableGame, explore_in_detail};
use p16_read::plan::TallyRequest;
use p16_read::{Runner, Tally};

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
    let tallies = TallyRequest {
        top_games: lengths[0],
        recent_games: lengths[1],
        moves_with_games: params.count("moves")?.unwrap_or(usual_moves),
        by_month: database == Database::Lichess && params.flag("history")?,
        // The API has no count for such games, and its clients would take them for draws.
        needs_result: true,
    };
    // An answer has no place for warnings, and the server's log is for faults.
    Ok(Details { tallies, ignores_left_out: true, rated_side: color.map(Color::other) })
}

#[derive(Serialize)]
struct Results {
    white: u64,
    draws: u64,
    black: u64,
}

fn results(&Tally { white, draws, black, .. }: &Tally) -> Results {
    Results { white, draws, black }
}

#[derive(Serialize)]
struct MonthJson {
    #[serde(flatten)]
    results: Results,
    month: String,
}

/// The results of every month from the first with a game to the last. The keys are `yyyymm`.
fn history(months: &BTreeMap<u32, Tally>) -> Vec<MonthJson> {
    let next =
        |&month: &u32| Some(if month % 100 < 12 { month + 1 } else { month / 100 * 100 + 101 });
    let last = months.keys().next_back().copied();
    let all = std::iter::successors(months.keys().next().copied(), next);
    let entry = |month| MonthJson {
        results: results(months.get(&month).unwrap_or(&Tally::default())),
        month: games::month_name(month),
    };
    all.take_while(|&month| Some(month) <= last).map(entry).collect()
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct MoveJson {
    uci: String,
    san: String,
    #[serde(flatten)]
    ratings: Option<Ratings>,
    #[serde(flatten)]
    results: Results,
    game: Option<GameJson>,
    opening: Option<Opening>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Ratings {
    OfMovers { average_rating: u32 },
    OfOpponents { average_opponent_rating: u32, performance: Option<i64> },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    #[serde(flatten)]
    results: Results,
    moves: Vec<MoveJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    top_games: Option<Vec<GameJson>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    recent_games: Option<Vec<GameJson>>,
    opening: Option<Opening>,
    #[serde(skip_serializing_if = "Option::is_none")]
    queue_position: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    history: Option<Vec<MonthJson>>,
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
    let (mut found, notable) = explore_in_detail(runner, &games, line.position()?, details)?;
    found.moves.truncate(details.tallies.moves_with_games);
    let of_moves = found.moves.iter().filter_map(|next| notable.only_game(next));
    let summaries = summaries.get(of_moves.chain(notable.lists().concat()), &runner.pool()?)?;
    let game_json = |game: &NotableGame, with_move: bool| -> Reply<GameJson> {
        let uci = with_move.then(|| game.uci.clone());
        Ok(games::to_json(summaries.of(game)?, uci, database != Database::Masters))
    };
    let move_json = |next: Continuation| {
        let ratings = match color {
            Some(color) => notable.rated_games(&next).and_then(|rated| {
                let rating = rated.average_elo_of(color.other())?;
                let performance = performance(rated, color, rating);
                Some(Ratings::OfOpponents { average_opponent_rating: rating, performance })
            }),
            None => (next.tally.average_elo_of(line.end().turn()))
                .map(|average_rating| Ratings::OfMovers { average_rating }),
        };
        let game = notable.only_game(&next).map(|game| game_json(game, false)).transpose()?;
        let after = Ply::read(line.end(), &next.uci).ok();
        let opening = after.and_then(|ply| openings::defined_by(line.variant, &ply.after));
        let Continuation { uci, san, tally, .. } = next;
        Ok(MoveJson { uci, san, ratings, results: results(&tally), game, opening })
    };
    let list = |kind: usize| {
        let games =
            || notable.lists()[kind].iter().map(|game| game_json(game, true)).collect::<Reply<_>>();
        database.lists()[kind].is_some().then(games).transpose()
    };
    let answer = Answer {
        results: results(&found.total),
        moves: found.moves.into_iter().map(move_json).collect::<Reply<_>>()?,
        top_games: list(0)?,
        recent_games: list(1)?,
        opening: openings::of_line(&line),
        queue_position: (database == Database::Player).then_some(0),
        history: details.tallies.by_month.then(|| history(&notable.months)),
    };
    Ok(match database {
        // Lichess streams better and better answers while it indexes. The first is final here.
        Database::Player => reply::whole(reply::NDJSON, reply::json_text(&answer) + "\n"),
        _ => reply::json(&answer),
    })
}

/// Answers `/masters/pgn/{id}` with the game's own text.
pub fn pgn(id: &str, snapshot: &Snapshot, runner: &mut Runner<'_>) -> Reply {
    let mut text = Vec::new();
    let found = print_with(runner, &select_by_id(snapshot, id)?, Format::Pgn, |more| {
        text.extend_from_slice(more);
        Ok(())
    })?;
    if found.games == 0 { Err(no_such_game(id)) } else { Ok(reply::whole(reply::PGN, text)) }
}

/// The performance rating of one side's games. `None` if no game has a result.
fn performance(tally: &Tally, color: Color, opponents_rating: u32) -> Option<i64> {
    let games = Some(tally.white + tally.draws + tally.black).filter(|&games| games > 0)?;
    let wins = if color == Color::White { tally.white } else { tally.black };
    let percent = 50.0 * (2 * wins + tally.draws) as f64 / games as f64;
    Some((f64::from(opponents_rating) + p16_read::aggregate::rating_difference(percent)).round()
        as i64)
}
