//! A zip file, and the decoded and checked bytes of its members.

mod scan;

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use scan::{Contents, Member};

use super::decompress::decode_zip_member;
use super::format::Compression;
use super::origin::{corrupt, cut_short};
use super::slice::{InputOffset, STORED_SLICE_BYTES, Slices, interpolate, read_slices};
use super::stream::Stream;
use crate::path::spool;
use crate::sys::FileExt;

pub struct ZipFile {
    pub file: Arc<File>,
    pub len: u64,
    /// The part of the input that the file comes from.
    pub span: Range<InputOffset>,
}

impl ZipFile {
    /// Copies the rest of a stream to a temporary file, since a zip's directory is at its end.
    pub fn spool(stream: &mut Stream) -> io::Result<ZipFile> {
        let start = stream.position();
        let file = spool(&mut *stream)?;
        let len = file.metadata()?.len();
        Ok(ZipFile { file: Arc::new(file), len, span: start..stream.position() })
    }

    pub fn contents(&self) -> io::Result<Contents> {
        scan::contents(&self.file, self.len)
    }

    /// A member's bytes, or the reason why they cannot be decoded.
    pub fn open(&self, member: &Member) -> Result<Slices, String> {
        if member.is_encrypted {
            return Err("it is encrypted".to_owned());
        }
        let compression = match member.method {
            _ if member.data.is_empty() => None,
            0 => None,
            8 => Some(Compression::Deflate),
            9 => Some(Compression::Deflate64),
            12 => Some(Compression::Bzip2),
            93 => Some(Compression::Zstd),
            95 => Some(Compression::Xz),
            14 => return Err("its compression method (LZMA) is not supported".to_owned()),
            method => return Err(format!("its compression method ({method}) is not supported")),
        };
        let mut slices = self.stored(member.data.clone());
        if member.checksum.is_none() {
            slices = Box::new(slices.chain([Err(cut_short("zip", self.len))]));
        }
        if let Some(compression) = compression {
            slices = decode_zip_member(Stream::new(slices), compression)
                .map_err(|error| error.to_string())?;
        }
        Ok(match member.checksum {
            Some(checksum) => checked(slices, checksum, member.data.end),
            None => slices,
        })
    }

    pub fn stored(&self, range: Range<u64>) -> Slices {
        let span = self.span.clone();
        let len = self.len;
        let reader = RangeReader { file: Arc::clone(&self.file), range };
        read_slices(reader, STORED_SLICE_BYTES, move |reader, _| {
            interpolate(&span, reader.range.start, len)
        })
    }
}

struct RangeReader {
    file: Arc<File>,
    /// What is left to read.
    range: Range<u64>,
}

impl Read for RangeReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = (self.range.end - self.range.start).min(buffer.len() as u64) as usize;
        let len = self.file.read_at(&mut buffer[..wanted], self.range.start)?;
        self.range.start += len as u64;
        Ok(len)
    }
}

/// Adds an error after slices that do not have their CRC-32. `end` is where the member ends.
fn checked(mut slices: Slices, checksum: u32, end: u64) -> Slices {
    let mut hasher = Some(crc32fast::Hasher::new());
    Box::new(std::iter::from_fn(move || {
        let next = slices.next();
        match &next {
            Some(Ok(slice)) => hasher.as_mut()?.update(slice),
            Some(Err(_)) => hasher = None,
            None if hasher.take()?.finalize() != checksum => {
                return Some(Err(corrupt("zip", end, "the checksum does not match")));
            }
            None => {}
        }
        next
    }))
}
