//! Tells plain text, compressions and containers apart by their first bytes.

use super::tar;

/// pzstd puts this before each frame, and then the frame's length in four bytes.
pub const PZSTD_HEADER_START: [u8; 8] = [0x50, 0x2A, 0x4D, 0x18, 4, 0, 0, 0];
pub const PZSTD_HEADER_LEN: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    Zstd,
    Gzip,
    Bzip2,
    Xz,
    /// Only in zips.
    Deflate,
    /// Only in zips.
    Deflate64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputFormat {
    Plain,
    Compressed(Compression),
    Zip,
    Tar,
    /// A format that is recognised only so that a message can name it.
    Unsupported(&'static str),
}

const SIGNATURES: &[(&[u8], InputFormat)] = &[
    (b"\x28\xB5\x2F\xFD", InputFormat::Compressed(Compression::Zstd)),
    (b"\x50\x2A\x4D\x18", InputFormat::Compressed(Compression::Zstd)),
    (b"\x1F\x8B\x08", InputFormat::Compressed(Compression::Gzip)),
    (b"\xFD7zXZ\0", InputFormat::Compressed(Compression::Xz)),
    (b"PK\x03\x04", InputFormat::Zip),
    // A zip with no members, and the two marks of a split zip that fitted in one part.
    (b"PK\x05\x06", InputFormat::Zip),
    (b"PK\x07\x08", InputFormat::Zip),
    (b"PK00PK\x03\x04", InputFormat::Zip),
    (b"7z\xBC\xAF\x27\x1C", InputFormat::Unsupported("7z")),
    (b"Rar!\x1A\x07", InputFormat::Unsupported("rar")),
    (b"\x04\x22\x4D\x18", InputFormat::Unsupported("lz4")),
    (b"LZIP\x01", InputFormat::Unsupported("lzip")),
];

impl InputFormat {
    /// How many bytes `detect` looks at.
    pub const SIGNATURE_LEN: usize = tar::BLOCK_BYTES;

    pub fn detect(start: &[u8]) -> InputFormat {
        match start {
            // A tar starts with a member's name, which may look like any signature.
            _ if tar::is_header(start) => InputFormat::Tar,
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => InputFormat::Compressed(Compression::Bzip2),
            // zstd's skippable frames.
            [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => InputFormat::Compressed(Compression::Zstd),
            [] | [_] => InputFormat::Plain,
            _ => {
                // A download may have stopped within the signature.
                let fits = |signature| start.starts_with(signature) || signature.starts_with(start);
                match SIGNATURES.iter().find(|(signature, _)| fits(*signature)) {
                    Some(&(_, format)) => format,
                    None if tar::has_magic(start) => InputFormat::Tar,
                    None => InputFormat::Plain,
                }
            }
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            InputFormat::Plain => "plain",
            InputFormat::Compressed(compression) => compression.name(),
            InputFormat::Zip => "zip",
            InputFormat::Tar => "tar",
            InputFormat::Unsupported(name) => name,
        }
    }
}
