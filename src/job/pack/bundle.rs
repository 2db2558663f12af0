//! The task of one worker in `pack`: a full chunk, or small chunks that are to share a block.

use super::text_hash::TextHash;
use crate::input::{CHUNK_BYTES, Chunk, RestartPoint};
use crate::job::block_builder::BlockBuilder;
use crate::job::problems::{Findings, GameError};
use p16_chess::error::Result;
use p16_chess::pgn::Encoding;
use p16_read::Weight;
use p16_read::archive::UngroupedBlock;

/// Where a chunk was.
pub struct ChunkPlace {
    /// The position of its input in the list of inputs.
    pub input: usize,
    pub text_name: String,
    /// Whether it is the first chunk of its text that is packed.
    pub is_first: bool,
    /// The lines just before it that an append has passed over.
    pub held_lines: u64,
    /// How far into all inputs it ends.
    pub position: u64,
    pub restart: Option<RestartPoint>,
}

#[derive(Default)]
pub struct Bundle {
    places: Vec<ChunkPlace>,
    /// All chunks but the last are copied, so that a thousand small files need not stay open.
    copies: Vec<(Encoding, Vec<u8>)>,
    last: Option<Chunk>,
    bytes: usize,
}

/// What a worker made of a bundle.
pub struct EncodedBundle {
    /// For each chunk: what it held, or why one of its games was refused.
    pub chunks: Vec<(ChunkPlace, Result<Findings, GameError>)>,
    pub blocks: Vec<UngroupedBlock>,
    /// The hashes of the blocks' texts, if they were asked for.
    pub hashes: Vec<TextHash>,
}

impl Bundle {
    pub fn is_empty(&self) -> bool {
        self.last.is_none()
    }

    pub fn is_full(&self) -> bool {
        self.bytes >= CHUNK_BYTES
    }

    pub fn has_room_for(&self, chunk: &Chunk) -> bool {
        self.bytes + chunk.len() <= CHUNK_BYTES
    }

    pub fn weight(&self) -> Weight {
        Weight::of_text(self.bytes)
    }

    pub fn push(&mut self, place: ChunkPlace, chunk: Chunk) -> Result<()> {
        self.bytes += chunk.len();
        self.places.push(place);
        if let Some(before) = self.last.replace(chunk) {
            self.copies.push((before.encoding, before.read(<[u8]>::to_vec)?));
        }
        Ok(())
    }

    /// An error is the input's, and not about a game.
    pub fn encode(self, mut builder: BlockBuilder, hashes_text: bool) -> Result<EncodedBundle> {
        let Bundle { places, copies, last, .. } = self;
        let last = last.expect("an empty bundle is not encoded");
        last.read(|last_text| {
            let copied = copies.iter().map(|(encoding, text)| (*encoding, &text[..]));
            let texts: Vec<_> = copied.chain([(last.encoding, last_text)]).collect();
            let mut chunks = Vec::new();
            for (place, &(encoding, text)) in places.into_iter().zip(&texts) {
                chunks.push((place, builder.push_text(text, encoding)));
                if chunks.last().is_some_and(|(_, found)| found.is_err()) {
                    return EncodedBundle { chunks, blocks: Vec::new(), hashes: Vec::new() };
                }
            }
            let blocks = builder.finish();
            let hashes = hashes_text.then(|| TextHash::of_blocks(&texts, &blocks));
            EncodedBundle { chunks, blocks, hashes: hashes.unwrap_or_default() }
        })
    }
}
