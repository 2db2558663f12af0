//! The general-purpose compressors that p16 is compared with. They run in this process, through
//! the libraries that p16 reads compressed inputs with.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;

use p16_chess::error::{At, Result};

/// About the buffer size of the command-line tools. A small one would make them look slow.
const BUFFER_BYTES: usize = 128 << 10;

/// A compressor at level 9, or for zstd at the given level.
#[derive(Clone, Copy)]
pub enum Compressor {
    None,
    Gzip,
    Bzip2,
    Xz,
    Zstd(i32),
}

impl Compressor {
    pub const ALL: [Compressor; 6] = [
        Compressor::None,
        Compressor::Gzip,
        Compressor::Bzip2,
        Compressor::Xz,
        Compressor::Zstd(3),
        Compressor::Zstd(19),
    ];

    pub fn name(self) -> &'static str {
        match self {
            Compressor::None => "PGN",
            Compressor::Gzip => "gzip -9",
            Compressor::Bzip2 => "bzip2 -9",
            Compressor::Xz => "xz -9",
            Compressor::Zstd(3) => "zstd -3",
            Compressor::Zstd(_) => "zstd -19",
        }
    }

    /// The stream ends when the writer is dropped. An error then is lost, but unpacking detects it.
    pub fn writer(self, path: &Path) -> Result<Box<dyn Write>> {
        let file = BufWriter::new(File::create(path).at(path.display())?);
        Ok(match self {
            Compressor::None => Box::new(file),
            Compressor::Gzip => {
                Box::new(flate2::write::GzEncoder::new(file, flate2::Compression::best()))
            }
            Compressor::Bzip2 => {
                Box::new(bzip2::write::BzEncoder::new(file, bzip2::Compression::best()))
            }
            Compressor::Xz => Box::new(liblzma::write::XzEncoder::new(file, 9).auto_finish()),
            Compressor::Zstd(level) => {
                Box::new(zstd::Encoder::new(file, level).at(path.display())?.auto_finish())
            }
        })
    }

    pub fn reader(self, path: &Path) -> Result<Box<dyn Read + Send>> {
        let file = BufReader::with_capacity(BUFFER_BYTES, File::open(path).at(path.display())?);
        Ok(match self {
            Compressor::None => Box::new(file),
            Compressor::Gzip => Box::new(flate2::bufread::GzDecoder::new(file)),
            Compressor::Bzip2 => Box::new(bzip2::bufread::BzDecoder::new(file)),
            Compressor::Xz => Box::new(liblzma::bufread::XzDecoder::new(file)),
            Compressor::Zstd(_) => Box::new(zstd::Decoder::with_buffer(file).at(path.display())?),
        })
    }

    pub fn pack(self, text: &Path, packed: &Path) -> Result<()> {
        copy(Compressor::None.reader(text)?, &mut self.writer(packed)?).at(packed.display())
    }

    pub fn unpack(self, packed: &Path, out: &mut impl Write) -> Result<()> {
        copy(self.reader(packed)?, out).at(packed.display())
    }
}

fn copy(from: impl Read, to: &mut impl Write) -> io::Result<()> {
    io::copy(&mut BufReader::with_capacity(BUFFER_BYTES, from), to).map(drop)
}
