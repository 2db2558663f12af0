//! Gives back an archive's original text. No block is written until it has passed its checksum.

use std::path::Path;

use super::Job;
use crate::archive::Archive;
use crate::input::{Buffer, Buffers, frame_header};
use crate::storage::Content;
use p16_chess::error::{At, Result};
use p16_read::{ArchiveReader, Pool};

/// From this much text on, a thread of its own writes it, this many bytes at a time.
const BACKGROUND_FROM: u64 = 256 << 20;
const BACKGROUND_WRITE_BYTES: usize = 4 << 20;

/// A block's original text, checked against its checksum.
pub(super) fn decode_block(
    archive: &ArchiveReader,
    block: usize,
    buffers: &Buffers,
) -> Result<Buffer> {
    let mut text = buffers.take();
    archive.block_text(block, &mut text).map_err(|error| archive.explain(block, error))?;
    Ok(text)
}

/// The text of each block, passed through `then` on the thread that decoded it.
pub(super) fn block_texts<T: Send + 'static>(
    archive: &ArchiveReader,
    pool: &Pool,
    then: fn(Buffer) -> T,
) -> impl Iterator<Item = Result<T>> + use<T> {
    let buffers = Buffers::default();
    let decode =
        move |archive: &ArchiveReader, block| decode_block(archive, block, &buffers).map(then);
    archive.map_blocks(pool, 0..archive.entries().len(), decode)
}

/// Replaces a text by a zstd frame of it, with the header that lets it be read in parallel.
fn compress(mut text: Buffer) -> std::io::Result<Buffer> {
    let mut zstd = zstd::bulk::Compressor::new(zstd::DEFAULT_COMPRESSION_LEVEL)?;
    zstd.include_checksum(true)?;
    let frame = zstd.compress(&text)?;
    text.clear();
    text.extend(frame_header(frame.len() as u32));
    text.extend(frame);
    Ok(text)
}

impl Job<'_> {
    /// Writes the text that was packed, byte for byte. An output named `.zst` is compressed.
    pub fn unpack(&mut self, archive: &Archive, output: impl AsRef<Path>) -> Result<()> {
        let compresses = output.as_ref().extension().is_some_and(|extension| extension == "zst");
        let content = if compresses { Content::Binary } else { Content::Text };
        let mut output = self.output(output.as_ref(), content, archive.path.as_slice())?;
        let then = if compresses { compress } else { Ok };
        if archive.entries().is_empty() {
            output.put(&then(Buffers::default().take()).at(output.name())?)?;
        }
        let total = archive.info().source_bytes;
        let mut done = 0;
        if !compresses && total >= BACKGROUND_FROM && output.is_file() {
            output.write_in_background(BACKGROUND_WRITE_BYTES)?;
        }
        for (text, entry) in block_texts(archive, &self.runner.pool()?, then).zip(archive.entries())
        {
            output.put(&text?.at(output.name())?)?;
            done += entry.info.extent.source_bytes as u64;
            self.runner.report(done, Some(total))?;
        }
        output.commit()
    }
}
