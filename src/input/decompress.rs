//! Decoders for the compressions of files and of zip members.
//! A compressed file may be several streams, in any mix of formats, with zeros after each.

use std::io::{self, Read};

use super::format::{Compression, InputFormat, PZSTD_HEADER_LEN, PZSTD_HEADER_START};
use super::origin::{corrupt, cut_short};
use super::slice::{InputOffset, Slices, TEXT_SLICE_BYTES, read_slices};
use super::stream::Stream;

impl Compression {
    pub fn name(self) -> &'static str {
        match self {
            Compression::Zstd => "zstd",
            Compression::Gzip => "gzip",
            Compression::Bzip2 => "bzip2",
            Compression::Xz => "xz",
            Compression::Deflate => "deflate",
            Compression::Deflate64 => "deflate64",
        }
    }

    fn decoder(self, source: Stream) -> io::Result<Box<dyn Decoder>> {
        /// 2 GiB, as `zstd --long=31` writes.
        const MAX_WINDOW_LOG: u32 = 31;
        Ok(match self {
            Compression::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(source)?.single_frame();
                decoder.window_log_max(MAX_WINDOW_LOG)?;
                Box::new(decoder)
            }
            Compression::Gzip => Box::new(flate2::bufread::GzDecoder::new(source)),
            Compression::Bzip2 => Box::new(bzip2::bufread::BzDecoder::new(source)),
            Compression::Xz => Box::new(liblzma::bufread::XzDecoder::new(source)),
            Compression::Deflate => Box::new(flate2::bufread::DeflateDecoder::new(source)),
            Compression::Deflate64 => Box::new(deflate64::Deflate64Decoder::with_buffer(source)),
        })
    }
}

/// Decodes one compressed stream, and leaves what follows it in the source.
trait Decoder: Read {
    fn source(&mut self) -> &mut Stream;
    fn position(&self) -> InputOffset;
}

macro_rules! impl_decoder {
    ($($decoder:ty),*) => {$(
        impl Decoder for $decoder {
            fn source(&mut self) -> &mut Stream {
                self.get_mut()
            }

            fn position(&self) -> InputOffset {
                self.get_ref().position()
            }
        }
    )*};
}

impl_decoder!(
    zstd::Decoder<'static, Stream>,
    flate2::bufread::GzDecoder<Stream>,
    bzip2::bufread::BzDecoder<Stream>,
    liblzma::bufread::XzDecoder<Stream>,
    flate2::bufread::DeflateDecoder<Stream>,
    deflate64::Deflate64Decoder<Stream>
);

/// The decoder of no stream, for a source that is between two.
struct Between(Stream);

impl Read for Between {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Ok(0)
    }
}

impl Decoder for Between {
    fn source(&mut self) -> &mut Stream {
        &mut self.0
    }

    fn position(&self) -> InputOffset {
        self.0.position()
    }
}

/// Decodes the rest of a compressed file, on the calling thread. Each stream is told by its
/// signature, and `compression` is that of the first or the latest.
pub fn decode(source: Stream, compression: Compression) -> Slices {
    let decoder = Box::new(Between(source));
    JoinedStreams { decoder, name: compression.name(), is_zip_member: false }.into_slices()
}

/// Decodes the data of a zip's member, which may have no signature.
pub fn decode_zip_member(source: Stream, compression: Compression) -> io::Result<Slices> {
    let decoder = compression.decoder(source)?;
    Ok(JoinedStreams { decoder, name: InputFormat::Zip.name(), is_zip_member: true }.into_slices())
}

/// Reads one compressed stream after another.
struct JoinedStreams {
    decoder: Box<dyn Decoder>,
    /// The format that errors name.
    name: &'static str,
    is_zip_member: bool,
}

impl JoinedStreams {
    fn into_slices(self) -> Slices {
        read_slices(self, TEXT_SLICE_BYTES, |streams, _| streams.decoder.position())
    }

    /// Moves on from a stream that has ended. Returns whether there is another.
    fn next_stream(&mut self) -> io::Result<bool> {
        /// Fewer bytes than this may be the start of a signature.
        const SHORTEST_SIGNATURE: usize = 4;
        let name = self.name;
        let source = self.decoder.source();
        let end = source.offset();
        source.skip_zeros();
        let lacks_frame = is_header_without_frame(source);
        let next = source.peek(InputFormat::SIGNATURE_LEN);
        let next_len = next.len();
        let follower = match InputFormat::detect(&next) {
            _ if next_len == 0 => return source.failure().map_or(Ok(false), Err),
            InputFormat::Compressed(compression) if !lacks_frame => {
                self.decoder = compression.decoder(std::mem::take(source))?;
                if !self.is_zip_member {
                    self.name = compression.name();
                }
                return Ok(true);
            }
            _ if lacks_frame || next_len < SHORTEST_SIGNATURE => {
                let len = source.offset() + next_len as u64;
                return Err(source.failure().unwrap_or_else(|| cut_short(name, len)));
            }
            InputFormat::Plain => "uncompressed or corrupt",
            format => format.name(),
        };
        let cause = format!("the {name} data is followed by {follower} data after byte {end}");
        Err(io::Error::other(cause))
    }

    /// Describes a decoder's error. If the source itself broke off there, that is the cause.
    fn explain(&mut self, error: io::Error) -> io::Error {
        let name = self.name;
        let source = self.decoder.source();
        match error.kind() {
            io::ErrorKind::OutOfMemory => error,
            io::ErrorKind::UnexpectedEof => {
                source.failure().unwrap_or_else(|| cut_short(name, source.offset()))
            }
            _ => source
                .failure()
                .filter(|_| source.buffered_len() == 0)
                .unwrap_or_else(|| corrupt(name, source.offset(), error)),
        }
    }
}

impl Read for JoinedStreams {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let len = self.decoder.read(buffer).map_err(|error| self.explain(error))?;
            if len > 0 || buffer.is_empty() || !self.next_stream()? {
                return Ok(len);
            }
        }
    }
}

/// Whether a header of pzstd comes next, and then nothing or zeros. To zstd that is a valid end.
fn is_header_without_frame(source: &mut Stream) -> bool {
    let start = source.peek(PZSTD_HEADER_LEN + 1);
    start.starts_with(&PZSTD_HEADER_START)
        && start.get(PZSTD_HEADER_LEN).is_none_or(|&byte| byte == 0)
}
