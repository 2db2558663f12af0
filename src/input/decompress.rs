//! Tells compressed formats apart by their first bytes, and decodes them.

use std::io::{self, BufReader, Read};

use super::piece::{Pieces, read_pieces};
use super::pzstd;
use crate::threads::Pool;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrapping {
    Plain,
    Zstd,
    Gzip,
    Bzip2,
    Xz,
    Zip,
}

impl Wrapping {
    /// How many bytes `detect` looks at.
    pub const SIGN_LEN: u64 = 6;

    pub fn detect(start: &[u8]) -> Wrapping {
        match start {
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Wrapping::Zstd,
            [0x1F, 0x8B, ..] => Wrapping::Gzip,
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Wrapping::Bzip2,
            [0xFD, b'7', b'z', b'X', b'Z', ..] => Wrapping::Xz,
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Wrapping::Zip,
            // A download that stopped within the first few bytes.
            [0x28, 0xB5] | [0x28, 0xB5, 0x2F] | [0x50, 0x2A] | [0x50, 0x2A, 0x4D] => Wrapping::Zstd,
            _ => Wrapping::Plain,
        }
    }

    pub fn name(self) -> &'static str {
        ["plain", "zstd", "gzip", "bzip2", "xz", "zip"][self as usize]
    }

    /// The text of a stream, with all of its frames or members. A zip is not a stream.
    pub fn decode(self, stream: impl Read + 'static, pool: &Pool) -> Pieces {
        let buffered = |stream| BufReader::with_capacity(128 << 10, stream);
        match self {
            Wrapping::Plain | Wrapping::Zip => read_pieces(stream),
            Wrapping::Zstd => pzstd::decode(Box::new(stream), pool),
            Wrapping::Gzip => read_pieces(flate2::bufread::MultiGzDecoder::new(buffered(stream))),
            Wrapping::Bzip2 => read_pieces(bzip2::bufread::MultiBzDecoder::new(buffered(stream))),
            Wrapping::Xz => {
                read_pieces(liblzma::bufread::XzDecoder::new_multi_decoder(buffered(stream)))
            }
        }
    }
}

/// Whether an error came from a decoder that found its data wrong, and not from the system.
pub fn is_broken_stream(error: &io::Error) -> bool {
    error.raw_os_error().is_none() && error.kind() != io::ErrorKind::OutOfMemory
}
