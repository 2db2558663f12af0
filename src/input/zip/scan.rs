//! Walks a zip's records from its first byte to its last, and so accounts for all of them.
//!
//! Zip libraries trust the directory at the end, and do not see members that it omits or names
//! twice, nor data that is joined to the zip. Here members are found by their own headers, and
//! the directory is checked against them. The records are those of PKWARE's APPNOTE, section 4.3.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io;
use std::ops::Range;

use crate::input::origin::{corrupt, cut_short};
use crate::sys::FileExt;
use p16_chess::pgn::split;

const LOCAL_HEADER: &[u8] = b"PK\x03\x04";
/// Follows the data of a member whose length and checksum were not known in advance.
const DESCRIPTOR: &[u8] = b"PK\x07\x08";
const DIRECTORY_ENTRY: &[u8] = b"PK\x01\x02";
const ZIP64_END: &[u8] = b"PK\x06\x06";
const ZIP64_LOCATOR: &[u8] = b"PK\x06\x07";
const END: &[u8] = b"PK\x05\x06";
/// Like `DESCRIPTOR`, this may stand before the first member of a zip.
const SPLIT_MARK: &[u8] = b"PK00";
const SIGNATURE_LEN: u64 = 4;

pub struct Member {
    pub name: Vec<u8>,
    pub method: u16,
    pub is_encrypted: bool,
    /// Where its stored bytes are in the file.
    pub data: Range<u64>,
    /// The CRC-32 of its decoded bytes. `None` if the member is cut short.
    pub checksum: Option<u32>,
}

/// Everything in a file of one or more zips that is not framing.
#[derive(Default)]
pub struct Contents {
    /// In the order of each directory. Where that is lost or wrong, all members that were found.
    pub members: Vec<Member>,
    /// Members that a sound directory omits, as it does with deleted ones.
    pub unlisted: Vec<Member>,
    /// Data outside all records, other than zeros.
    pub strays: Vec<Range<u64>>,
    /// The first sign that the file is cut short or corrupt.
    pub failure: Option<io::Error>,
}

/// What a directory says of a member.
struct Listing {
    name: Vec<u8>,
    checksum: u32,
    stored_len: u64,
}

struct ZipScanner<'a> {
    file: &'a File,
    len: u64,
    /// The members and listings since the last end record.
    found: Vec<Member>,
    listings: Vec<Listing>,
    contents: Contents,
}

pub fn contents(file: &File, len: u64) -> io::Result<Contents> {
    let mut scanner = ZipScanner {
        file,
        len,
        found: Vec::new(),
        listings: Vec::new(),
        contents: Contents::default(),
    };
    let mut offset = 0;
    while offset < len {
        offset = match scanner.record(offset) {
            Ok(end) => end,
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => break,
            Err(error) => return Err(error),
        };
    }
    let mut contents = scanner.contents;
    if offset != len || !scanner.found.is_empty() || !scanner.listings.is_empty() {
        contents.members.append(&mut scanner.found);
        contents.failure.get_or_insert(cut_short("zip", len));
    }
    Ok(contents)
}

/// The little-endian number of `len` bytes at `at`, if they are there.
fn try_field(bytes: &[u8], at: usize, len: usize) -> Option<u64> {
    let bytes = bytes.get(at..at + len)?;
    Some(bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

/// A field of a record that was read whole.
fn field(record: &[u8], at: usize, len: usize) -> u64 {
    try_field(record, at, len).expect("the field is inside its record")
}

/// The zip64 block among a header's extra fields. Each has a 2-byte id and a 2-byte length.
fn zip64_block(mut extra: &[u8]) -> Option<&[u8]> {
    const ZIP64_ID: u64 = 1;
    loop {
        let (block, rest) = extra.split_at_checked(4 + try_field(extra, 2, 2)? as usize)?;
        if field(block, 0, 2) == ZIP64_ID {
            return Some(&block[4..]);
        }
        extra = rest;
    }
}

/// A member's stored length, from the two 4-byte fields at `at`: that length and the decoded one.
/// A field of all ones is in the zip64 block instead, where the decoded length comes first.
fn stored_len(header: &[u8], at: usize, extra: &[u8]) -> u64 {
    let is_moved = |at| field(header, at, 4) == u64::from(u32::MAX);
    let place = if is_moved(at + 4) { 8 } else { 0 };
    let wide = zip64_block(extra).filter(|_| is_moved(at));
    wide.and_then(|block| try_field(block, place, 8)).unwrap_or(field(header, at, 4))
}

/// Whether bytes start with a record that may follow a member.
fn starts_record(bytes: &[u8]) -> bool {
    [LOCAL_HEADER, DIRECTORY_ENTRY, ZIP64_END, ZIP64_LOCATOR, END]
        .iter()
        .any(|signature| bytes.starts_with(signature))
}

/// Where a streamed member ends.
struct Descriptor {
    /// The bytes of the descriptor itself.
    range: Range<u64>,
    checksum: Option<u32>,
}

impl ZipScanner<'_> {
    /// Fails with `UnexpectedEof` if the file ends first.
    fn read(&self, offset: u64, len: u64) -> io::Result<Vec<u8>> {
        if offset + len > self.len {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let mut bytes = vec![0; len as usize];
        self.file.read_exact_at(&mut bytes, offset).map(|()| bytes)
    }

    fn read_up_to(&self, offset: u64, len: u64) -> io::Result<Vec<u8>> {
        self.read(offset, len.min(self.len - offset))
    }

    /// Reads what is at `offset`, and returns where it ends.
    fn record(&mut self, offset: u64) -> io::Result<u64> {
        let start = self.read_up_to(offset, 2 * SIGNATURE_LEN)?;
        match start.split_at(start.len().min(SIGNATURE_LEN as usize)) {
            (LOCAL_HEADER, _) => self.member(offset),
            (DIRECTORY_ENTRY, _) => self.listing(offset),
            (ZIP64_END, _) => Ok(offset + 56),
            (ZIP64_LOCATOR, _) => Ok(offset + 20),
            (END, _) => self.end(offset),
            (DESCRIPTOR | SPLIT_MARK, LOCAL_HEADER) => Ok(offset + SIGNATURE_LEN),
            (rest, []) if LOCAL_HEADER.starts_with(&rest[..rest.len().min(2)]) => {
                Err(io::ErrorKind::UnexpectedEof.into())
            }
            _ => self.stray(offset),
        }
    }

    fn member(&mut self, offset: u64) -> io::Result<u64> {
        const HEADER_LEN: u64 = 30;
        const ENCRYPTED: u64 = 1;
        const HAS_DESCRIPTOR: u64 = 1 << 3;
        let header = self.read(offset, HEADER_LEN)?;
        let flags = field(&header, 6, 2);
        let name_len = field(&header, 26, 2);
        let extra_len = field(&header, 28, 2);
        let name = self.read(offset + HEADER_LEN, name_len)?;
        let extra = self.read(offset + HEADER_LEN + name_len, extra_len)?;
        let start = offset + HEADER_LEN + name_len + extra_len;
        let descriptor = if flags & HAS_DESCRIPTOR != 0 {
            self.find_descriptor(start, zip64_block(&extra).is_some())?
        } else {
            let end = start.saturating_add(stored_len(&header, 18, &extra));
            let checksum = Some(field(&header, 14, 4) as u32);
            (end <= self.len).then_some(Descriptor { range: end..end, checksum })
        };
        let Descriptor { range, checksum } =
            descriptor.unwrap_or(Descriptor { range: self.len..self.len, checksum: None });
        self.found.push(Member {
            name,
            method: field(&header, 8, 2) as u16,
            is_encrypted: flags & ENCRYPTED != 0,
            data: start..range.start,
            checksum,
        });
        Ok(range.end)
    }

    /// The first descriptor whose stored length is its own distance from `start`. A descriptor is
    /// an optional signature, a checksum, and the stored and decoded lengths in 4 or 8 bytes each.
    fn find_descriptor(&self, start: u64, is_zip64: bool) -> io::Result<Option<Descriptor>> {
        self.find_signature(start, |at, signature| {
            if signature == DESCRIPTOR {
                let bytes = self.read_up_to(at, 28)?;
                let record_at = |offset| starts_record(bytes.get(offset..).unwrap_or_default());
                let is_wide = try_field(&bytes, 8, 8) == Some(at - start)
                    && !record_at(16)
                    && (is_zip64 || record_at(24) || at - start >= u64::from(u32::MAX));
                let end = at + if is_wide { 24 } else { 16 };
                if end > self.len {
                    return Ok(Some(Descriptor { range: at..self.len, checksum: None }));
                }
                let checksum = Some(field(&bytes, 4, 4) as u32);
                let fits = is_wide || field(&bytes, 8, 4) == at - start;
                return Ok(fits.then_some(Descriptor { range: at..end, checksum }));
            }
            // One with no signature is found by the record after it.
            for width in [8, 4] {
                let len = 4 + 2 * width as u64;
                if at - start >= len {
                    let bytes = self.read(at - len, len)?;
                    if field(&bytes, 4, width) == at - len - start && (width == 4 || is_zip64) {
                        let checksum = Some(field(&bytes, 0, 4) as u32);
                        return Ok(Some(Descriptor { range: at - len..at, checksum }));
                    }
                }
            }
            Ok(None)
        })
    }

    /// Passes each signature from `offset` on, with its place, to `accept` until that gives a value.
    fn find_signature<T>(
        &self,
        mut offset: u64,
        accept: impl Fn(u64, &[u8]) -> io::Result<Option<T>>,
    ) -> io::Result<Option<T>> {
        // Reads start small, since a zip may have many small members.
        let mut block_len = 4 << 10;
        while offset + SIGNATURE_LEN <= self.len {
            let block = self.read_up_to(offset, block_len)?;
            for at in memchr::memmem::find_iter(&block, b"PK") {
                if let Some(signature) = block.get(at..at + SIGNATURE_LEN as usize)
                    && (signature == DESCRIPTOR || starts_record(signature))
                    && let Some(value) = accept(offset + at as u64, signature)?
                {
                    return Ok(Some(value));
                }
            }
            // Blocks overlap, so that every signature is whole in one of them.
            offset += block.len() as u64 - (SIGNATURE_LEN - 1);
            block_len = (2 * block_len).min(1 << 20);
        }
        Ok(None)
    }

    fn listing(&mut self, offset: u64) -> io::Result<u64> {
        const ENTRY_LEN: u64 = 46;
        let entry = self.read(offset, ENTRY_LEN)?;
        let name_len = field(&entry, 28, 2);
        let extra_len = field(&entry, 30, 2);
        let name = self.read(offset + ENTRY_LEN, name_len)?;
        let extra = self.read(offset + ENTRY_LEN + name_len, extra_len)?;
        self.listings.push(Listing {
            name,
            checksum: field(&entry, 16, 4) as u32,
            stored_len: stored_len(&entry, 20, &extra),
        });
        self.comment(offset + ENTRY_LEN + name_len + extra_len, field(&entry, 32, 2))
    }

    /// Skips a comment. One that is binary or holds a game is left to be found as stray data.
    fn comment(&self, offset: u64, len: u64) -> io::Result<u64> {
        let comment = self.read(offset, len)?;
        let is_data = comment.contains(&0) || split::holds_game(&comment);
        Ok(if is_data { offset } else { offset + len })
    }

    /// Ends one zip, and pairs its listings with its members. They are paired by checksum and
    /// length, since names may repeat and joined data shifts the offsets.
    fn end(&mut self, offset: u64) -> io::Result<u64> {
        const END_LEN: u64 = 22;
        let record = self.read(offset, END_LEN)?;
        let count = field(&record, 10, 2) as u16;
        let mut is_sound = count == u16::MAX || count == self.listings.len() as u16;
        let mut unpaired: HashMap<_, VecDeque<Member>> = HashMap::new();
        for member in self.found.drain(..) {
            let key = (member.checksum, member.data.end - member.data.start);
            unpaired.entry(key).or_default().push_back(member);
        }
        for Listing { name, checksum, stored_len } in self.listings.drain(..) {
            match unpaired.get_mut(&(Some(checksum), stored_len)).and_then(VecDeque::pop_front) {
                Some(member) => self.contents.members.push(Member { name, ..member }),
                None => is_sound = false,
            }
        }
        let mut others: Vec<_> = unpaired.into_values().flatten().collect();
        others.retain(|member| !member.data.is_empty());
        others.sort_by_key(|member| member.data.start);
        if is_sound {
            self.contents.unlisted.append(&mut others);
        } else {
            self.contents.members.append(&mut others);
            let cause = "its directory does not match its members";
            self.contents.failure.get_or_insert(corrupt("zip", offset + END_LEN, cause));
        }
        self.comment(offset + END_LEN, field(&record, 20, 2))
    }

    /// Skips to the next record.
    fn stray(&mut self, offset: u64) -> io::Result<u64> {
        const BLOCK_LEN: u64 = 64 << 10;
        let record = |at, signature: &[u8]| Ok(starts_record(signature).then_some(at));
        let end = self.find_signature(offset + 1, record)?.unwrap_or(self.len);
        for start in (offset..end).step_by(BLOCK_LEN as usize) {
            if self.read(start, BLOCK_LEN.min(end - start))?.iter().any(|&byte| byte != 0) {
                self.contents.strays.push(offset..end);
                break;
            }
        }
        Ok(end)
    }
}
