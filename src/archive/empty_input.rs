//! Keeps an empty pipe from replacing a file with games.
//! A download that fails leaves such a pipe, and no other sign.

use std::path::Path;

use super::Archive;
use crate::path::{display_name, is_standard, nonempty_file};
use p16_chess::error::{Error, ErrorKind, Result};

/// Checks that an input which brought no games may replace `output`. If it is stdin or a pipe,
/// it may replace only an empty file or an archive with no games.
pub fn check_empty_input(input: &Path, output: &Path) -> Result<()> {
    let is_stream = is_standard(input) || !input.is_file();
    if !is_stream
        || nonempty_file(output).is_none()
        || Archive::open(output).is_ok_and(|archive| archive.is_empty())
    {
        return Ok(());
    }
    let cause = format!("has no games, so {} is not replaced", output.display());
    Err(Error::at(ErrorKind::BadInput, display_name(input), cause))
}
