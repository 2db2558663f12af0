//! The explorer's parameters that choose games, as filters of a selection.

use crate::serve::params::Params;
use crate::serve::reply::{Reply, RequestError};
use p16_chess::game::facts::{Speed, number};
use p16_chess::word::Color;
use p16_read::filter::rating::MeanRating;
use p16_read::filter::tag::Event;
use p16_read::index::Class;
use p16_read::{Filter, Query};

/// Applies `speeds`. Clients always send it, so a list of all speeds must also let through the games
/// whose speed is unknown.
pub fn by_speeds(games: Query, params: &Params) -> Reply<Query> {
    let expected = "a speed: ultraBullet, bullet, blitz, rapid, classical or correspondence";
    let speeds = params.list("speeds", expected, |name| Speed::from_name(name).map(Speed::name))?;
    if speeds.is_empty() || Speed::ALL.iter().all(|speed| speeds.contains(&speed.name())) {
        return Ok(games);
    }
    Ok(games.filter(Filter::new("speed", &speeds.join(","))?))
}

/// Applies `ratings`. A list of all bands also lets through the games that lack a rating.
fn by_ratings(games: Query, params: &Params) -> Reply<Query> {
    let ratings = params.list("ratings", "a rating", |text| number(text.as_bytes()))?;
    if ratings.is_empty() || Class::cover_all_bands(&ratings) {
        return Ok(games);
    }
    let bands = MeanRating(ratings.into_iter().map(Class::band_of).collect());
    Ok(games.filter(Filter::of(bands).labelled("rating")))
}

/// Applies `speeds`, `ratings`, `since` and `until`.
pub fn narrow(games: Query, params: &Params) -> Reply<Query> {
    by_dates(by_ratings(by_speeds(games, params)?, params)?, params)
}

/// Applies `since` and `until`.
pub fn by_dates(games: Query, params: &Params) -> Reply<Query> {
    let date = |name| {
        let is_date = |text: &str| !text.contains("..") && Filter::new("date", text).is_ok();
        let expected = "a month like 2024-03, or a year";
        params.value(name, expected, |text| is_date(text).then(|| text.to_owned()))
    };
    match (date("since")?, date("until")?) {
        (None, None) => Ok(games),
        (since, until) => {
            let range = format!("{}..{}", since.unwrap_or_default(), until.unwrap_or_default());
            let filter = Filter::new("date", &range);
            Ok(games.filter(filter.map_err(|cause| RequestError::parameter("since", cause))?))
        }
    }
}

pub fn read_color(params: &Params) -> Reply<Option<Color>> {
    let read = |text: &str| {
        [Color::White, Color::Black].into_iter().find(|it| it.name().eq_ignore_ascii_case(text))
    };
    params.value("color", "white or black", read)
}

/// The games of a player with one colour, in the `modes` that are asked for.
pub fn of_player(games: Query, name: &str, color: Color, params: &Params) -> Reply<Query> {
    let games = games.filter(Filter::new(&color.name().to_lowercase(), name)?);
    let read = |mode: &str| ["rated", "casual"].contains(&mode).then(|| mode == "casual");
    let are_casual = params.list("modes", "rated or casual", read)?;
    Ok(match are_casual.first() {
        Some(&is_casual) if !are_casual.contains(&!is_casual) => {
            let parts = super::games::CASUAL_WORDS.map(String::from).into();
            games.filter(Filter::of(Event { parts, is_in: is_casual }))
        }
        _ => games,
    })
}
