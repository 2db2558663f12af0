//! A hash of an archive's content that takes no reading of its games. An index knows its archive
//! by it.

use twox_hash::XxHash3_128;

use super::frame::TRAILER_LEN;
use super::{ArchiveReader, BlockTable, read_ahead};
use p16_chess::error::Result;
use p16_codec::{DecodeError, DecodeResult};

impl ArchiveReader {
    pub fn fingerprint(&self) -> Result<u128> {
        if let Some(&known) = self.known_fingerprint().get() {
            return Ok(known);
        }
        let bytes = self.identifying_bytes().map_err(|error| self.explain_whole(error))?;
        Ok(*self.known_fingerprint().get_or_init(|| XxHash3_128::oneshot(&bytes)))
    }

    /// The block table, and then the digest of the heads if the table lacks it.
    fn identifying_bytes(&self) -> DecodeResult<Vec<u8>> {
        let start = self.table().end();
        let mut bytes = self.storage().read(start, self.storage().len() - TRAILER_LEN - start)?;
        if self.table().digest.is_none() {
            bytes.extend(self.digest_of_heads()?);
        }
        Ok(bytes)
    }

    /// Fails if blocks were swapped for others that the table describes as well. Each is sound by
    /// itself then, but the fingerprint is that of another archive.
    pub fn check_digest(&self) -> Result<()> {
        let Some(stored) = self.table().digest else { return Ok(()) };
        let checked = self.digest_of_heads().and_then(|found| match found == stored {
            true => Ok(()),
            false => {
                Err(DecodeError::Corrupt("the blocks are not those that the block table is of"))
            }
        });
        checked.map_err(|error| self.explain_whole(error))
    }

    fn digest_of_heads(&self) -> DecodeResult<[u8; 16]> {
        let prefetch = |&mut block: &mut usize| {
            self.prefetch_head(block, 0);
            Some(0)
        };
        read_ahead(0..self.entries().len(), prefetch)
            .try_fold(BlockTable::FIRST_DIGEST, |digest, block| {
                Ok(BlockTable::next_digest(digest, &self.head(block)?.0))
            })
    }
}
