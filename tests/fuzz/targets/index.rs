//! No index, however damaged, makes the reader panic. Checksums are not checked here.

#![no_main]

use std::path::PathBuf;
use std::sync::LazyLock;

/// A copy of the golden archive whose index is the seed. `run` makes it.
static ARCHIVE: LazyLock<PathBuf> =
    LazyLock::new(|| std::env::var_os("P16_FUZZ_ARCHIVE").expect("tests/fuzz/run sets it").into());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| p16::dev::fuzz::index(&ARCHIVE, bytes));
