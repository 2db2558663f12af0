//! A hash of a long text that is made a block at a time, on any threads, and whose state is 16
//! bytes. It proves an archive equal to a download that is no longer at hand.

use std::path::Path;

use twox_hash::XxHash3_128;

use crate::input::Buffers;
use crate::job::Job;
use crate::job::unpack::decode_block;
use crate::path::display_name;
use p16_chess::error::{Error, ErrorKind, Result};
use p16_chess::pgn::Encoding;
use p16_read::archive::{ArchiveReader, UngroupedBlock};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct TextHash([u8; 16]);

impl TextHash {
    fn of_block(text: &[u8]) -> TextHash {
        TextHash(XxHash3_128::oneshot(text).to_le_bytes())
    }

    /// The hashes of some parsed texts, which are joined and then cut where their blocks end.
    /// The last block takes all that is left.
    pub fn of_blocks(texts: &[(Encoding, &[u8])], blocks: &[UngroupedBlock]) -> Vec<TextHash> {
        let mut sources = texts.iter().filter_map(|(encoding, text)| encoding.source(text));
        let mut joined = sources.next().unwrap_or_default();
        sources.for_each(|source| joined.to_mut().extend_from_slice(&source));
        let mut rest = &*joined;
        let mut hashes = Vec::new();
        for block in &blocks[..blocks.len().saturating_sub(1)] {
            let (text, after) = rest.split_at(block.source_bytes.min(rest.len()));
            hashes.push(TextHash::of_block(text));
            rest = after;
        }
        hashes.push(TextHash::of_block(rest));
        hashes
    }

    /// The hash of the text so far and then a block.
    #[must_use]
    pub fn then(self, block: TextHash) -> TextHash {
        TextHash::of_block([self.0, block.0].as_flattened())
    }
}

/// Fails unless a download has the SHA-256 that it should have.
pub fn check_sha256(input: &Path, found: [u8; 32], expected: [u8; 32]) -> Result<()> {
    if found == expected {
        return Ok(());
    }
    let cause = format!("its SHA-256 is {}, not {}", hex::encode(found), hex::encode(expected));
    Err(Error::at(ErrorKind::Mismatch, display_name(input), cause))
}

impl Job<'_> {
    /// Checks every stored byte of an archive, and hashes the text that it decodes to.
    pub(super) fn hash_text(&mut self, archive: &ArchiveReader) -> Result<TextHash> {
        let buffers = Buffers::default();
        let hash = move |archive: &ArchiveReader, block| {
            archive.sealed(block).map_err(|error| archive.explain(block, error))?;
            decode_block(archive, block, &buffers).map(|text| TextHash::of_block(&text))
        };
        let hashes = archive.map_blocks(&self.runner.pool()?, 0..archive.entries().len(), hash);
        let mut whole = TextHash::default();
        for (hash, entry) in hashes.zip(archive.entries()) {
            whole = whole.then(hash?);
            self.runner.report(entry.bytes.end, Some(archive.storage().len()))?;
        }
        Ok(whole)
    }
}
