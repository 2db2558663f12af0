//! No archive, however damaged, makes the reader panic. Checksums are not checked here.

#![no_main]

use p16::Archive;
use p16_read::archive::{OnFailedRead, Recovered};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(bytes));

/// No bytes make the archive reader panic, with their index or without it.
fn check(bytes: &[u8]) {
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
