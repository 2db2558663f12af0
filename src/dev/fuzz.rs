//! What the fuzz targets run. Each function panics if a promise is broken.

use std::io::Write;
use std::path::Path;

use crate::archive::Archive;
use crate::input::Input;
use crate::job::encode_text;
use crate::{Filter, Job, Key, Position, PositionOptions, Selection, Strip};
use p16_chess::pgn::check;
use p16_chess::rules::{Board, read_placement};
use p16_codec::Method;
use p16_read::archive::facts::LichessId;
use p16_read::archive::{Grouper, OnFailedRead, Recovered, Writer};
use p16_read::index::{Index, IndexFile, Lookup, Placement};
use p16_read::pool::Pool;

/// A text splits into the same games wherever it is cut.
pub fn splitter(text: &[u8]) {
    check::borders_hold(text);
}

/// The readers agree, and the text comes back from an archive. Its length picks the level.
pub fn readers(text: &[u8]) {
    check::readers_agree(text);
    let methods: Vec<_> = Method::all().collect();
    let blocks = encode_text(text, methods[text.len() % methods.len()]).unwrap();
    let mut grouper = Grouper::default();
    let mut writer = Writer::new(Vec::new()).unwrap();
    for block in blocks {
        writer.write(grouper.place(block)().seal()).unwrap();
    }
    let archive = Archive::from_bytes(writer.finish(false).unwrap().0).unwrap();
    let mut back = Vec::new();
    let mut block_text = Vec::new();
    for block in 0..archive.entries().len() {
        archive.block_text(block, &mut block_text).unwrap();
        back.extend_from_slice(&block_text);
    }
    assert!(back == text, "it came back as {}", back.escape_ascii());
}

/// No bytes make the archive reader panic, with their index or without it.
pub fn archive(bytes: &[u8]) {
    let Ok(Recovered { archive, .. }) =
        Recovered::new("x", Box::new(bytes.to_vec()), OnFailedRead::Stop)
    else {
        return;
    };
    std::hint::black_box(archive.info());
    for block in 0..archive.entries().len() {
        _ = archive.sealed(block);
        _ = archive.block_text(block, &mut Vec::new());
    }
    let Ok(archive) = Archive::from_bytes(bytes.to_vec()) else { return };
    let numbers = [1, archive.len() / 2, archive.len()];
    for game in numbers.into_iter().filter_map(|number| archive.game(number).ok()) {
        _ = std::hint::black_box((game.tags().count(), game.uci(), game.san(), game.pgn()));
    }
}

/// No bytes make the reader of an index panic, nor a query that trusts its tallies. They are
/// written beside the archive at `path`.
pub fn index(path: &Path, bytes: &[u8]) {
    let archive = Archive::open(path).unwrap();
    let fingerprint = archive.fingerprint().unwrap();
    let file = IndexFile { name: "x".into(), storage: Ok(Box::new(bytes.to_vec())) };
    let Ok(index) = Index::open(file, &archive, fingerprint) else {
        return;
    };
    _ = (index.check(|_, _| true), index.problems());
    _ = index.players(["comet99", "ann", ""].into_iter());
    _ = index.ids(LichessId::from_letters(*b"abcdEFGH").as_slice());
    (0..archive.entries().len()).for_each(|block| _ = index.rows(block));
    let boards = ["8/8/8/4k3/8/8/8/4K3", "4k3/pppp4/8/8/8/8/PP6/R3K3"]
        .map(|placement| read_placement(placement).unwrap());
    let rare = boards.iter().filter_map(|board| index.look_up(&Placement::of(board)).ok());
    index.candidates(rare.collect());
    let Ok(Lookup::Popular(start)) = index.look_up(&Placement::of(&Board::START)) else { return };
    index.games_of(start.runs.as_deref());
    index.games_numbered(&Vec::from_iter(start.lists.iter().flatten().map(|it| it.game)));
    std::fs::write(crate::archive::index_path(path), bytes).unwrap();
    let games = Selection::open(path).unwrap();
    Job::new().threads(1).explore(&games, &Position::default()).unwrap();
}

/// No file makes the readers of compressions, zips and tars panic or hang.
pub fn containers(bytes: &[u8]) {
    /// A small file may rightly hold a great deal of text.
    const MOST_SLICES: usize = 8;
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    _ = Input::open(file.path()).unwrap().each_text(&Pool::CALLER, |text| {
        text.slices.take(MOST_SLICES).map_while(Result::ok).for_each(drop);
        Ok(())
    });
}

/// No text makes a parser of queries panic, and a filter that is accepted can be run. The text
/// is a filter's name, a space and its value.
pub fn query(archive: &Archive, text: &str) {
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
