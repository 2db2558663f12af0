//! One game, with all that its replay shows.

use std::borrow::Cow;

use serde::Serialize;

use super::board::{PlyJson, PositionJson, own_fen, ply_json, position_json, replay};
use crate::serve::line::variant_key;
use crate::serve::reply::{self, Reply};
use crate::serve::served::Snapshot;
use crate::serve::summary::{no_such_game, select_by_id};
use p16_chess::pgn::notes::{Omit, Walker};
use p16_chess::rules::VariantRules;
use p16_read::aggregate::for_each;
use p16_read::plan::Wanted;
use p16_read::table::text::EvalJson;
use p16_read::{Batch, Game, Runner};

#[derive(Serialize)]
struct ShownPly {
    #[serde(flatten)]
    ply: PlyJson,
    mark: &'static str,
    comment: Option<String>,
    millis: Option<u32>,
    eval: Option<EvalJson>,
}

#[derive(Serialize)]
struct GameJson<'a> {
    tags: Vec<(Cow<'a, str>, Cow<'a, str>)>,
    variant: Option<&'static str>,
    fen: String,
    start: Option<PositionJson>,
    comment: Option<String>,
    plies: Vec<ShownPly>,
    result: &'static str,
    problem: Option<&'a str>,
}

fn game_json(game: &Game) -> GameJson<'_> {
    let parsed = &game.parsed;
    let start = VariantRules::new(&parsed.start);
    let clocks = parsed.clocks_left();
    // The page shows the clocks and evaluations by themselves.
    let omit = Omit { times: true, evals: true, commands: false };
    let comments = Walker::default().main_comments(parsed, omit).unwrap_or_default();
    let plies = start.as_ref().map(|start| replay(start, &parsed.words)).unwrap_or_default();
    let plies = plies.iter().enumerate().map(|(at, ply)| ShownPly {
        ply: ply_json(ply),
        mark: parsed.mark(at).glyph(),
        comment: comments.get(at + 1).cloned().flatten(),
        millis: clocks.get(at).and_then(|clock| clock.millis()),
        eval: EvalJson::of(parsed, at),
    });
    GameJson {
        tags: game.tags().collect(),
        variant: variant_key(parsed.start.variant),
        fen: start.as_ref().map(|it| own_fen(&parsed.start, it)).unwrap_or_default(),
        start: start.as_ref().map(position_json),
        comment: comments.first().cloned().flatten(),
        plies: plies.collect(),
        result: game.result().as_str(),
        problem: game.problem(),
    }
}

pub fn game(id: &str, snapshot: &Snapshot, runner: &mut Runner<'_>) -> Reply {
    let mut found = Vec::new();
    let first = |batch: &mut Batch| batch.game(0);
    for_each(runner, &select_by_id(snapshot, id)?, Wanted::default(), first, |game| {
        found.push(game);
        Ok(())
    })?;
    Ok(reply::json(&game_json(found.first().ok_or_else(|| no_such_game(id))?)))
}
