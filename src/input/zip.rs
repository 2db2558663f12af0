//! The members of a zip file, each as a text of its own.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use zip::{CompressionMethod, ZipArchive};

use super::piece::{Pieces, read_pieces};

pub struct Member {
    pub name: String,
    method: CompressionMethod,
    is_encrypted: bool,
    start: u64,
    stored_len: u64,
    /// `None` if it was lost with the end of the file.
    checksum: Option<u32>,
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
        Ok(match self.checksum {
            Some(checksum) => read_pieces(Checked { text: flate2::CrcReader::new(text), checksum }),
            None => read_pieces(text),
        })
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
                checksum: Some(member.crc32()),
            });
        }
    }
    Ok(members)
}

/// The files of a zip that has lost its directory, as far as their own headers lead.
pub fn remaining_members(file: &File) -> Vec<Member> {
    let first = member_at(file, 0);
    let next = |last: &Member| member_at(file, last.start + last.stored_len);
    std::iter::successors(first, next).filter(|member| !member.name.ends_with('/')).collect()
}

fn member_at(file: &File, offset: u64) -> Option<Member> {
    const ENCRYPTED: u32 = 1;
    const SIZES_FOLLOW: u32 = 8;
    let mut header = [0; 30];
    file.read_exact_at(&mut header, offset).ok().filter(|()| header.starts_with(b"PK\x03\x04"))?;
    let field = |at: usize, len: usize| {
        header[at..at + len].iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte))
    };
    let (flags, stored_len, name_len) = (field(6, 2), field(18, 4), field(26, 2));
    let mut name = vec![0; name_len as usize];
    file.read_exact_at(&mut name, offset + header.len() as u64).ok()?;
    let start = offset + header.len() as u64 + u64::from(name_len + field(28, 2));
    let (rest, stored_len) =
        (file.metadata().ok()?.len().checked_sub(start)?, u64::from(stored_len));
    let is_whole =
        flags & SIZES_FOLLOW == 0 && stored_len <= rest && stored_len != u64::from(u32::MAX);
    Some(Member {
        name: crate::game::decode_text(&name).into_owned(),
        method: match field(8, 2) {
            0 => CompressionMethod::STORE,
            8 => CompressionMethod::DEFLATE,
            12 => CompressionMethod::BZIP2,
            _ => return None,
        },
        is_encrypted: flags & ENCRYPTED != 0,
        start,
        stored_len: if is_whole { stored_len } else { rest },
        checksum: is_whole.then_some(field(14, 4)),
    })
}
