//! What maintainers' programs need from the inside of the crate. It is not a stable API.

pub mod fuzz;
pub mod sample;
pub mod train;

use std::io;
use std::path::PathBuf;

use crate::game::Parts;
use crate::pgn::Reader;

/// Passes each game of some PGN files, plain or compressed, to `each`.
pub(crate) fn each_game(inputs: &[PathBuf], mut each: impl FnMut(&Parts)) -> io::Result<()> {
    for path in inputs {
        let mut text = std::fs::read(path)?;
        if path.extension().is_some_and(|extension| extension == "zst") {
            text = zstd::decode_all(&text[..])?;
        }
        let (mut reader, mut game) = (Reader::new(&text), Parts::default());
        while reader
            .read(&mut game)
            .map_err(|refusal| io::Error::other(format!("{refusal:?}")))?
            .is_some()
        {
            each(&game);
        }
    }
    Ok(())
}
