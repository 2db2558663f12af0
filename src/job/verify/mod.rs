//! Checks an archive against its own checksums, against the text that it was made from, and
//! against a second reading of that text. One decode serves all three.

mod against;
mod cross_check;
mod second_reader;

pub use cross_check::CrossChecked;

use std::path::Path;

use super::Job;
use crate::archive::recover;
use crate::input::Buffers;
use cross_check::Agreement;
use p16_chess::error::{Error, ErrorKind, Result};
use p16_codec::DecodeResult;
use p16_read::archive::{ArchiveReader, Info, OnFailedRead, Recovered};

/// Checks one block of an archive, and fills the buffer with its text.
type BlockCheck = fn(&ArchiveReader, usize, &mut Vec<u8>) -> DecodeResult<Agreement>;

fn verify_block(
    archive: &ArchiveReader,
    block: usize,
    text: &mut Vec<u8>,
) -> DecodeResult<Agreement> {
    archive.sealed(block)?;
    archive.block_text(block, text).map(|()| Agreement::default())
}

impl Job<'_> {
    /// Checks every stored byte, of the index too if there is one, and decodes every game.
    /// The error for a damaged archive names all the games affected.
    pub fn verify(&mut self, archive: impl AsRef<Path>) -> Result<Info> {
        Ok(self.check_alone(archive.as_ref(), verify_block)?.info)
    }

    /// Like [`Job::verify`], and checks too that the archive holds exactly the text of `inputs`.
    /// A member of a container that packing leaves out is a mismatch: the archive lacks it.
    pub fn verify_against(
        &mut self,
        archive: impl AsRef<Path>,
        inputs: &[impl AsRef<Path>],
    ) -> Result<Info> {
        Ok(self.check_against(archive.as_ref(), verify_block, inputs)?.info)
    }

    /// Like [`Job::verify`], and reads the text again with pgn-reader and shakmaty.
    /// Games that they read otherwise are no error: the report counts and lists them.
    pub fn cross_check(&mut self, archive: impl AsRef<Path>) -> Result<CrossChecked> {
        self.check_alone(archive.as_ref(), cross_check::check_block)
    }

    /// [`Job::cross_check`] and [`Job::verify_against`] at once.
    pub fn cross_check_against(
        &mut self,
        archive: impl AsRef<Path>,
        inputs: &[impl AsRef<Path>],
    ) -> Result<CrossChecked> {
        self.check_against(archive.as_ref(), cross_check::check_block, inputs)
    }

    /// Like [`Job::verify`], but leaves the index out.
    #[cfg(feature = "remote")]
    pub(super) fn verify_games(&mut self, archive: &Path) -> Result<Info> {
        Ok(self.check_blocks(&recover(archive, OnFailedRead::Stop)?, verify_block)?.info)
    }

    fn check_alone(&mut self, path: &Path, check: BlockCheck) -> Result<CrossChecked> {
        let recovered = &recover(path, OnFailedRead::Stop)?;
        let report = self.check_blocks(recovered, check)?;
        self.check_index(path, &recovered.archive).map(|()| report)
    }

    fn check_blocks(&mut self, recovered: &Recovered, check: BlockCheck) -> Result<CrossChecked> {
        let buffers = Buffers::default();
        let mut tally = Agreement::default();
        let losses = self.examine(
            recovered,
            move |archive, block| check(archive, block, &mut buffers.take()),
            |of_block| {
                tally.add(of_block);
                Ok(())
            },
        )?;
        match losses.error(recovered.archive.name()) {
            Some(error) => Err(error),
            None => {
                recovered.archive.check_digest().map(|()| tally.report(recovered.archive.info()))
            }
        }
    }

    fn check_against(
        &mut self,
        path: &Path,
        check: BlockCheck,
        inputs: &[impl AsRef<Path>],
    ) -> Result<CrossChecked> {
        let recovered = &recover(path, OnFailedRead::Stop)?;
        if recovered.findings.damage.is_some() {
            self.check_blocks(recovered, verify_block)?;
        }
        let archive = &recovered.archive;
        let pool = self.runner.pool()?;
        let buffers = Buffers::default();
        let checked =
            archive.map_blocks(&pool, 0..archive.entries().len(), move |archive, block| {
                let mut text = buffers.take();
                let tally =
                    check(archive, block, &mut text).map_err(|it| archive.explain(block, it))?;
                Ok((text, tally))
            });
        let mut tally = Agreement::default();
        let texts = checked.map(|block: Result<_>| {
            let (text, of_block) = block?;
            tally.add(of_block);
            Ok(text)
        });
        let left_out = match against::compare(self, &pool, archive, texts, inputs) {
            // Damage outranks a mismatch, and only a whole pass can name all the games affected.
            Err(error) if matches!(error.kind(), ErrorKind::Damaged | ErrorKind::Mismatch) => {
                return self.check_blocks(recovered, verify_block).and(Err(error));
            }
            compared => compared?,
        };
        if !left_out.is_empty() {
            let cause =
                format!("holds the text, but not all of the input: {}", left_out.join("; "));
            return Err(Error::at(ErrorKind::Mismatch, archive.name(), cause));
        }
        archive.check_digest()?;
        self.check_index(path, archive)?;
        Ok(tally.report(archive.info()))
    }
}
