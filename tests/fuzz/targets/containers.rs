//! No file makes the readers of compressions, zips and tars panic or hang.

#![no_main]

use std::io::Write;

use p16::internal::Input;
use p16_read::Pool;
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(bytes));

/// No file makes the readers of compressions, zips and tars panic or hang.
fn check(bytes: &[u8]) {
    /// A small file may rightly hold a great deal of text.
    const MOST_SLICES: usize = 8;
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    _ = Input::open(file.path()).unwrap().each_text(&Pool::CALLER, |text| {
        text.slices.take(MOST_SLICES).map_while(Result::ok).for_each(drop);
        Ok(())
    });
}
