//! A game as one line of JSON.

use std::borrow::Cow;
use std::collections::HashSet;

use serde::Serialize;

use p16_read::game::Game;
use p16_read::table::text::{EvalJson, JsonList, JsonObject, write_json};

/// Where a search found a game.
#[derive(Clone, Copy, Serialize)]
pub struct FoundIn<'a> {
    pub archive: &'a str,
    /// `None` unless a filter looked at positions or moves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matches: Option<&'a [usize]>,
}

#[derive(Serialize)]
struct GameJson<'a, Moves, Clocks, Evals> {
    game: u64,
    tags: JsonObject<Cow<'a, str>, Cow<'a, str>>,
    moves: Moves,
    result: &'a str,
    clocks: Clocks,
    evals: Evals,
    problem: Option<&'a str>,
    #[serde(flatten)]
    found_in: Option<FoundIn<'a>>,
}

/// A time that is written with no fraction if it has none.
#[derive(Serialize)]
#[serde(untagged)]
enum Seconds {
    Whole(u32),
    Fraction(f64),
}

/// Appends the line. Of tags that share a name, the first counts.
pub fn write(game: &Game, found_in: Option<FoundIn<'_>>, out: &mut Vec<u8>) {
    let mut seen = HashSet::with_capacity_and_hasher(32, foldhash::fast::FixedState::default());
    let (mut uci, mut ends) = (Vec::with_capacity(512), Vec::with_capacity(128));
    p16_chess::game::uci::write_all(&game.parsed, &mut uci, |text| ends.push(text.len()));
    let (uci, clocks) = (String::from_utf8_lossy(&uci), game.parsed.clocks_left());
    let seconds = |millis: u32| match millis % 1000 {
        0 => Seconds::Whole(millis / 1000),
        _ => Seconds::Fraction(f64::from(millis) / 1000.0),
    };
    let plies = 0..game.parsed.words.len();
    let json = GameJson {
        game: game.number(),
        tags: JsonObject(game.tags().filter(|(name, _)| seen.insert(name.clone())).collect()),
        moves: JsonList(
            ends.iter().scan(0, |start, &end| Some(&uci[std::mem::replace(start, end)..end])),
        ),
        result: game.result().as_str(),
        clocks: JsonList(plies.clone().map(|ply| clocks.get(ply)?.millis().map(seconds))),
        evals: JsonList(plies.map(|ply| EvalJson::of(&game.parsed, ply))),
        problem: game.problem(),
        found_in,
    };
    write_json(&json, out);
    out.push(b'\n');
}
