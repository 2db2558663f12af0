//! The outermost layer: the file's header and trailer, and the frame around each section.

use super::is_intact;
use crate::storage::{ByteOffset, ReadError, Storage};
use p16_codec::part::PartReader;
use p16_codec::{DecodeError, DecodeResult};

pub const MAGIC: &[u8; 8] = b"\x89p16a\r\n\x1A";
pub const END_MAGIC: &[u8; 8] = b"p16a-end";
pub const FORMAT_VERSION: u32 = 1;
pub const HEADER_LEN: u64 = 16;
pub const TRAILER_LEN: u64 = 20;

const CUT_SHORT: DecodeError = DecodeError::Corrupt("the file is cut short");

impl From<ReadError> for DecodeError {
    fn from(error: ReadError) -> DecodeError {
        match error {
            ReadError::PastEnd => CUT_SHORT,
            ReadError::Io(error) => DecodeError::Io(error.kind(), error.to_string()),
        }
    }
}

/// A kind of section: its marker, and the longest body that it may have.
#[derive(Clone, Copy)]
pub struct Section {
    pub marker: &'static [u8; 4],
    max_body_len: u64,
}

pub const BLOCK: Section = Section { marker: b"p16B", max_body_len: 1 << 20 };
pub const TABLE: Section = Section { marker: b"p16I", max_body_len: 1 << 30 };

fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

fn without_checksum(bytes: &[u8]) -> Option<&[u8]> {
    let (bytes, checksum) = bytes.split_last_chunk()?;
    is_intact(bytes, u32::from_le_bytes(*checksum)).then_some(bytes)
}

pub fn header() -> Vec<u8> {
    with_checksum([&MAGIC[..], &FORMAT_VERSION.to_le_bytes()].concat())
}

/// `offset` is 0, unless archives were joined end to end.
pub fn check_header(storage: &dyn Storage, offset: ByteOffset) -> DecodeResult<()> {
    let bytes = storage.read(offset, HEADER_LEN)?;
    let version =
        without_checksum(&bytes).and_then(|bytes| bytes.strip_prefix(MAGIC)?.try_into().ok());
    match version.map(u32::from_le_bytes) {
        Some(FORMAT_VERSION) => Ok(()),
        Some(version) => Err(DecodeError::Unknown(format!("format version {version}"))),
        None => Err(DecodeError::Corrupt("the header fails its checksum")),
    }
}

/// Whether either end of a file shows it to be an archive, however damaged.
pub fn has_magic(storage: &dyn Storage) -> DecodeResult<bool> {
    let len = storage.len().min(MAGIC.len() as u64);
    Ok(MAGIC.starts_with(&storage.read(0, len)?)
        || storage.read(storage.len() - len, len)? == END_MAGIC)
}

pub fn trailer(table_offset: ByteOffset) -> Vec<u8> {
    [&with_checksum(table_offset.to_le_bytes().to_vec())[..], END_MAGIC].concat()
}

/// The offset of the block table, from the trailer that ends at `end`.
pub fn read_trailer(storage: &dyn Storage, end: ByteOffset) -> DecodeResult<ByteOffset> {
    let start = end.checked_sub(TRAILER_LEN).ok_or(CUT_SHORT)?;
    let bytes = storage.read(start, TRAILER_LEN)?;
    let bytes = bytes
        .strip_suffix(END_MAGIC)
        .ok_or(DecodeError::Corrupt("its end is cut off or overwritten"))?;
    let offset = without_checksum(bytes).and_then(|bytes| bytes.try_into().ok());
    offset.map(u64::from_le_bytes).ok_or(DecodeError::Corrupt("the trailer fails its checksum"))
}

impl Section {
    /// The bytes that a frame adds to its body.
    pub const OVERHEAD: u64 = 12;

    /// The marker, the length of the body, the body, and a checksum of those.
    pub fn frame(self, body: &[u8]) -> Vec<u8> {
        with_checksum([self.marker, &(body.len() as u32).to_le_bytes(), body].concat())
    }

    /// The body of the section at an offset.
    pub fn read(self, storage: &dyn Storage, offset: ByteOffset) -> DecodeResult<Vec<u8>> {
        const BROKEN: DecodeError = DecodeError::Corrupt("a section fails its checksum");
        let start = storage.read(offset, 8)?;
        let len = start.strip_prefix(self.marker).and_then(|len| len.try_into().ok());
        let len = len
            .map(|len| u64::from(u32::from_le_bytes(len)))
            .filter(|&len| len <= self.max_body_len);
        let bytes = storage.read(offset, len.ok_or(BROKEN)? + Section::OVERHEAD)?;
        Ok(without_checksum(&bytes).ok_or(BROKEN)?[start.len()..].to_vec())
    }
}

/// Passes over the extensions that end a section's body.
pub fn skip_extensions(mut input: PartReader<'_>) -> DecodeResult<()> {
    const PADDING: u8 = 0;
    const FIRST_SKIPPABLE: u8 = 128;
    while !input.rest().is_empty() {
        match input.byte()? {
            PADDING => {}
            FIRST_SKIPPABLE.. => _ = input.bytes()?,
            code => return Err(DecodeError::Unknown(format!("extension {code}"))),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_extensions_marked_as_skippable_are_skipped() {
        assert_eq!(skip_extensions(PartReader::new(&[200, 2, 7, 7, 0], 0)), Ok(()));
        let needed = skip_extensions(PartReader::new(&[200, 0, 7, 0], 0));
        assert_eq!(needed, Err(DecodeError::Unknown("extension 7".to_owned())));
    }
}
