//! Suggests `p16 pack` when PGN is given in place of an archive. The library says only that the
//! file is not an archive.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use p16::ErrorKind;

use crate::error::CommandError;
use crate::file_names::{is_named_pgn, shown};

/// For the result of a call that opens archives.
pub trait Reading<T> {
    /// Adds the suggestion, if the call failed because one of `archives` is PGN.
    fn reading(self, archives: &[impl AsRef<Path>]) -> Result<T, CommandError>;
}

impl<T> Reading<T> for p16::Result<T> {
    fn reading(self, archives: &[impl AsRef<Path>]) -> Result<T, CommandError> {
        self.map_err(|error| {
            let message = error.to_string();
            let hint = |path: &Path| {
                let name = shown(path);
                let cause = message.strip_prefix(&format!("{name}: "))?;
                (error.kind() == ErrorKind::NotArchive && looks_like_pgn(path)).then(|| {
                    format!("{name}: looks like PGN (run `p16 pack` on it first), {cause}")
                })
            };
            match archives.iter().find_map(|path| hint(path.as_ref())) {
                Some(message) => CommandError::new(error.kind(), message),
                None => error.into(),
            }
        })
    }
}

fn looks_like_pgn(path: &Path) -> bool {
    let mut start = Vec::new();
    // A pipe cannot be read twice.
    if path.is_file() {
        _ = File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
    }
    let start = String::from_utf8_lossy(&start);
    let start = start.trim_start_matches('\u{FEFF}').trim_start();
    is_named_pgn(path) || start.starts_with('[') || start.starts_with("1.")
}
