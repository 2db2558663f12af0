//! Any text splits into the same games wherever it is cut.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| p16_chess::pgn::check::borders_hold(bytes));
