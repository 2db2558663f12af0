//! No text makes a parser of queries panic, and a filter that is accepted can be run.

#![no_main]

use std::sync::LazyLock;

use p16::{Archive, Filter, Job, Key, Position, PositionOptions, Strip};

static ARCHIVE: LazyLock<Archive> = LazyLock::new(|| {
    Archive::from_bytes(include_bytes!("../../golden/1-fast-1.p16a").to_vec()).unwrap()
});

libfuzzer_sys::fuzz_target!(|text: &str| check(&ARCHIVE, text));

/// No text makes a parser of queries panic, and a filter that is accepted can be run. The text
/// is a filter's name, a space and its value.
fn check(archive: &Archive, text: &str) {
    let (name, value) = text.split_once(' ').unwrap_or((text, ""));
    _ = (Key::new(value), Strip::new(value), PositionOptions::new().ply(value));
    let (games, mut job) = (archive.select(..).unwrap(), Job::new().threads(1));
    for position in [Position::from_fen(value), Position::from_moves(value)].iter().flatten() {
        job.explore(&games, position).unwrap();
    }
    let Ok(filter) = Filter::new(name, value) else { return };
    filter.hint();
    for filter in [filter.clone(), filter.either_side()] {
        job.count(&games.clone().filter(filter)).unwrap();
    }
}
