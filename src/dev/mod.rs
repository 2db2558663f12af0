//! What maintainers' programs need from the inside of the crate. It is not a stable API.

pub mod fuzz;
pub mod sample;

use std::io;
use std::path::{Path, PathBuf};

use crate::game::Parts;
use crate::model::{targets, vocabulary};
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

/// Trains the tables of level `fast`, and writes them into a folder.
pub fn train_fast(inputs: &[PathBuf], folder: &Path) -> io::Result<()> {
    let (mut targets, mut vocabulary) = (targets::Trainer::new(), vocabulary::Trainer::default());
    each_game(inputs, |game| {
        targets.add(game);
        vocabulary.add(game);
    })?;
    std::fs::create_dir_all(folder)?;
    std::fs::write(folder.join("targets.bin"), targets.finish())?;
    std::fs::write(folder.join("vocabulary.txt"), vocabulary.finish())
}
