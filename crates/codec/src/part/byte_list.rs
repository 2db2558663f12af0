//! A byte list. Each is compressed alone, so that zstd fits one code to one kind of data.

use std::cell::RefCell;

use zstd::zstd_safe::{CCtx, CParameter, DCtx, ParamSwitch, compress_bound};

use super::{OUT_OF_RANGE, Packing, PartReader, PartWriter, write_bytes, write_varint};
use crate::{DecodeError, DecodeResult};

// The kinds of byte list.
const RAW: u8 = 0;
const ZSTD: u8 = 1;
pub(super) const REPEAT: u8 = 2;
/// Coded by the `ByteModel` of the block's codec.
const MODELLED: u8 = 3;

thread_local! {
    static COMPRESSOR: RefCell<CCtx<'static>> = RefCell::new(CCtx::create());
    static DECOMPRESSOR: RefCell<DCtx<'static>> = RefCell::new(DCtx::create());
}

/// How much searching for repeats a byte list is worth.
#[derive(Clone, Copy)]
pub enum Effort {
    /// Symbols with no repeats worth the search. They get an entropy code alone.
    Noise,
    /// Symbols with few repeats. Short matches would cost more than they save.
    Symbols,
    /// Short texts, or moves with long repeats. They get a quick search.
    Names,
    /// Comments and other text, which get a thorough one.
    Prose,
}

fn compress(bytes: &[u8], effort: Effort, packing: &Packing) -> Option<Vec<u8>> {
    /// A search at full depth through more comments than this would take longer than reading them.
    const LONG_PROSE: usize = 128 << 10;
    // 0 leaves a value to zstd.
    let (level, shortest_match, table_bits, search_bits) = match effort {
        Effort::Noise => (-10_000, 7, 6, 0),
        Effort::Symbols => (1, 7, 8, 0),
        Effort::Names => (1, 6, 0, 0),
        Effort::Prose if packing.searches_deeply => (19, 0, 0, 0),
        Effort::Prose if bytes.len() > LONG_PROSE => (7, 6, 17, 2),
        Effort::Prose => (7, 0, 0, 0),
    };
    COMPRESSOR.with_borrow_mut(|zstd| {
        for parameter in [
            CParameter::CompressionLevel(level),
            CParameter::MinMatch(shortest_match),
            CParameter::HashLog(table_bits),
            CParameter::SearchLog(search_bits),
            CParameter::LiteralCompressionMode(ParamSwitch::Enable),
            CParameter::ContentSizeFlag(true),
        ] {
            zstd.set_parameter(parameter).ok()?;
        }
        let mut packed = Vec::with_capacity(compress_bound(bytes.len()));
        zstd.compress2(&mut packed, bytes).ok()?;
        (packed.len() + 3 < bytes.len()).then_some(packed)
    })
}

impl PartWriter {
    pub fn byte_list(&mut self, bytes: &[u8], effort: Effort) -> &mut PartWriter {
        write_varint(bytes.len() as u64, &mut self.out);
        if bytes.is_empty() {
            return self;
        }
        if bytes[1..] == bytes[..bytes.len() - 1] {
            self.out.extend_from_slice(&[REPEAT, bytes[0]]);
            return self;
        }
        let zstd = self.packing.uses_zstd.then(|| compress(bytes, effort, self.packing)).flatten();
        let suits_model = matches!(effort, Effort::Symbols | Effort::Prose);
        let model = self
            .packing
            .byte_model
            .as_ref()
            .filter(|model| suits_model && bytes.len() <= model.max_len);
        let modelled = model
            .map(|model| (model.encode)(bytes))
            .filter(|modelled| modelled.len() + 1 < zstd.as_ref().map_or(bytes.len(), Vec::len));
        match modelled.map(|modelled| (MODELLED, modelled)).or(zstd.map(|zstd| (ZSTD, zstd))) {
            Some((kind, packed)) => {
                self.out.push(kind);
                write_bytes(&packed, &mut self.out);
            }
            None => {
                self.out.push(RAW);
                self.out.extend_from_slice(bytes);
            }
        }
        self
    }
}

impl PartReader<'_> {
    /// A byte list of at most `max_len` bytes.
    pub fn byte_list(&mut self, max_len: usize) -> DecodeResult<Vec<u8>> {
        let len = self.size()?;
        if len > max_len.min(self.max_len) {
            return Err(OUT_OF_RANGE);
        }
        if len == 0 {
            return Ok(Vec::new());
        }
        match self.byte()? {
            RAW => Ok(self.take(len)?.to_vec()),
            REPEAT => Ok(vec![self.byte()?; len]),
            MODELLED => {
                let model = self.packing.byte_model.as_ref().filter(|model| len <= model.max_len);
                let mut bytes = vec![0; len];
                (model.ok_or(OUT_OF_RANGE)?.decode)(self.bytes()?, &mut bytes);
                Ok(bytes)
            }
            ZSTD => {
                let packed = self.bytes()?;
                let mut bytes = Vec::with_capacity(len);
                let done = DECOMPRESSOR.with_borrow_mut(|zstd| zstd.decompress(&mut bytes, packed));
                (done == Ok(len))
                    .then_some(bytes)
                    .ok_or(DecodeError::Corrupt("a zstd frame does not decode"))
            }

            kind => Err(DecodeError::Unknown(format!("a byte list of kind {kind}"))),
        }
    }
}
