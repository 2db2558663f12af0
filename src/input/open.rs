//! One input, opened: a file, a pipe, stdin or an address.
//! It chooses how the bytes are fetched, and notices when a file changes while it is read.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use super::download::{DownloadOptions, Transfer};
use super::format::InputFormat;
use super::layers::{Remarks, Walker};
use super::map;
use super::origin::Text;
use super::slice::{STORED_SLICE_BYTES, TEXT_SLICE_BYTES, read_slices};
use super::source::InputSource;
use super::stream::Stream;
use super::zip::ZipFile;
use crate::path::{display_name, is_address, is_standard, open_file};
use crate::storage::Version;
use crate::storage::remote::Downloader;
use crate::sys::{self, FileInfo};
use p16_chess::error::{At, Result};
use p16_read::{Pool, Warnings};

/// An input that has been opened and not yet read.
pub struct Input {
    name: String,
    source: Arc<InputSource>,
}

impl Input {
    /// Opens a file or a pipe, stdin for `-`, or starts the download of an address.
    pub fn open(path: &Path) -> Result<Input> {
        if is_address(path) {
            let downloader = Downloader::new(path, Warnings::default())?;
            return Input::download(
                path,
                DownloadOptions { downloader, hashes: false, restart: None },
            );
        }
        let name = display_name(path);
        let file = open_file(path)?;
        let metadata = FileInfo::of(&file).at(&name)?;
        sys::widen_pipe(&file);
        let stamp = metadata.is_file.then_some(metadata.stamp);
        let source = InputSource::File { file: Arc::new(file), stamp, is_stdin: is_standard(path) };
        Ok(Input { name, source: Arc::new(source) })
    }

    /// Starts the download of the address `path`.
    pub fn download(path: &Path, options: DownloadOptions) -> Result<Input> {
        let name = display_name(path);
        let source = InputSource::Download(Transfer::start(&name, options)?);
        Ok(Input { name, source: Arc::new(source) })
    }

    /// For a download: what the server says of the file.
    pub fn version(&self) -> Option<&Version> {
        Some(&self.source.transfer()?.version)
    }

    /// For a download that is hashed. Whatever is left of it is read first.
    pub fn sha256(&self) -> Result<Option<[u8; 32]>> {
        let Some(transfer) = self.source.transfer() else { return Ok(None) };
        transfer.slices().for_each(drop);
        transfer.outcome()
    }

    /// Passes each text to `each`. Returns what was left out or seemed odd on the way.
    ///
    /// A container that is broken outside its members gives a text that holds only the error,
    /// so `each` decides for every break whether reading goes on.
    pub fn each_text(
        &self,
        pool: &Pool,
        mut each: impl FnMut(Text) -> Result<()>,
    ) -> Result<Remarks> {
        let mut walker = Walker::new(&self.source, pool, &mut each);
        match &*self.source {
            InputSource::File { file, stamp, is_stdin } => {
                // Stdin may have been read from before, and files in /proc report a length of 0.
                let seekable_len = stamp.map(|stamp| stamp.len).filter(|&len| len > 0 && !is_stdin);
                self.read_file(&mut walker, Arc::clone(file), seekable_len, pool)?
            }
            InputSource::Download(transfer) => {
                let slices = transfer.slices();
                match &transfer.restart {
                    Some(point) => walker.restart(&self.name, slices, point)?,
                    None => walker.read_input(&self.name, Stream::new(slices))?,
                }
            }
        }
        walker.finish(&self.name)
    }

    fn read_file(
        &self,
        walker: &mut Walker<'_>,
        file: Arc<File>,
        seekable_len: Option<u64>,
        pool: &Pool,
    ) -> Result<()> {
        let mut start = Vec::new();
        (&*file).take(InputFormat::SIGNATURE_LEN as u64).read_to_end(&mut start).at(&self.name)?;
        match (InputFormat::detect(&start), seekable_len) {
            (InputFormat::Plain, Some(len)) => {
                walker.pass_text(&self.name, map::file_slices(file, len, pool))
            }
            (InputFormat::Zip, Some(len)) => {
                walker.read_zip(&self.name, &ZipFile { file, len, span: 0..len }, 1)
            }
            (format, _) => {
                let slice_bytes = if format == InputFormat::Plain {
                    TEXT_SLICE_BYTES
                } else {
                    STORED_SLICE_BYTES
                };
                let reader = Cursor::new(start).chain(file);
                let slices = read_slices(reader, slice_bytes, |_, bytes_read| bytes_read);
                walker.read_input(&self.name, Stream::new(slices))
            }
        }
    }
}
