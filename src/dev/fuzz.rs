//! What the fuzz targets run. Each function panics if a promise is broken.

use crate::archive::{Archive, Grouper, Recovered, Writer};
use crate::codec::Method;
use crate::job::encode_chunk;
use crate::pgn::{Encoding, check};

/// A text splits into the same games wherever it is cut.
pub fn splitter(text: &[u8]) {
    check::borders_hold(text);
}

/// The readers agree, and the text comes back from an archive. Its length picks the level.
pub fn readers(text: &[u8]) {
    check::readers_agree(text);
    let methods: Vec<_> = Method::all().collect();
    let taken = encode_chunk(text, methods[text.len() % methods.len()], Encoding::Bytes).unwrap();
    let mut grouper = Grouper::default();
    let mut writer = Writer::new(Vec::new()).unwrap();
    for block in taken.blocks {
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
    let Ok(Recovered { archive, .. }) = Recovered::of_bytes(bytes.to_vec()) else { return };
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
