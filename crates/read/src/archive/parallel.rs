//! Works on an archive's blocks on several threads, with a bound on the text in flight.

use std::ops::Range;

use super::{ArchiveReader, BlockInfo, read_ahead};
use crate::pool::{Pool, Weight};
use p16_chess::pgn::Encoding;
use p16_codec::Need;

impl BlockInfo {
    /// The weight of decoding the block.
    pub fn weight(&self) -> Weight {
        Weight::of_text(self.extent.source_bytes / self.bytes_per_letter())
    }

    /// The length of an ASCII letter in the source, which may be UTF-16.
    pub fn bytes_per_letter(&self) -> usize {
        if self.encoding == Encoding::Bytes { 1 } else { 2 }
    }
}

impl ArchiveReader {
    /// The results of `work` on each of `blocks`, in order. A server is asked for all their bytes.
    pub fn map_blocks<T, W>(
        &self,
        pool: &Pool,
        blocks: Range<usize>,
        work: W,
    ) -> impl Iterator<Item = T> + use<T, W>
    where
        T: Send + 'static,
        W: Fn(&ArchiveReader, usize) -> T + Send + Sync + 'static,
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
