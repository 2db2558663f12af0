//! A game as one line of JSON.

use std::collections::HashSet;

use crate::query::Game;
use p16_chess::game::Score;
use p16_chess::pgn::write_number;

/// Where a search found a game.
#[derive(Clone, Copy)]
pub struct FoundIn<'a> {
    pub archive: &'a str,
    /// `None` unless a filter looked at positions or moves.
    pub matches: Option<&'a [usize]>,
}

pub fn write_text(text: &str, out: &mut Vec<u8>) {
    serde_json::to_writer(out, text).expect("a Vec takes any text");
}

/// Puts a comma unless this is the first item of a list or an object.
fn separate(out: &mut Vec<u8>) {
    out.extend((!matches!(out.last(), Some(b'[' | b'{'))).then_some(b','));
}

pub fn write_seconds(millis: u32, out: &mut Vec<u8>) {
    write_number(millis / 1000, 1, out);
    if !millis.is_multiple_of(1000) {
        out.push(b'.');
        write_number(millis % 1000, 3, out);
        while out.pop_if(|digit| *digit == b'0').is_some() {}
    }
}

fn write_eval(eval: Score, out: &mut Vec<u8>) {
    let (key, number) = match eval {
        Score::Centipawns(number) => (&b"{\"cp\":"[..], number),
        Score::Mate(number) => (&b"{\"mate\":"[..], number),
    };
    out.extend_from_slice(key);
    out.extend((number < 0).then_some(b'-'));
    write_number(number.unsigned_abs(), 1, out);
    out.push(b'}');
}

fn write_list<T>(
    items: impl Iterator<Item = Option<T>>,
    write: fn(T, &mut Vec<u8>),
    out: &mut Vec<u8>,
) {
    for item in items {
        separate(out);
        match item {
            Some(item) => write(item, out),
            None => out.extend_from_slice(b"null"),
        }
    }
}

/// Appends the line. Of tags that share a name, the first counts.
pub fn write(game: &Game, found_in: Option<FoundIn<'_>>, out: &mut Vec<u8>) {
    out.extend_from_slice(format!("{{\"game\":{},\"tags\":{{", game.number).as_bytes());
    let mut seen = HashSet::with_capacity_and_hasher(32, foldhash::fast::FixedState::default());
    for (name, value) in game.tags().filter(|(name, _)| seen.insert(name.clone())) {
        separate(out);
        write_text(&name, out);
        out.push(b':');
        write_text(&value, out);
    }
    out.extend_from_slice(b"},\"moves\":[");
    game.each_uci(|text| {
        separate(out);
        [b"\"", text, b"\""].into_iter().for_each(|text| out.extend_from_slice(text));
    });
    out.extend_from_slice(b"],\"result\":");
    write_text(game.result().as_str(), out);
    out.extend_from_slice(b",\"clocks\":[");
    let clocks = game.parsed.clocks_left();
    write_list(
        (0..game.parsed.words.len()).map(|ply| clocks.get(ply)?.millis()),
        write_seconds,
        out,
    );
    out.extend_from_slice(b"],\"evals\":[");
    write_list(
        (0..game.parsed.words.len()).map(|ply| game.parsed.eval(ply).meaning()),
        write_eval,
        out,
    );
    out.extend_from_slice(b"],\"problem\":");
    match game.problem() {
        Some(cause) => write_text(cause, out),
        None => out.extend_from_slice(b"null"),
    }
    if let Some(FoundIn { archive, matches }) = found_in {
        out.extend_from_slice(b",\"archive\":");
        write_text(archive, out);
        if let Some(plies) = matches {
            out.extend_from_slice(b",\"matches\":");
            serde_json::to_writer(&mut *out, plies).expect("a Vec takes any text");
        }
    }
    out.extend_from_slice(b"}\n");
}
