//! The games of a position or of a search: their moves, their count, and a page of them.

use serde_json::{Value, json};

use super::{warn_of_problems, with_notices};
use crate::export::report::with_tally;
use crate::query::{Batch, Details, Filter, Position, Selection};
use crate::runner::Runner;
use crate::serve::catalog::Snapshot;
use crate::serve::lichess::{narrow, read_color};
use crate::serve::line::Line;
use crate::serve::openings;
use crate::serve::params::Params;
use crate::serve::reply::{self, Reply, RequestError};
use crate::serve::summary::{Summary, SummaryCache};
use crate::warnings::Warnings;
use p16_chess::error::Result;
use p16_chess::game::facts::Speed;

const PAGE_GAMES: usize = 20;
const TOP_GAMES: usize = 4;

/// The games that pass the filters beside the board. A player may have either colour.
fn beside_board(params: &Params, line: &Line, snapshot: &Snapshot) -> Reply<Selection> {
    let games = narrow(snapshot.games().filter(line.variant_filter()?), params)?;
    let Some(name) = params.text("player")? else { return Ok(games) };
    let side = read_color(params)?.map_or("player".to_owned(), |it| it.name().to_lowercase());
    Ok(games.filter(Filter::new(&side, name)?))
}

/// The filters of `find`, by their names.
fn search_filters(params: &Params) -> Reply<Vec<Filter>> {
    let variant = params.text("variant")?;
    let variant = variant.filter(|name| Position::from_moves(&format!("{name}:")).is_ok());
    let either_side = params.flag("either-side")?;
    let mut filters = Vec::new();
    for (name, value) in params.pairs() {
        let value = match (name, variant) {
            ("page" | "either-side", _) => continue,
            ("no-bots" | "problems", _) if params.flag(name)? => String::new(),
            ("no-bots" | "problems", _) => continue,
            ("moves", Some(variant)) => format!("{variant}:{value}"),
            _ => value.to_owned(),
        };
        let filter =
            Filter::new(name, &value).map_err(|cause| RequestError::parameter(name, cause))?;
        filters.push(if either_side { filter.either_side() } else { filter });
    }
    Ok(filters)
}

/// With the flag `board`, the games that reach its position. Without, those of a search.
pub fn select(params: &Params, snapshot: &Snapshot) -> Reply<Selection> {
    if !params.flag("board")? {
        return Ok(search_filters(params)?.into_iter().fold(snapshot.games(), Selection::filter));
    }
    let line = Line::read(params)?;
    Ok(beside_board(params, &line, snapshot)?.filter(Filter::new("fen", line.position()?.fen())?))
}

fn summary_json(game: &Summary) -> Value {
    json!({
        "id": game.own_id,
        "names": game.names,
        "ratings": game.ratings,
        "result": game.outcome.as_str(),
        "speed": game.speed.map(Speed::name),
        "date": game.date,
        "event": game.event,
        "plies": game.plies,
    })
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
    with_notices(runner, |runner| {
        let details = Details { top_games: TOP_GAMES, ..Details::default() };
        let found = runner.explore_in_detail(&games, &position, details)?;
        runner.warn_of_no_match(&games, found.total.games, false)?;
        warn_of_problems(runner, found.searched_in_part);
        let mut object = with_tally(json!({}), &found.total);
        let moves = found.moves.iter().map(|it| &it.next);
        object["moves"] = moves
            .map(|it| with_tally(json!({ "uci": it.uci, "san": it.san }), &it.tally))
            .collect();
        let summaries = summaries.get(found.top.iter(), &runner.pool()?)?;
        let top = found.top.iter().map(|game| summaries.of(game).map(summary_json));
        object["top"] = top.collect::<Result<_, _>>()?;
        object["opening"] = openings::of_line(&line).into();
        Ok(object)
    })
}

pub fn count(params: &Params, snapshot: &Snapshot, runner: &mut Runner<'_>) -> Reply {
    with_notices(runner, |runner| {
        let hints = search_filters(params)?.into_iter().filter_map(|filter| filter.hint());
        hints.for_each(|hint| runner.warnings.send(hint));
        let found = runner.count(&select(params, snapshot)?)?;
        warn_of_problems(runner, found.searched_in_part);
        Ok(json!({ "games": found.games }))
    })
}

/// A game that was found by its positions or moves also has the ply of its last match.
fn list_batch(batch: &mut Batch) -> Result<Vec<Value>> {
    let summaries = Summary::of_batch(batch)?;
    let with_ply = |(at, summary)| {
        let mut object = summary_json(summary);
        object["ply"] = json!(batch.matches(at)?.last());
        Ok(object)
    };
    summaries.iter().enumerate().map(with_ply).collect()
}

/// The search ends with the first game after the page.
pub fn page(params: &Params, snapshot: &Snapshot, runner: &mut Runner<'_>) -> Reply {
    let skipped = params.count("page")?.unwrap_or(1).saturating_sub(1).saturating_mul(PAGE_GAMES);
    let games = select(params, snapshot)?.skip(skipped as u64).limit(PAGE_GAMES as u64 + 1);
    let mut found = Vec::new();
    // These would be of a whole scan, or repeat those of the count.
    runner.warnings = Warnings::default();
    runner.run(&games, &runner.pool_for(&games)?, list_batch, |listed| {
        found.extend(listed);
        Ok(())
    })?;
    let has_more = found.len() > PAGE_GAMES;
    found.truncate(PAGE_GAMES);
    Ok(reply::json(&json!({ "games": found, "more": has_more })))
}
