//! Compares the bytes of two files.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

/// Whether all bytes of one file are the start of another.
pub fn is_start_of(short: &Path, long: &Path) -> io::Result<bool> {
    let [mut short, mut long] = [File::open(short)?, File::open(long)?].map(BufReader::new);
    loop {
        let (a, b) = (short.fill_buf()?, long.fill_buf()?);
        let len = a.len().min(b.len());
        if len == 0 || a[..len] != b[..len] {
            return Ok(a.is_empty());
        }
        short.consume(len);
        long.consume(len);
    }
}
