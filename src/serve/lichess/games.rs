//! A game as the explorer's lists have it.

use serde_json::{Value, json};

use super::Database;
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

/// `uci` is the move that it played in the position.
pub fn to_json(game: &Summary, uci: Option<&String>, database: Database) -> Value {
    let mut object = uci.map_or(json!({}), |uci| json!({ "uci": uci }));
    object["id"] = json!(game.lichess_id.as_ref().unwrap_or(&game.own_id));
    object["winner"] = match game.outcome {
        Outcome::WhiteWon => "white".into(),
        Outcome::BlackWon => "black".into(),
        Outcome::Draw | Outcome::Unknown => Value::Null,
    };
    if database != Database::Masters {
        let key =
            |speed: Speed| if speed == Speed::UltraBullet { "ultraBullet" } else { speed.name() };
        object["speed"] = game.speed.map(key).into();
        let event = game.event.as_deref().unwrap_or_default().to_lowercase();
        let is_casual = CASUAL_WORDS.iter().any(|word| event.contains(word));
        object["mode"] = if is_casual { "casual" } else { "rated" }.into();
    }
    for (side, color) in ["white", "black"].into_iter().enumerate() {
        let name = game.names[side].as_deref().unwrap_or("?");
        object[color] = json!({ "name": name, "rating": game.ratings[side] });
    }
    object["year"] = game.date.map(|date| date / 10_000).into();
    let month = game.date.map(|date| date / 100).filter(|month| !month.is_multiple_of(100));
    object["month"] = month.map(month_name).into();
    object
}
