//! Both readers agree on any text, and it comes back from an archive.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| p16::dev::fuzz::readers(bytes));
