//! Reads a tar from front to back, so a pipe or a decoder can supply it.
//! The `tar` crate parses the headers. Its own reader would stop at the first end marker and
//! copy the data; this one goes on to joined tars and trailing data, and shares the slices.

use std::cell::RefCell;
use std::io;
use std::ops::Range;
use std::rc::Rc;

use tar::{EntryType, Header, PaxExtensions};

use super::origin::{corrupt, cut_short};
use super::slice::Slices;
use super::stream::Stream;

/// The length of a header. Data is padded with zeros to a multiple of it.
pub const BLOCK_BYTES: usize = 512;
const CHECKSUM_FIELD: Range<usize> = 148..156;
const MAGIC_OFFSET: usize = 257;
/// The type of the header that `tar --label` writes.
const VOLUME_LABEL: u8 = b'V';
/// The limit for a long name or a pax header, which is held in memory.
const MAX_EXTENSION_BYTES: u64 = 16 << 20;

/// Whether bytes start with a header whose checksum is right.
pub fn is_header(bytes: &[u8]) -> bool {
    let Some(block) = bytes.get(..BLOCK_BYTES) else { return false };
    let field = &block[CHECKSUM_FIELD];
    if !field.iter().all(|byte| matches!(byte, b'0'..=b'7' | b' ' | 0)) || !block.contains(&0) {
        return false;
    }
    // The field itself counts as spaces. Some old programs added signed bytes.
    let sum_by = |value: fn(&u8) -> i64| {
        let sum = |bytes: &[u8]| bytes.iter().map(value).sum::<i64>();
        sum(block) - sum(field) + sum(b"        ")
    };
    let sums = [sum_by(|&byte| byte.into()), sum_by(|&byte| byte.cast_signed().into())];
    Header::from_byte_slice(block).cksum().is_ok_and(|checksum| sums.contains(&checksum.into()))
}

/// Whether bytes start like a POSIX or GNU header, which may be cut short or corrupt.
pub fn has_magic(bytes: &[u8]) -> bool {
    let magic = bytes.get(MAGIC_OFFSET..).unwrap_or_default();
    magic.starts_with(b"ustar\0") || magic.starts_with(b"ustar  \0")
}

pub enum Entry {
    /// Any member that is not one of the others. A folder is one with no data.
    File {
        name: Vec<u8>,
        slices: Slices,
    },
    Link {
        name: Vec<u8>,
    },
    Sparse {
        name: Vec<u8>,
    },
    /// All that follows the end marker, if that is not another tar. No entry follows it.
    Trailing {
        offset: u64,
        slices: Slices,
    },
    End,
}

/// What extension headers say about the member that follows them.
#[derive(Default)]
struct Overrides {
    name: Option<Vec<u8>>,
    len: Option<u64>,
    is_sparse: bool,
}

impl Overrides {
    fn read_pax(&mut self, records: &[u8]) {
        for record in PaxExtensions::new(records).map_while(Result::ok) {
            match record.key_bytes() {
                b"path" => self.name = Some(record.value_bytes().to_vec()),
                b"size" => self.len = record.value().ok().and_then(|len| len.parse().ok()),
                key => self.is_sparse |= key.starts_with(b"GNU.sparse."),
            }
        }
    }
}

pub struct TarReader {
    /// Shared with the slices of the current member.
    stream: Rc<RefCell<Stream>>,
    /// Where the data after the latest header ends.
    data_end: u64,
    header_offset: u64,
}

impl TarReader {
    pub fn new(stream: Stream) -> TarReader {
        let offset = stream.offset();
        TarReader { stream: Rc::new(RefCell::new(stream)), data_end: offset, header_offset: offset }
    }

    /// Skips what is unread of the previous entry, whose slices then end.
    pub fn next_entry(&mut self) -> io::Result<Entry> {
        let mut overrides = Overrides::default();
        while let Some(header) = self.next_header()? {
            let kind = header.entry_type();
            // GNU tar leaves the length of a volume's label blank, and stores no data for it.
            if kind.as_byte() == VOLUME_LABEL && header.entry_size().unwrap_or(0) == 0 {
                overrides = Overrides::default();
                continue;
            }
            let len = header.entry_size().map_err(|_| self.corrupt("a member has no length"))?;
            match kind {
                EntryType::GNULongName => {
                    let name = self.read_extension(len)?;
                    overrides.name = name.split(|&byte| byte == 0).next().map(<[u8]>::to_vec);
                }
                EntryType::XHeader => overrides.read_pax(&self.read_extension(len)?),
                EntryType::GNULongLink | EntryType::XGlobalHeader => {
                    _ = self.read_extension(len)?
                }
                _ => {
                    let name = overrides.name.unwrap_or_else(|| header.path_bytes().into_owned());
                    let len = overrides.len.unwrap_or(len);
                    self.data_end = self.data_end.saturating_add(len);
                    return Ok(if overrides.is_sparse || kind.is_gnu_sparse() {
                        Entry::Sparse { name }
                    } else if len == 0 && (kind.is_symlink() || kind.is_hard_link()) {
                        Entry::Link { name }
                    } else {
                        Entry::File { name, slices: self.data() }
                    });
                }
            }
        }
        let mut stream = self.stream.take();
        if stream.exceeds(0) {
            return Ok(Entry::Trailing { offset: stream.offset(), slices: stream.into_slices() });
        }
        stream.failure().map_or(Ok(Entry::End), Err)
    }

    /// `None` after an end marker that no further header follows.
    fn next_header(&mut self) -> io::Result<Option<Header>> {
        let mut stream = self.stream.borrow_mut();
        let unread = self.data_end - stream.offset();
        if !stream.skip(unread) {
            return Err(ended_early(&stream));
        }
        let padding = (self.data_end - self.header_offset).wrapping_neg() % BLOCK_BYTES as u64;
        let zeros = stream.skip_zeros();
        let has_ended = zeros >= padding + BLOCK_BYTES as u64;
        let offset = stream.offset();
        let block = stream.peek(BLOCK_BYTES).into_owned();
        if is_header(&block) && (has_ended || zeros == padding) {
            stream.skip(BLOCK_BYTES as u64);
            self.header_offset = offset;
            self.data_end = stream.offset();
            Ok(Some(Header::from_byte_slice(&block).clone()))
        } else if has_ended && !has_magic(&block) {
            Ok(None)
        } else if block.len() < BLOCK_BYTES {
            Err(ended_early(&stream))
        } else {
            let cause = if zeros < padding { "padding is not zeros" } else { "a header is wrong" };
            Err(corrupt("tar", offset + BLOCK_BYTES as u64, cause))
        }
    }

    fn corrupt(&self, cause: &str) -> io::Error {
        corrupt("tar", self.data_end, cause)
    }

    fn read_extension(&mut self, len: u64) -> io::Result<Vec<u8>> {
        if len > MAX_EXTENSION_BYTES {
            return Err(self.corrupt("an extended header is too long"));
        }
        self.data_end += len;
        Ok(self.stream.borrow_mut().peek(len as usize).into_owned())
    }

    /// The data after the latest header.
    fn data(&self) -> Slices {
        let stream = Rc::clone(&self.stream);
        let mut end = self.data_end;
        Box::new(std::iter::from_fn(move || {
            let mut stream = stream.borrow_mut();
            let left = end.checked_sub(stream.offset()).filter(|&left| left > 0)?;
            Some(stream.next_slice(left).ok_or_else(|| {
                end = 0;
                ended_early(&stream)
            }))
        }))
    }
}

/// The error of the layer around the tar if there is one, since that is the cause.
fn ended_early(stream: &Stream) -> io::Error {
    let len = stream.offset() + stream.buffered_len() as u64;
    stream.failure().unwrap_or_else(|| cut_short("tar", len))
}
