//! Compares an archive's text with the inputs that it was made from, and says where they differ.

use std::path::Path;

use crate::input::Buffer;
use crate::job::Job;
use crate::job::text_match::{Relation, TextMatcher};
use crate::path::{SeenFiles, display_name};
use p16_chess::error::{Error, ErrorKind, Result};
use p16_read::{ArchiveReader, Pool};

/// Fails unless `blocks`, the texts of the archive's blocks, are exactly the text of `inputs`.
/// Returns a line for each part of a container that was left out of that text.
pub fn compare(
    job: &mut Job<'_>,
    pool: &Pool,
    archive: &ArchiveReader,
    blocks: impl Iterator<Item = Result<Buffer>>,
    inputs: &[impl AsRef<Path>],
) -> Result<Vec<String>> {
    let mut seen = SeenFiles::default();
    let inputs: Vec<&Path> =
        inputs.iter().map(AsRef::as_ref).filter(|it| seen.is_new(it)).collect();
    let mut matcher = TextMatcher::of_texts(archive, blocks);
    let comparison = job.compare_inputs(&mut matcher, &inputs, pool)?;
    let done = matcher.matched_bytes();
    let cause = match (comparison.relation, comparison.differing_text) {
        // Any blocks that remain have no text, but may still be damaged.
        (Relation::Equal, _) => return matcher.check_rest().map(|()| comparison.left_out),
        (Relation::ArchiveIsPrefix, Some(name)) => {
            format!("{name} goes on after the archive's {done} bytes of text")
        }
        (_, Some(name)) => format!("differs from {name} at byte {} of the text", done + 1),
        (_, None) => {
            let total = archive.info().source_bytes;
            let last = inputs.last().map_or("the input".to_owned(), |last| display_name(last));
            format!("has {total} bytes of text, but {last} ends after {done}")
        }
    };
    Err(Error::at(ErrorKind::Mismatch, archive.name(), cause))
}
