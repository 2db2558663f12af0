//! Both readers agree on any text, and it comes back from an archive.

#![no_main]

use p16::Archive;
use p16::internal::encode_text;
use p16_chess::pgn::check;
use p16_codec::Method;
use p16_read::archive::{Grouper, Writer};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(bytes));

/// The readers agree, and the text comes back from an archive. Its length picks the level.
fn check(text: &[u8]) {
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
