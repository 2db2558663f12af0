//! No file makes the readers of compressions, zips and tars panic or hang.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| p16::dev::fuzz::containers(bytes));
