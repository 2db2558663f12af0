//! One game, with all that its replay shows.

use std::borrow::Cow;

use serde::Serialize;

use super::board::{PositionJson, own_fen, position_json};
use super::lines::{Lines, MOST_MOVES, ShownLine};
use super::link;
use crate::serve::line::variant_key;
use crate::serve::reply::{self, Reply};
use crate::serve::served::Snapshot;
use crate::serve::summary::{Summary, no_such_game};
use p16_chess::game::decode_text;
use p16_chess::rules::{Rules, VariantRules};
use p16_chess::word::Color;
use p16_read::aggregate::for_each;
use p16_read::plan::Wanted;
use p16_read::{Batch, Game, Runner};

const MOST_LETTERS: usize = 100_000;

#[derive(Serialize)]
struct GameJson<'a> {
    link: &'a str,
    tags: Vec<(Cow<'a, str>, Cow<'a, str>)>,
    variant: Option<&'static str>,
    fen: String,
    start: Option<PositionJson>,
    clocks: Option<[Option<u32>; 2]>,
    lines: Vec<ShownLine>,
    result: &'static str,
    notices: Vec<String>,
    /// The start of its text, for a game that cannot be replayed to its end.
    text: Option<String>,
}

fn game_json<'a>(game: &'a Game, link: &'a str) -> GameJson<'a> {
    let parsed = &game.parsed;
    let start = VariantRules::new(&parsed.start);
    let lines = start.as_ref().and_then(|start| Lines::of(parsed, start));
    let white_starts = start.as_ref().is_some_and(|start| start.turn() == Color::White);
    let problem = game.problem().map(|it| format!("This game cannot be replayed to its end: {it}"));
    let cut = (lines.as_ref().filter(|lines| lines.is_cut))
        .map(|_| format!("Side lines are shown up to {MOST_MOVES} moves. The download has all."));
    GameJson {
        link,
        tags: game.tags().collect(),
        variant: variant_key(parsed.start.variant),
        fen: start.as_ref().map(|it| own_fen(&parsed.start, it)).unwrap_or_default(),
        start: start.as_ref().map(position_json),
        clocks: lines.as_ref().and_then(|lines| lines.first_clocks(white_starts)),
        lines: lines.map(|lines| lines.lines).unwrap_or_default(),
        result: game.result().as_str(),
        text: game
            .problem()
            .and_then(|_| game.pgn().ok())
            .map(|text| decode_text(&text).chars().take(MOST_LETTERS).collect()),
        notices: problem.into_iter().chain(cut).collect(),
    }
}

pub fn game(id: &str, snapshot: &Snapshot, runner: &mut Runner<'_>) -> Reply {
    let mut found = Vec::new();
    let first = |batch: &mut Batch| {
        let summary = Summary::of_batch(batch)?.remove(0);
        Ok((batch.game(0)?, link::to(batch, 0, &summary)?))
    };
    let games = link::follow(id, snapshot, runner)?;
    for_each(runner, &games, Wanted::default(), first, |game| {
        found.push(game);
        Ok(())
    })?;
    let (game, link) = found.first().ok_or_else(|| no_such_game(id))?;
    Ok(reply::json(&game_json(game, link)))
}
