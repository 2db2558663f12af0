//! No text makes a parser of queries panic, and a filter that is accepted can be run.

#![no_main]

use std::sync::LazyLock;

use p16::Archive;

static ARCHIVE: LazyLock<Archive> = LazyLock::new(|| {
    Archive::from_bytes(include_bytes!("../../golden/1-fast-1.p16a").to_vec()).unwrap()
});

libfuzzer_sys::fuzz_target!(|text: &str| p16::dev::fuzz::query(&ARCHIVE, text));
