//! One game, with all that its replay shows.

use std::borrow::Cow;
use std::io::Cursor;
use std::ops::ControlFlow;

use pgn_reader::{RawComment, SanPlus, Visitor};
use serde::Serialize;

use super::board::{PlyJson, PositionJson, own_fen, ply_json, position_json, replay};
use crate::serve::catalog::Snapshot;
use crate::serve::line::variant_key;
use crate::serve::reply::{self, Reply};
use crate::serve::summary::{no_such_game, select_by_id};
use p16_chess::pgn::{StandardWriter, Strip};
use p16_chess::rules::VariantRules;
use p16_read::aggregate::for_each;
use p16_read::plan::Wanted;
use p16_read::table::text::EvalJson;
use p16_read::{Batch, Game, Runner};

/// Collects the comments before the first move, and those after each.
struct CommentReader;

impl Visitor for CommentReader {
    type Tags = ();
    type Movetext = Vec<Vec<u8>>;
    type Output = Vec<Vec<u8>>;

    fn begin_tags(&mut self) -> ControlFlow<Self::Output> {
        ControlFlow::Continue(())
    }

    fn begin_movetext(&mut self, (): ()) -> ControlFlow<Self::Output, Self::Movetext> {
        ControlFlow::Continue(vec![Vec::new()])
    }

    fn san(&mut self, comments: &mut Self::Movetext, _: SanPlus) -> ControlFlow<Self::Output> {
        comments.push(Vec::new());
        ControlFlow::Continue(())
    }

    fn partial_comment(
        &mut self,
        comments: &mut Self::Movetext,
        part: RawComment<'_>,
    ) -> ControlFlow<Self::Output> {
        comments.last_mut().into_iter().for_each(|text| text.extend(part.as_bytes()));
        ControlFlow::Continue(())
    }

    fn comment(
        &mut self,
        comments: &mut Self::Movetext,
        end: RawComment<'_>,
    ) -> ControlFlow<Self::Output> {
        self.partial_comment(comments, end)?;
        self.partial_comment(comments, RawComment(b" "))
    }

    fn end_game(&mut self, comments: Self::Movetext) -> Self::Output {
        comments
    }
}

/// The comments of the main line by ply, from 0 for the start, without clocks and evaluations.
/// They are read from the export format, which has one form whatever the source.
fn comments(game: &Game) -> Option<Vec<String>> {
    let mut text = Vec::new();
    let strip = Strip::new("variations,clocks,evals").ok()?;
    StandardWriter::default().write(&game.parsed, strip, &mut text).ok()?;
    let movetext = text[memchr::memmem::find(&text, b"\n\n")?..].trim_ascii_start();
    let comments = pgn_reader::Reader::new(Cursor::new(movetext)).read_game(&mut CommentReader);
    let tidy = |text: Vec<u8>| {
        String::from_utf8_lossy(&text).split_whitespace().collect::<Vec<_>>().join(" ")
    };
    Some(comments.ok()??.into_iter().map(tidy).collect())
}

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
    let comments = comments(game).unwrap_or_default();
    let plies = start.as_ref().map(|start| replay(start, &parsed.words)).unwrap_or_default();
    let plies = plies.iter().enumerate().map(|(at, ply)| ShownPly {
        ply: ply_json(ply),
        mark: parsed.mark(at).glyph(),
        comment: comments.get(at + 1).cloned(),
        millis: clocks.get(at).and_then(|clock| clock.millis()),
        eval: EvalJson::of(parsed, at),
    });
    GameJson {
        tags: game.tags().collect(),
        variant: variant_key(parsed.start.variant),
        fen: start.as_ref().map(|it| own_fen(&parsed.start, it)).unwrap_or_default(),
        start: start.as_ref().map(position_json),
        comment: comments.first().cloned(),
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
