//! Works on an archive's blocks on several threads, with a bound on the text in flight.

use std::ops::Range;

use super::{Archive, BlockInfo, read_ahead};
use crate::threads::{Pool, Weight};
use p16_chess::pgn::Encoding;
use p16_codec::Need;

impl BlockInfo {
    /// The weight of decoding the block.
    pub fn weight(&self) -> Weight {
        let bytes_per_letter = if self.encoding == Encoding::Bytes { 1 } else { 2 };
        Weight::of_text(self.extent.source_bytes / bytes_per_letter)
    }
}

impl Archive {
    /// The results of `work` on each of `blocks`, in order. A server is asked for all their bytes.
    pub(crate) fn map_blocks<T, W>(
        &self,
        pool: &Pool,
        blocks: Range<usize>,
        work: W,
    ) -> impl Iterator<Item = T> + use<T, W>
    where
        T: Send + 'static,
        W: Fn(&Archive, usize) -> T + Send + Sync + 'static,
    {
        let archive = self.clone();
        let blocks = read_ahead(blocks, move |&mut block| {
            archive.prefetch(block, &Need::ALL.into());
            archive.is_remote().then(|| archive.block_bytes(block))
        });
        let archive = self.clone();
        let weighted = blocks.map(move |block| (archive.entries()[block].info.weight(), block));
        let archive = self.clone();
        pool.map_weighted(weighted, move |block| work(&archive, block))
    }
}
