//! A game as the explorer's lists have it.

use serde::Serialize;

use crate::serve::summary::Summary;
use p16_chess::game::facts::Speed;
use p16_chess::word::Outcome;

/// A game counts as rated unless its Event has one of these words. Lichess writes the first, and FICS
/// the second.
pub const CASUAL_WORDS: [&str; 2] = ["casual", "unrated"];

/// `2024-03` for 202403.
pub fn month_name(month: u32) -> String {
    format!("{:04}-{:02}", month / 100, month % 100)
}

#[derive(Serialize)]
pub struct GameJson {
    /// The move that it played in the position.
    #[serde(skip_serializing_if = "Option::is_none")]
    uci: Option<String>,
    id: String,
    winner: Option<&'static str>,
    #[serde(flatten)]
    online: Option<OnlineGame>,
    white: Player,
    black: Player,
    year: Option<u32>,
    month: Option<String>,
}

/// What the database of masters does not say of a game.
#[derive(Serialize)]
struct OnlineGame {
    speed: Option<&'static str>,
    mode: &'static str,
}

#[derive(Serialize)]
struct Player {
    name: String,
    rating: Option<u32>,
}

pub fn to_json(game: &Summary, uci: Option<String>, is_online: bool) -> GameJson {
    let winner = match game.outcome {
        Outcome::WhiteWon => Some("white"),
        Outcome::BlackWon => Some("black"),
        Outcome::Draw | Outcome::Unknown => None,
    };
    let key = |speed: Speed| if speed == Speed::UltraBullet { "ultraBullet" } else { speed.name() };
    let event = game.event.as_deref().unwrap_or_default().to_lowercase();
    let mode =
        if CASUAL_WORDS.iter().any(|word| event.contains(word)) { "casual" } else { "rated" };
    let online = is_online.then_some(OnlineGame { speed: game.speed.map(key), mode });
    let [white, black] = [0, 1].map(|side| Player {
        name: game.names[side].clone().unwrap_or("?".into()),
        rating: game.ratings[side],
    });
    let id = game.lichess_id.as_ref().unwrap_or(&game.own_id).clone();
    let month = game.date.map(|date| date / 100).filter(|month| !month.is_multiple_of(100));
    let (year, month) = (game.date.map(|date| date / 10_000), month.map(month_name));
    GameJson { uci, id, winner, online, white, black, year, month }
}
