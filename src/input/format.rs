//! Tells plain text, compressions and containers apart by their first bytes.

use super::decompress::Compression;
use super::tar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Plain,
    Compressed(Compression),
    Zip,
    Tar,
    /// A format that is recognised only so that a message can name it.
    Unsupported(&'static str),
}

const SIGNATURES: &[(&[u8], Format)] = &[
    (b"\x28\xB5\x2F\xFD", Format::Compressed(Compression::Zstd)),
    (b"\x50\x2A\x4D\x18", Format::Compressed(Compression::Zstd)),
    (b"\x1F\x8B\x08", Format::Compressed(Compression::Gzip)),
    (b"\xFD7zXZ\0", Format::Compressed(Compression::Xz)),
    (b"PK\x03\x04", Format::Zip),
    // A zip with no members, and the two marks of a split zip that fitted in one part.
    (b"PK\x05\x06", Format::Zip),
    (b"PK\x07\x08", Format::Zip),
    (b"PK00PK\x03\x04", Format::Zip),
    (b"7z\xBC\xAF\x27\x1C", Format::Unsupported("7z")),
    (b"Rar!\x1A\x07", Format::Unsupported("rar")),
    (b"\x04\x22\x4D\x18", Format::Unsupported("lz4")),
    (b"LZIP\x01", Format::Unsupported("lzip")),
];

impl Format {
    /// How many bytes `detect` looks at.
    pub const SIGNATURE_LEN: usize = tar::BLOCK_BYTES;

    pub fn detect(start: &[u8]) -> Format {
        match start {
            // A tar starts with a member's name, which may look like any signature.
            _ if tar::is_header(start) => Format::Tar,
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Format::Compressed(Compression::Bzip2),
            // zstd's skippable frames.
            [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Format::Compressed(Compression::Zstd),
            [] | [_] => Format::Plain,
            _ => {
                // A download may have stopped within the signature.
                let fits = |signature| start.starts_with(signature) || signature.starts_with(start);
                match SIGNATURES.iter().find(|(signature, _)| fits(*signature)) {
                    Some(&(_, format)) => format,
                    None if tar::has_magic(start) => Format::Tar,
                    None => Format::Plain,
                }
            }
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Format::Plain => "plain",
            Format::Compressed(compression) => compression.name(),
            Format::Zip => "zip",
            Format::Tar => "tar",
            Format::Unsupported(name) => name,
        }
    }
}
