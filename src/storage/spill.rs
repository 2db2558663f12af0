//! Scratch data on disk, compressed. The file has no name, so nothing is left after a kill.

use std::env::temp_dir;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::sys::{FileExt, TEMPORARY_FOLDER_VARIABLE};
use p16_chess::error::{self, At};
use p16_read::{Scratch, ScratchFile};

pub struct Spill {
    file: File,
    len: AtomicU64,
}

/// Where some bytes went.
#[derive(Clone, Copy)]
pub struct Spilled {
    offset: u64,
    stored_len: u32,
    len: u32,
}

impl Spill {
    pub fn new(folder: &Path) -> io::Result<Spill> {
        Ok(Spill { file: tempfile::tempfile_in(folder)?, len: AtomicU64::new(0) })
    }

    pub fn put(&self, bytes: &[u8], zstd: &mut zstd::bulk::Compressor<'_>) -> io::Result<Spilled> {
        let stored = zstd.compress(bytes)?;
        let offset = self.len.fetch_add(stored.len() as u64, Relaxed);
        self.file.write_all_at(&stored, offset)?;
        Ok(Spilled { offset, stored_len: stored.len() as u32, len: bytes.len() as u32 })
    }

    pub fn get(
        &self,
        place: Spilled,
        zstd: &mut zstd::bulk::Decompressor<'_>,
    ) -> io::Result<Vec<u8>> {
        let mut stored = vec![0; place.stored_len as usize];
        self.file.read_exact_at(&mut stored, place.offset)?;
        zstd.decompress(&stored, place.len as usize)
    }

    /// It adds a checksum, since a fault of the disk would otherwise end up in the output.
    pub fn compressor() -> io::Result<zstd::bulk::Compressor<'static>> {
        let mut zstd = zstd::bulk::Compressor::new(1)?;
        zstd.include_checksum(true)?;
        Ok(zstd)
    }
}

/// The system's folder for temporary files, as the place where games are sorted.
#[derive(Debug)]
pub struct TemporaryFolder;

fn in_temporary_folder<T>(result: io::Result<T>) -> error::Result<T> {
    result.at(format_args!(
        "a scratch file in {} ({TEMPORARY_FOLDER_VARIABLE} names another folder)",
        temp_dir().display()
    ))
}

impl Scratch for TemporaryFolder {
    fn create(&self) -> error::Result<Arc<dyn ScratchFile>> {
        Ok(Arc::new(in_temporary_folder(Spill::new(&temp_dir()))?))
    }
}

impl ScratchFile for Spill {
    fn append(&self, bytes: &[u8]) -> error::Result<Range<u64>> {
        let place = Spill::compressor().and_then(|mut zstd| self.put(bytes, &mut zstd));
        in_temporary_folder(place).map(|it| it.offset..it.offset + u64::from(it.stored_len))
    }

    fn read(&self, range: Range<u64>) -> error::Result<Vec<u8>> {
        let mut stored = vec![0; (range.end - range.start) as usize];
        let read = self.file.read_exact_at(&mut stored, range.start);
        in_temporary_folder(read.and_then(|()| zstd::decode_all(&stored[..])))
    }
}
