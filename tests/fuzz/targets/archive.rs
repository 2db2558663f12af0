//! No archive, however damaged, makes the reader panic. Checksums are not checked here.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| p16::dev::fuzz::archive(bytes));
