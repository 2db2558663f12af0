//! Reads what is typed or pasted under the board: a FEN, moves, or a whole game.

use hyper::StatusCode;
use serde::Serialize;

use super::board::own_fen;
use crate::serve::line::{Ply, read_start, read_variant, variant_key};
use crate::serve::params::Params;
use crate::serve::reply::{self, Reply, RequestError};
use p16_chess::game::ParsedGame;
use p16_chess::pgn::Reader;
use p16_chess::rules::{Rules, Variant, VariantRules};
use p16_chess::word::Color;

#[derive(Serialize)]
#[serde(untagged)]
enum Pasted {
    Game { variant: Option<&'static str>, fen: String, moves: Vec<String> },
    Moves { continues: bool, moves: Vec<String> },
}

/// The first game of a text, as the parameters of its line. The error is the cause.
fn read_game(text: &str) -> Result<Pasted, String> {
    const NEITHER: &str = "expected a FEN, or moves like 1. e4 c5";
    let mut game = ParsedGame::default();
    Reader::new(text.as_bytes()).read(&mut game).ok().flatten().ok_or(NEITHER)?;
    game.problem.take().map_or(Ok(()), Err)?;
    let mut position = VariantRules::new(&game.start).ok_or(NEITHER)?;
    let fen = own_fen(&game.start, &position);
    let moves = game.words.iter().map_while(|&word| {
        let ply = Ply::new(&position, word)?;
        position = ply.after;
        Some(ply.uci)
    });
    let moves: Vec<String> = moves.collect();
    if moves.is_empty() && fen.is_empty() {
        return Err(NEITHER.to_owned());
    }
    Ok(Pasted::Game { variant: variant_key(game.start.variant), fen, moves })
}

/// Reads moves that are played from a FEN, or from the usual start if that is empty.
fn read_moves(variant: Variant, fen: &str, text: &str) -> Result<Pasted, String> {
    let fen = if fen.is_empty() { String::new() } else { format!("[FEN \"{fen}\"]\n") };
    match read_game(&format!("[Variant \"{}\"]\n{fen}\n{text}", variant.name()))? {
        Pasted::Game { moves, .. } if moves.is_empty() => read_game(""),
        game => Ok(game),
    }
}

/// The parameter `start` is the FEN in which the board's line starts, and `fen` its position.
pub fn paste(params: &Params, text: &str) -> Reply {
    let fens = [params.text("start")?, params.text("fen")?].map(Option::unwrap_or_default);
    let text = text.trim().trim_matches(['"', '\'', '\u{FEFF}']).trim();
    let pasted = read_pasted(read_variant(params)?, fens, text);
    Ok(reply::json(&pasted.map_err(|cause| RequestError::new(StatusCode::BAD_REQUEST, cause))?))
}

/// Moves from the first on. They are played from the line's own start, if that is a first move too.
fn read_from_start(variant: Variant, start: &str, text: &str) -> Result<Pasted, String> {
    let position = read_start(variant, start)?;
    let usual = || read_moves(variant, "", text);
    if start.is_empty() || position.move_number() > 1 || position.turn() == Color::Black {
        return usual();
    }
    // With all pawns at home it is a start of Chess960, and an illegal move is the user's slip.
    let is_shuffled = position.fen().contains("/pppppppp/8/8/8/8/PPPPPPPP/");
    read_moves(variant, &position.fen(), text)
        .or_else(|cause| if is_shuffled { Err(cause) } else { usual() })
}

/// `2+3` or `+1+0`.
fn is_check_count(field: &&str) -> bool {
    field.contains('+') && field.chars().all(|it| it == '+' || it.is_ascii_digit())
}

fn read_pasted(variant: Variant, [start, fen]: [&str; 2], text: &str) -> Result<Pasted, String> {
    if text.starts_with('[') {
        return read_game(text);
    }
    if text.starts_with("http") {
        return Err("to find a game by its Lichess address, use the search".to_owned());
    }
    if text.split_whitespace().next().is_some_and(|first| first.matches('/').count() > 2) {
        // Only Crazyhouse has pockets, and only Three-check counts checks.
        let variant = match text.split_whitespace().collect::<Vec<_>>()[..] {
            [placement, ..] if placement.contains('[') => Variant::Crazyhouse,
            [_, ref fields @ ..] if fields.iter().take(6).any(is_check_count) => {
                Variant::ThreeCheck
            }
            _ => variant,
        };
        let fen = read_start(variant, text)?.fen();
        return Ok(Pasted::Game { variant: variant_key(variant), fen, moves: Vec::new() });
    }
    if text.starts_with("1.") && !text.starts_with("1..") {
        return read_from_start(variant, start, text);
    }
    let here = read_start(variant, fen)?;
    let dots = if here.turn() == Color::White { "." } else { "..." };
    let number = match text.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
        true => format!("{}{dots} ", here.move_number()),
        false => String::new(),
    };
    match read_moves(variant, &here.fen(), &format!("{number}{text}")) {
        Ok(Pasted::Game { moves, .. } | Pasted::Moves { moves, .. }) => {
            Ok(Pasted::Moves { continues: true, moves })
        }
        // One move is always meant for the position on the board.
        Err(cause) if text.contains(char::is_whitespace) => {
            read_from_start(variant, start, text).or(Err(cause))
        }
        Err(cause) => Err(cause),
    }
}
