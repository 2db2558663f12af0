//! A hash of an archive's content that takes no reading of its games. An index knows its archive
//! by it.

use twox_hash::XxHash3_128;

use super::frame::TRAILER_LEN;
use super::{Archive, BlockTable, read_ahead};
use crate::codec::Fault;
use crate::error::Result;

impl Archive {
    pub(crate) fn fingerprint(&self) -> Result<u128> {
        if let Some(&known) = self.known_fingerprint().get() {
            return Ok(known);
        }
        let bytes = self.identifying_bytes().map_err(|fault| self.explain_whole(fault))?;
        Ok(*self.known_fingerprint().get_or_init(|| XxHash3_128::oneshot(&bytes)))
    }

    /// The block table, and then the digest of the heads if the table lacks it.
    fn identifying_bytes(&self) -> Result<Vec<u8>, Fault> {
        let start = self.table().end();
        let mut bytes = self.storage().read(start, self.storage().len() - TRAILER_LEN - start)?;
        if self.table().digest.is_none() {
            let mut digest = BlockTable::FIRST_DIGEST;
            let prefetch = |&mut block: &mut usize| {
                self.prefetch_head(block, 0);
                Some(0)
            };
            for block in read_ahead(0..self.entries().len(), prefetch) {
                digest = BlockTable::next_digest(digest, &self.head(block)?.0);
            }
            bytes.extend(digest);
        }
        Ok(bytes)
    }
}
