//! The main lines of an archive, for a build that goes over them several times. Blocks that are
//! slow to decode are decoded once, and their words are kept on disk.

use std::io;
use std::path::Path;
use std::sync::OnceLock;

use crate::storage::{Spill, Spilled};
use p16_chess::error::{At, Result};
use p16_chess::rules::Start;
use p16_chess::word::Word;
use p16_codec::{Block, DecodeResult};
use p16_read::ArchiveReader;

pub struct MainLines {
    pub archive: ArchiveReader,
    /// The name of the index, for errors of the scratch file.
    name: String,
    spill: Spill,
    /// By block, once it is spilled.
    spilled: Vec<OnceLock<Spilled>>,
}

impl MainLines {
    pub fn new(archive: &ArchiveReader, folder: &Path, name: &str) -> io::Result<MainLines> {
        Ok(MainLines {
            archive: archive.clone(),
            name: name.to_owned(),
            spill: Spill::new(folder)?,
            spilled: archive.entries().iter().map(|_| OnceLock::new()).collect(),
        })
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
        let is_slow = self.archive.entries()[number].info.method.is_slow_to_decode();
        let stored = if is_slow { Some(self.spilled_words(number, block)?) } else { None };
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

    fn spilled_words(&self, number: usize, block: &mut Block) -> Result<Vec<u8>> {
        if let Some(&place) = self.spilled[number].get() {
            let zstd = zstd::bulk::Decompressor::new();
            return zstd.and_then(|mut zstd| self.spill.get(place, &mut zstd)).at(&self.name);
        }
        let mut words = Vec::new();
        let mut bytes = Vec::new();
        for game in 0..block.games() {
            block
                .read_words(game, &mut words)
                .map_err(|error| self.archive.explain(number, error))?;
            bytes.extend(words.iter().flat_map(|word| word.bits().to_le_bytes()));
        }
        let place = Spill::compressor().and_then(|mut zstd| self.spill.put(&bytes, &mut zstd));
        _ = self.spilled[number].set(place.at(&self.name)?);
        Ok(bytes)
    }
}
