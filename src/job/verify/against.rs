//! Compares an archive's text, block by block, with the inputs that it was made from.

use std::path::Path;

use crate::archive::Archive;
use crate::error::{Error, ErrorKind, Result};
use crate::input::{Buffer, Buffers, Input};
use crate::path::display_name;
use crate::runner::Runner;
use crate::threads::Pool;

/// Fails unless `blocks`, the texts of the archive's blocks, are exactly the text of `inputs`.
/// Returns a line for each part of a container that was left out of that text.
pub fn compare(
    runner: &mut Runner<'_>,
    pool: &Pool,
    archive: &Archive,
    mut blocks: impl Iterator<Item = Result<Buffer>>,
    inputs: &[impl AsRef<Path>],
) -> Result<Vec<String>> {
    let total = archive.info().source_bytes;
    let mismatch = |cause: String| Error::at(ErrorKind::Mismatch, archive.name(), cause);
    let mut block = Buffers::default().take();
    let mut done_in_block = 0;
    let mut done = 0u64;
    let mut left_out = Vec::new();
    for input in inputs {
        left_out.extend(Input::open(input.as_ref())?.each_text(pool, |text| {
            let name = &text.origin.name;
            for piece in text.pieces {
                let piece = piece.map_err(|error| text.origin.explain(&error))?;
                let mut rest = &piece[..];
                while !rest.is_empty() {
                    if done_in_block == block.len() {
                        let cause =
                            || format!("{name} goes on after the archive's {done} bytes of text");
                        block = blocks.next().ok_or_else(|| mismatch(cause()))??;
                        done_in_block = 0;
                        runner.report(done, Some(total))?;
                    }
                    let len = rest.len().min(block.len() - done_in_block);
                    let archived = &block[done_in_block..][..len];
                    if rest[..len] != *archived {
                        text.origin.check_unchanged()?;
                        let same = rest.iter().zip(archived).take_while(|(a, b)| a == b).count();
                        let byte = done + same as u64 + 1;
                        return Err(mismatch(format!(
                            "differs from {name} at byte {byte} of the text"
                        )));
                    }
                    rest = &rest[len..];
                    done_in_block += len;
                    done += len as u64;
                }
            }
            text.origin.check_unchanged()
        })?);
    }
    if done != total {
        let last = inputs.last().map_or("the input".to_owned(), |last| display_name(last.as_ref()));
        return Err(mismatch(format!("has {total} bytes of text, but {last} ends after {done}")));
    }
    // Any blocks that remain have no text, but may still be damaged.
    blocks.try_for_each(|block| block.map(drop))?;
    Ok(left_out)
}
