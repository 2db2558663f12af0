//! Compares the bytes of two files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::sys::FileExt;

/// Whether all bytes of one file are the start of another.
pub fn is_start_of(short: &Path, long: &File) -> io::Result<bool> {
    let mut short = File::open(short)?;
    if short.metadata()?.len() > long.metadata()?.len() {
        return Ok(false);
    }
    let (mut bytes, mut others, mut offset) = (vec![0; 1 << 16], vec![0; 1 << 16], 0);
    loop {
        let len = short.read(&mut bytes)?;
        long.read_exact_at(&mut others[..len], offset)?;
        if len == 0 || bytes[..len] != others[..len] {
            return Ok(len == 0);
        }
        offset += len as u64;
    }
}
