//! The rules of chess for the page: a line's positions, and the legal moves.

use serde::Serialize;

use crate::serve::line::{Line, Ply};
use crate::serve::openings::{self, Opening};
use crate::serve::params::Params;
use crate::serve::reply::{self, Reply};
use p16_chess::rules::{AnyPosition, Ending, Start, VariantRules, uci};

#[derive(Serialize)]
pub struct PositionJson {
    fen: String,
    check: bool,
}

pub fn position_json(position: &VariantRules) -> PositionJson {
    PositionJson { fen: position.fen(), check: AnyPosition::Variant(position.clone()).is_check() }
}

/// A move, and the position after it.
#[derive(Serialize)]
pub struct PlyJson {
    #[serde(flatten)]
    after: PositionJson,
    pub uci: String,
    san: String,
}

pub fn ply_json(ply: &Ply) -> PlyJson {
    PlyJson { after: position_json(&ply.after), uci: ply.uci.clone(), san: ply.san.to_string() }
}

#[derive(Serialize)]
struct LegalMove {
    uci: String,
    alias: String,
    san: String,
}

#[derive(Serialize)]
struct LineJson<'a> {
    /// The parameter `fen`, unless that was no position.
    fen: &'a str,
    start: PositionJson,
    plies_before: u64,
    plies: Vec<PlyJson>,
    legal: Vec<LegalMove>,
    ending: Option<&'static str>,
    opening: Option<Opening>,
    /// Why the line stops short of the one that was asked for.
    problem: Option<String>,
}

/// The moves of `play` as far as they are legal, and the legal moves after the first `ply` of them.
pub fn line(params: &Params) -> Reply {
    let (mut line, problem) = Line::read_legal_part(params)?;
    let ply = params.count("ply")?.unwrap_or(usize::MAX);
    let position = line.positions().nth(ply).unwrap_or(line.end());
    let legal = |word| {
        let ply = Ply::new(position, word)?;
        // The king may be put on its rook or, in standard castling, where it ends up.
        Some(LegalMove { uci: ply.uci, alias: uci::text(word, ply.san), san: ply.san.to_string() })
    };
    let legal: Vec<_> = position.legal_words().into_iter().filter_map(legal).collect();
    let has_ending = |ending| AnyPosition::Variant(position.clone()).has_ending(ending);
    let ending = match legal.is_empty() {
        true if has_ending(Ending::Checkmate) => Some("Checkmate"),
        true if has_ending(Ending::Stalemate) => Some("Stalemate"),
        true => Some("The game is over"),
        false => None,
    };
    let plies = line.plies.iter().map(ply_json).collect();
    let problem = problem.map(|error| error.cause);
    let is_bad_fen = problem.as_ref().is_some_and(|cause| cause.starts_with("fen:"));
    let fen = params.text("fen")?.filter(|_| !is_bad_fen).unwrap_or_default();
    let plies_before = AnyPosition::Variant(line.start.clone()).plies_before();
    line.plies.truncate(ply);
    let (start, opening) = (position_json(&line.start), openings::of_line(&line));
    Ok(reply::json(&LineJson { fen, start, plies_before, plies, legal, ending, opening, problem }))
}

/// The parameter `fen` for a game's start: empty for the usual one, and else with all its fields.
pub fn own_fen(start: &Start, position: &VariantRules) -> String {
    if start.fen.is_empty() { String::new() } else { position.fen() }
}
