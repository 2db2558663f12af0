//! No index, however damaged, makes the reader panic. Checksums are not checked here.

#![no_main]

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use p16::{Archive, Job, Position, Selection};
use p16_chess::rules::{Board, read_placement};
use p16_read::archive::facts::LichessId;
use p16_read::index::{Index, IndexFile, Lookup, Placement};

/// A copy of the golden archive whose index is the seed. `run` makes it.
static ARCHIVE: LazyLock<PathBuf> =
    LazyLock::new(|| std::env::var_os("P16_FUZZ_ARCHIVE").expect("tests/fuzz/run sets it").into());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(&ARCHIVE, bytes));

/// No bytes make the reader of an index panic, nor a query that trusts its tallies. They are
/// written beside the archive at `path`.
fn check(path: &Path, bytes: &[u8]) {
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
    std::fs::write(p16::internal::index_path(path), bytes).unwrap();
    let games = Selection::open(path).unwrap();
    Job::new().threads(1).explore(&games, &Position::default()).unwrap();
}
