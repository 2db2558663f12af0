//! Which games a request of the page is about, and in which order.

use std::sync::Arc;

use super::link;
use crate::serve::lichess::{narrow, read_color};
use crate::serve::line::{Line, read_variant};
use crate::serve::params::Params;
use crate::serve::reply::{Reply, RequestError};
use crate::serve::served::Snapshot;
use crate::storage::TemporaryFolder;
use p16_chess::rules::Variant;
use p16_read::filter::{FilterKind, ValueKind};
use p16_read::plan::{Order, SortKey, Step};
use p16_read::{Filter, Position, Query, Runner};

/// The parameters of a search that are no filters.
const OTHER_PARAMS: [&str; 6] = ["page", "sort", "reverse", "job", "either-side", "variations"];

/// The games that pass the filters beside the board. A player may have either colour.
pub fn beside_board(params: &Params, snapshot: &Snapshot) -> Reply<Query> {
    // As for `p16 explore`, chess includes Chess960, and Chess960 is that variant alone.
    let variants = match read_variant(params)? {
        Variant::Standard => "standard,chess960",
        variant => variant.name(),
    };
    let games = narrow(snapshot.games().filter(Filter::new("variant", variants)?), params)?;
    let Some(name) = params.text("player")? else { return Ok(games) };
    let side = read_color(params)?.map_or("player".to_owned(), |it| it.name().to_lowercase());
    Ok(games.filter(Filter::new(&side, name)?))
}

/// The filters of `find`, by their names.
pub fn search_filters(params: &Params) -> Reply<Vec<Filter>> {
    let variant = params.text("variant")?;
    let variant = variant.filter(|name| Position::from_moves(&format!("{name}:")).is_ok());
    let (either_side, variations) = (params.flag("either-side")?, params.flag("variations")?);
    let mut filters = Vec::new();
    for (name, value) in params.pairs().filter(|(name, _)| !OTHER_PARAMS.contains(name)) {
        let is_switch = FilterKind::named(name).is_some_and(|kind| kind.value == ValueKind::Switch);
        let value = match (name, variant) {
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
pub fn games(params: &Params, snapshot: &Snapshot) -> Reply<Query> {
    if !params.flag("board")? {
        return Ok(search_filters(params)?.into_iter().fold(snapshot.games(), Query::filter));
    }
    let position = Line::read(params)?.position()?;
    Ok(beside_board(params, snapshot)?.filter(Filter::new("fen", position.fen())?))
}

pub fn order(params: &Params) -> Reply<Option<Order>> {
    let is_reversed = params.flag("reverse")?;
    let key = params.value("sort", "elo, date or plies", |name| SortKey::new(name).ok())?;
    Ok(key.map(|key| Order { key, is_reversed }))
}

/// The games of a download: the one that `game` links to, or else those of a list, in its order.
pub fn to_download(params: &Params, snapshot: &Snapshot, runner: &mut Runner<'_>) -> Reply<Query> {
    if let Some(link) = params.text("game")? {
        return link::follow(link, snapshot, runner);
    }
    let sort = order(params)?.map(|order| Step::Sort(order, Arc::new(TemporaryFolder)));
    Ok(sort.into_iter().fold(games(params, snapshot)?, Query::then))
}
