//! A game as one line of JSON. It is written by hand, since serde takes 1.4 times as long for the
//! many short items of its lists.

use std::collections::HashSet;

use super::text::{EvalJson, write_json, write_seconds};
use crate::game::Game;

/// Where a search found a game.
#[derive(Clone, Copy)]
pub struct FoundIn<'a> {
    pub archive: &'a str,
    /// `None` unless a filter looked at positions or moves.
    pub matches: Option<&'a [usize]>,
}

/// Puts a comma unless this is the first item of a list or an object.
fn separate(out: &mut Vec<u8>) {
    out.extend((!matches!(out.last(), Some(b'[' | b'{'))).then_some(b','));
}

/// Appends the line. Of tags that share a name, the first counts.
pub fn write(game: &Game, found_in: Option<FoundIn<'_>>, out: &mut Vec<u8>) {
    out.extend_from_slice(format!("{{\"game\":{},\"tags\":{{", game.number).as_bytes());
    let mut seen = HashSet::with_capacity_and_hasher(32, foldhash::fast::FixedState::default());
    for (name, value) in game.tags().filter(|(name, _)| seen.insert(name.clone())) {
        separate(out);
        write_json(&name, out);
        out.push(b':');
        write_json(&value, out);
    }
    out.extend_from_slice(b"},\"moves\":[");
    game.each_uci(|text| {
        separate(out);
        [b"\"", text, b"\""].into_iter().for_each(|text| out.extend_from_slice(text));
    });
    out.extend_from_slice(b"],\"result\":");
    write_json(game.result().as_str(), out);
    out.extend_from_slice(b",\"clocks\":[");
    let (plies, clocks) = (0..game.parsed.words.len(), game.parsed.clocks_left());
    for ply in plies.clone() {
        separate(out);
        match clocks.get(ply).and_then(|clock| clock.millis()) {
            Some(millis) => write_seconds(millis, out),
            None => out.extend_from_slice(b"null"),
        }
    }
    out.extend_from_slice(b"],\"evals\":[");
    let scored = game.parsed.scores().len();
    for ply in plies {
        separate(out);
        match (ply < scored).then(|| EvalJson::of(&game.parsed, ply)).flatten() {
            Some(eval) => write_json(&eval, out),
            None => out.extend_from_slice(b"null"),
        }
    }
    out.extend_from_slice(b"],\"problem\":");
    write_json(&game.problem(), out);
    if let Some(FoundIn { archive, matches }) = found_in {
        out.extend_from_slice(b",\"archive\":");
        write_json(archive, out);
        if let Some(plies) = matches {
            out.extend_from_slice(b",\"matches\":");
            write_json(plies, out);
        }
    }
    out.extend_from_slice(b"}\n");
}
