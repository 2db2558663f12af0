//! The main lines of an archive, for a build that goes over them several times.

use std::sync::{Arc, OnceLock};

use super::known_lines::{KeptLines, KnownLines, write_line};
use p16_chess::error::{At, Result};
use p16_chess::rules::Start;
use p16_chess::word::Word;
use p16_codec::{Block, DecodeResult};
use p16_read::ArchiveReader;

pub struct MainLines {
    pub archive: ArchiveReader,
    /// The name of the index, for errors of the scratch file.
    name: String,
    known: Arc<KnownLines>,
    /// By block, once it was first read. `None` for a block that is decoded in each pass.
    kept: Vec<OnceLock<Option<KeptLines>>>,
}

impl MainLines {
    pub fn new(archive: &ArchiveReader, known: Arc<KnownLines>, name: &str) -> MainLines {
        let kept = archive.entries().iter().map(|_| OnceLock::new()).collect();
        MainLines { archive: archive.clone(), name: name.to_owned(), known, kept }
    }

    /// Passes on each game of a block that is `wanted`: its place there, its start and its moves.
    pub fn each(
        &self,
        number: usize,
        block: &mut Block,
        wanted: impl Fn(usize) -> bool,
        mut each: impl FnMut(usize, &Start, &[Word]) -> DecodeResult<()>,
    ) -> Result<()> {
        let damaged = |error| self.archive.explain(number, error);
        let kept = match self.kept[number].get() {
            Some(kept) => kept,
            None => self.keep(number, block).map(|kept| self.kept[number].get_or_init(|| kept))?,
        };
        let stored = kept.as_ref().map(|kept| self.known.read(kept)).transpose().at(&self.name)?;
        let mut words = Vec::new();
        let mut end = 0;
        for game in 0..block.games() {
            let start = end;
            end += block.plies(game);
            if !wanted(game) {
                continue;
            }
            match &stored {
                Some(bytes) => {
                    words.clear();
                    let pairs = &bytes.as_chunks().0[start..end];
                    words.extend(
                        pairs.iter().map(|&pair| Word::from_bits(u16::from_le_bytes(pair))),
                    );
                }
                None => block.read_words(game, &mut words).map_err(damaged)?,
            }
            each(game, block.start(game), &words).map_err(damaged)?;
        }
        Ok(())
    }

    fn keep(&self, number: usize, block: &mut Block) -> Result<Option<KeptLines>> {
        let damaged = |error| self.archive.explain(number, error);
        if !self.known.is_empty()
            && let Some(kept) = self.known.find(&self.archive.sealed(number).map_err(damaged)?)
        {
            return Ok(Some(kept));
        }
        let info = &self.archive.entries()[number].info;
        if !self.known.takes(info.method) {
            return Ok(None);
        }
        let (mut words, mut lines) = (Vec::new(), Vec::with_capacity(2 * info.extent.plies));
        for game in 0..block.games() {
            block.read_words(game, &mut words).map_err(damaged)?;
            write_line(&words, &mut lines);
        }
        self.known.keep(lines).map(Some).at(&self.name)
    }
}
