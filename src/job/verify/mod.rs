//! Checks an archive: against its own checksums, and against the text that it was made from.

mod cross_check;

pub use cross_check::CrossChecked;

use std::path::Path;

use super::Job;
use super::unpack::block_texts;
use crate::archive::{Archive, Info, Survey};
use crate::error::{Error, ErrorKind, Result};
use crate::input::{Buffers, Input};
use crate::path::display_name;

impl Job<'_> {
    /// Checks every stored byte and decodes every game.
    /// The error for a damaged archive names all the games affected.
    pub fn verify(&mut self, archive: impl AsRef<Path>) -> Result<Info> {
        self.verified(archive.as_ref()).map(|archive| archive.info())
    }

    /// Like [`Job::verify`], and checks too that the archive holds exactly the text of `inputs`.
    pub fn verify_against(
        &mut self,
        archive: impl AsRef<Path>,
        inputs: &[impl AsRef<Path>],
    ) -> Result<Info> {
        let archive = self.verified(archive.as_ref())?;
        self.compare_with_inputs(&archive, inputs).map(|()| archive.info())
    }

    fn verified(&mut self, path: &Path) -> Result<Archive> {
        let (survey, buffers) = (Survey::open(path)?, Buffers::default());
        let check = move |archive: &Archive, block| {
            archive.sealed(block)?;
            archive.block_text(block, &mut buffers.take())
        };
        let losses = self.examine(&survey, check, Ok)?;
        losses.error(survey.archive.name()).map_or(Ok(survey.archive), Err)
    }

    pub(super) fn compare_with_inputs(
        &mut self,
        archive: &Archive,
        inputs: &[impl AsRef<Path>],
    ) -> Result<()> {
        let (pool, total) = (self.runner.pool()?, archive.info().source_bytes);
        let mut blocks = block_texts(archive, &pool, |text| text);
        // The current block, how much of it was compared, and how much of all.
        let (mut block, mut used, mut done) = (Buffers::default().take(), 0, 0u64);
        let mismatch = |cause: String| Error::at(ErrorKind::Mismatch, archive.name(), cause);
        for input in inputs {
            Input::open(input.as_ref())?.each_text(&pool, |text| {
                let name = &text.origin.name;
                for piece in text.pieces {
                    let piece = piece.map_err(|error| text.origin.explain(&error))?;
                    let mut rest = &piece[..];
                    while !rest.is_empty() {
                        if used == block.len() {
                            let ended = || {
                                mismatch(format!(
                                    "{name} goes on after the archive's {done} bytes of text"
                                ))
                            };
                            (block, used) = (blocks.next().ok_or_else(ended)??, 0);
                            self.runner.report(done, Some(total))?;
                        }
                        let len = rest.len().min(block.len() - used);
                        let (theirs, ours) = (&rest[..len], &block[used..used + len]);
                        if theirs != ours {
                            text.origin.check_unchanged()?;
                            let same =
                                theirs.iter().zip(ours).take_while(|(a, b)| a == b).count() as u64;
                            return Err(mismatch(format!(
                                "differs from {name} at byte {} of the text",
                                done + same + 1
                            )));
                        }
                        (rest, used, done) = (&rest[len..], used + len, done + len as u64);
                    }
                }
                text.origin.check_unchanged()
            })?;
        }
        let last = inputs.last().map_or("the input".to_owned(), |last| display_name(last.as_ref()));
        let ended = || mismatch(format!("has {total} bytes of text, but {last} ends after {done}"));
        (done == total).then_some(()).ok_or_else(ended)
    }
}
