//! The games of a position or of a search: their moves, their count, and a page of them.

use serde::Serialize;

use super::{warn_of_problems, with_notices};
use crate::export::report::{LineJson, explored_json};
use crate::serve::lichess::{narrow, read_color};
use crate::serve::line::Line;
use crate::serve::openings;
use crate::serve::params::Params;
use crate::serve::reply::{self, Reply, RequestError};
use crate::serve::served::Snapshot;
use crate::serve::summary::{Summary, SummaryCache};
use p16_chess::error::Result;
use p16_chess::game::facts::Speed;
use p16_read::aggregate::{self, Details};
use p16_read::filter::{FilterKind, ValueKind};
use p16_read::plan::{Step, TallyRequest, Wanted};
use p16_read::{Batch, Filter, Position, Query, Runner, Warnings};

const PAGE_GAMES: usize = 20;
const TOP_GAMES: usize = 4;

/// The games that pass the filters beside the board. A player may have either colour.
fn beside_board(params: &Params, line: &Line, snapshot: &Snapshot) -> Reply<Query> {
    let games = narrow(snapshot.games().filter(line.variant_filter()?), params)?;
    let Some(name) = params.text("player")? else { return Ok(games) };
    let side = read_color(params)?.map_or("player".to_owned(), |it| it.name().to_lowercase());
    Ok(games.filter(Filter::new(&side, name)?))
}

/// The filters of `find`, by their names.
fn search_filters(params: &Params) -> Reply<Vec<Filter>> {
    let variant = params.text("variant")?;
    let variant = variant.filter(|name| Position::from_moves(&format!("{name}:")).is_ok());
    let (either_side, variations) = (params.flag("either-side")?, params.flag("variations")?);
    let mut filters = Vec::new();
    for (name, value) in params.pairs() {
        let is_switch = FilterKind::named(name).is_some_and(|kind| kind.value == ValueKind::Switch);
        let value = match (name, variant) {
            ("page" | "either-side" | "variations", _) => continue,
            _ if is_switch && !params.flag(name)? => continue,
            _ if is_switch => String::new(),
            ("moves", Some(variant)) => format!("{variant}:{value}"),
            _ => value.to_owned(),
        };
        let filter =
            Filter::new(name, &value).map_err(|cause| RequestError::parameter(name, cause))?;
        filters.push(filter.widened(either_side, variations));
    }
    // The `skip` and `limit` of a Scoutfish query count the games that pass all other filters.
    filters.sort_by_key(Filter::has_paging);
    Ok(filters)
}

/// With the flag `board`, the games that reach its position. Without, those of a search.
pub fn select(params: &Params, snapshot: &Snapshot) -> Reply<Query> {
    if !params.flag("board")? {
        return Ok(search_filters(params)?.into_iter().fold(snapshot.games(), Query::filter));
    }
    let line = Line::read(params)?;
    Ok(beside_board(params, &line, snapshot)?.filter(Filter::new("fen", line.position()?.fen())?))
}

#[derive(Serialize)]
struct ListedGame {
    id: String,
    names: [Option<String>; 2],
    ratings: [Option<u32>; 2],
    result: &'static str,
    speed: Option<&'static str>,
    date: Option<u32>,
    event: Option<String>,
    plies: usize,
    /// For a game that was found by its positions or moves: the ply of its last match.
    ply: Option<usize>,
}

fn listed(game: &Summary, ply: Option<usize>) -> ListedGame {
    let Summary { own_id: id, names, ratings, outcome, speed, date, event, plies, .. } =
        game.clone();
    let (result, speed) = (outcome.as_str(), speed.map(Speed::name));
    ListedGame { id, names, ratings, result, speed, date, event, plies, ply }
}

#[derive(Serialize)]
struct ExploredJson<'a> {
    #[serde(flatten)]
    moves: LineJson<'a>,
    top: Vec<ListedGame>,
    opening: Option<openings::Opening>,
}

#[derive(Serialize)]
struct Count {
    games: u64,
}

#[derive(Serialize)]
struct Page {
    games: Vec<ListedGame>,
    more: bool,
}

pub fn explore(
    params: &Params,
    snapshot: &Snapshot,
    summaries: &SummaryCache,
    runner: &mut Runner<'_>,
) -> Reply {
    let line = Line::read(params)?;
    let games = beside_board(params, &line, snapshot)?;
    let position = line.position()?;
    let mut explored = None;
    with_notices(runner, |runner| {
        let tallies = TallyRequest { top_games: TOP_GAMES, ..TallyRequest::default() };
        let details = Details { tallies, ..Details::default() };
        let (found, notable) =
            aggregate::explore_in_detail(runner, &games, position.clone(), details)?;
        aggregate::warn_of_no_match(runner, &games, found.total.games, false)?;
        warn_of_problems(runner, found.searched_in_part);
        let [top, _] = notable.lists();
        let summaries = summaries.get(top.iter().copied(), &runner.pool()?)?;
        let top =
            top.iter().map(|game| Ok(listed(summaries.of(game)?, None))).collect::<Result<_>>()?;
        let moves = explored_json(&position, explored.insert(found), false);
        Ok(ExploredJson { moves, top, opening: openings::of_line(&line) })
    })
}

pub fn count(params: &Params, snapshot: &Snapshot, runner: &mut Runner<'_>) -> Reply {
    with_notices(runner, |runner| {
        let hints = search_filters(params)?.into_iter().filter_map(|filter| filter.hint());
        hints.for_each(|hint| runner.warnings.send(hint));
        let found = aggregate::count(runner, &select(params, snapshot)?)?;
        warn_of_problems(runner, found.searched_in_part);
        Ok(Count { games: found.games })
    })
}

fn list_batch(batch: &mut Batch) -> Result<Vec<ListedGame>> {
    let summaries = Summary::of_batch(batch)?;
    let with_ply = |(at, summary)| Ok(listed(summary, batch.matches(at)?.pop()));
    summaries.iter().enumerate().map(with_ply).collect()
}

/// The search ends with the first game after the page.
pub fn page(params: &Params, snapshot: &Snapshot, runner: &mut Runner<'_>) -> Reply {
    let skipped = params.count("page")?.unwrap_or(1).saturating_sub(1).saturating_mul(PAGE_GAMES);
    let games = select(params, snapshot)?.then(Step::Skip(skipped as u64));
    let games = games.then(Step::Limit(PAGE_GAMES as u64 + 1));
    let mut found = Vec::new();
    // Warnings would speak of a whole scan, or repeat those of the count.
    runner.warnings = Warnings::default();
    aggregate::for_each(runner, &games, Wanted::default(), list_batch, |listed| {
        found.extend(listed);
        Ok(())
    })?;
    let has_more = found.len() > PAGE_GAMES;
    found.truncate(PAGE_GAMES);
    Ok(reply::json(&Page { games: found, more: has_more }))
}
