//! A hash of an archive's content that takes no reading of its blocks. An index knows its archive
//! by it.

use twox_hash::XxHash3_128;

use super::Archive;
use super::frame::TRAILER_LEN;
use super::reader::explain;
use crate::codec::Fault;
use crate::error::Result;

/// How many heads stand in for the digest, in an archive whose block table has none.
const SAMPLED_HEADS: usize = 64;

impl Archive {
    pub(crate) fn fingerprint(&self) -> Result<u128> {
        self.identifying_bytes()
            .map(|bytes| XxHash3_128::oneshot(&bytes))
            .map_err(|fault| explain(self.name(), None, fault))
    }

    fn identifying_bytes(&self) -> Result<Vec<u8>, Fault> {
        let end = self.table().end();
        let mut bytes = self.storage().read(end, self.storage().len() - TRAILER_LEN - end)?;
        let blocks = self.entries().len();
        let samples = if self.table().digest.is_some() { 0 } else { blocks.min(SAMPLED_HEADS) };
        for block in (0..samples).map(|sample| sample * blocks / samples) {
            bytes.extend(self.head(block)?.0.frame(self.entries()[block].bytes.start));
        }
        Ok(bytes)
    }
}
