//! The members of a zip file, each as a text of its own.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;

use zip::{CompressionMethod, ZipArchive};

use super::piece::{Pieces, read_pieces};

pub struct Member {
    pub name: String,
    method: CompressionMethod,
    is_encrypted: bool,
    start: u64,
    stored_len: u64,
    checksum: u32,
}

impl Member {
    /// Whether its name says that it is PGN. macOS adds files of its own under such names.
    pub fn is_named_pgn(&self) -> bool {
        let base = self.name.rsplit('/').next().unwrap_or_default();
        base.to_ascii_lowercase().ends_with(".pgn") && !base.starts_with("._")
    }

    /// Why it cannot be read, if it cannot.
    pub fn obstacle(&self) -> Option<String> {
        let known =
            [CompressionMethod::STORE, CompressionMethod::DEFLATE, CompressionMethod::BZIP2];
        if self.is_encrypted {
            return Some("it is encrypted".to_owned());
        }
        (!known.contains(&self.method))
            .then(|| format!("its compression method ({}) is not supported", self.method))
    }

    /// `wrap` is given the stream of the member's stored bytes.
    pub fn pieces<R: Read + 'static>(
        &self,
        mut file: Arc<File>,
        wrap: impl FnOnce(io::Take<Arc<File>>) -> R,
    ) -> io::Result<Pieces> {
        file.seek(SeekFrom::Start(self.start))?;
        let stored = BufReader::with_capacity(128 << 10, wrap(file.take(self.stored_len)));
        let text: Box<dyn Read> = match self.method {
            CompressionMethod::DEFLATE => Box::new(flate2::bufread::DeflateDecoder::new(stored)),
            CompressionMethod::BZIP2 => Box::new(bzip2::bufread::BzDecoder::new(stored)),
            _ => Box::new(stored),
        };
        Ok(read_pieces(Checked { text: flate2::CrcReader::new(text), checksum: self.checksum }))
    }
}

/// Fails at the end of a text that does not have its checksum.
struct Checked {
    text: flate2::CrcReader<Box<dyn Read>>,
    checksum: u32,
}

impl Read for Checked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.text.read(buffer)? {
            0 if !buffer.is_empty() && self.text.crc().sum() != self.checksum => {
                Err(io::Error::other("the checksum does not match"))
            }
            len => Ok(len),
        }
    }
}

/// The files of a zip, in order.
pub fn members(file: &File) -> io::Result<Vec<Member>> {
    let mut zip = ZipArchive::new(BufReader::new(file))?;
    let mut members = Vec::new();
    for number in 0..zip.len() {
        let member = zip.by_index_raw(number)?;
        if !member.is_dir() {
            members.push(Member {
                name: crate::game::decode_text(member.name_raw()).into_owned(),
                method: member.compression(),
                is_encrypted: member.encrypted(),
                start: member.data_start().unwrap_or_default(),
                stored_len: member.compressed_size(),
                checksum: member.crc32(),
            });
        }
    }
    Ok(members)
}
