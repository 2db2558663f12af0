//! The rules of chess for the page: a line's positions, the legal moves, and pasted text.

use hyper::StatusCode;
use serde::Serialize;

use crate::serve::line::{Line, Ply, read_start, read_variant, variant_key};
use crate::serve::params::Params;
use crate::serve::reply::{self, Reply, RequestError};
use p16_chess::game::ParsedGame;
use p16_chess::pgn::Reader;
use p16_chess::rules::{AnyPosition, Ending, Rules, Start, Variant, VariantRules, uci};
use p16_chess::word::{Color, Word};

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
    uci: String,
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
struct LineJson {
    start: PositionJson,
    plies: Vec<PlyJson>,
    legal: Vec<LegalMove>,
    ending: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Pasted {
    Game { variant: Option<&'static str>, fen: String, moves: Vec<String> },
    Moves { continues: bool, moves: Vec<String> },
}

/// The moves of `play`, and the legal moves after the first `ply` of them.
pub fn line(params: &Params) -> Reply {
    let line = Line::read(params)?;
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
    Ok(reply::json(&LineJson { start: position_json(&line.start), plies, legal, ending }))
}

/// The positions and moves of a main line, as far as they are legal.
pub fn replay(start: &VariantRules, words: &[Word]) -> Vec<Ply> {
    let mut plies: Vec<Ply> = Vec::new();
    for &word in words {
        let Some(ply) = Ply::new(plies.last().map_or(start, |ply| &ply.after), word) else { break };
        plies.push(ply);
    }
    plies
}

/// The parameter `fen` for a game's start: empty for the usual one, and else with all its fields.
pub fn own_fen(start: &Start, position: &VariantRules) -> String {
    if start.fen.is_empty() { String::new() } else { position.fen() }
}

/// The first game of a text, as the parameters of its line. The error is the cause.
fn read_game(text: &str) -> Result<Pasted, String> {
    const NEITHER: &str = "expected a FEN, or moves like 1. e4 c5";
    let mut game = ParsedGame::default();
    Reader::new(text.as_bytes()).read(&mut game).ok().flatten().ok_or(NEITHER)?;
    game.problem.take().map_or(Ok(()), Err)?;
    let start = VariantRules::new(&game.start).ok_or(NEITHER)?;
    let fen = own_fen(&game.start, &start);
    let plies = replay(&start, &game.words);
    if plies.is_empty() {
        return Err(NEITHER.to_owned());
    }
    let moves = plies.into_iter().map(|ply| ply.uci).collect();
    Ok(Pasted::Game { variant: variant_key(game.start.variant), fen, moves })
}

/// Reads `text` as a FEN, as moves that go on from `fen`, or as a game of its own.
pub fn paste(params: &Params) -> Reply {
    let variant = read_variant(params)?;
    let text = params.text("text")?.unwrap_or_default().trim_matches(['"', '\'', '\u{FEFF}']);
    let pasted = read_pasted(variant, params.text("fen")?.unwrap_or_default(), text);
    Ok(reply::json(&pasted.map_err(|cause| RequestError::new(StatusCode::BAD_REQUEST, cause))?))
}

fn read_pasted(variant: Variant, fen: &str, text: &str) -> Result<Pasted, String> {
    if text.starts_with('[') {
        return read_game(text);
    }
    if text.starts_with("http") {
        return Err("to find a game by its Lichess address, use the search".to_owned());
    }
    if text.split_whitespace().next().is_some_and(|first| first.matches('/').count() > 2) {
        let fen = read_start(variant, text)?.fen();
        return Ok(Pasted::Game { variant: variant_key(variant), fen, moves: Vec::new() });
    }
    let tags = format!("[Variant \"{}\"]\n", variant.name());
    let from_start = || read_game(&format!("{tags}\n{text}"));
    if text.starts_with("1.") && !text.starts_with("1..") {
        return from_start();
    }
    let here = read_start(variant, fen)?;
    let dots = if here.turn() == Color::White { "." } else { "..." };
    let number = match text.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
        true => format!("{}{dots} ", here.move_number()),
        false => String::new(),
    };
    match read_game(&format!("{tags}[FEN \"{}\"]\n\n{number}{text}", here.fen())) {
        Ok(Pasted::Game { moves, .. } | Pasted::Moves { moves, .. }) => {
            Ok(Pasted::Moves { continues: true, moves })
        }
        // One move is always meant for the position on the board.
        Err(cause) if text.contains(char::is_whitespace) => from_start().or(Err(cause)),
        Err(cause) => Err(cause),
    }
}
