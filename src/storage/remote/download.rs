//! A file on a server, read from start to end. After a cut or a stall it goes on from the last
//! byte, once it knows that the file is still the same.

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use reqwest::StatusCode;
use reqwest::header::{IF_RANGE, RANGE, TRANSFER_ENCODING};

use super::address::Address;
use super::client::{Client, ClientSettings, Response};
use super::error::{Backoff, TransferError};
use crate::storage::Version;
use p16_chess::error::{At, Result};
use p16_read::Warnings;

/// Starts downloads of one address.
pub struct Downloader {
    client: Arc<Client>,
    address: Address,
    /// The response that showed a new version of the file. The next download takes it.
    replacement: Mutex<Option<Response>>,
    /// It is told the file's length when a download has connected, and may call the download off.
    check_length: Box<dyn Fn(u64) -> Result<()> + Send + Sync>,
}

impl Downloader {
    /// Retries are reported to `warnings`.
    pub fn new(path: &Path, warnings: Warnings) -> Result<Arc<Downloader>> {
        let client = Client::new(ClientSettings::for_downloads(warnings));
        Downloader::with_client(path, Arc::new(client)).map(Arc::new)
    }

    pub fn with_client(path: &Path, client: Arc<Client>) -> Result<Downloader> {
        let (address, check_length) = (Address::parse(path)?, Box::new(|_| Ok(())));
        Ok(Downloader { client, address, replacement: Mutex::new(None), check_length })
    }

    pub fn checking_length(
        self,
        check: impl Fn(u64) -> Result<()> + Send + Sync + 'static,
    ) -> Downloader {
        Downloader { check_length: Box::new(check), ..self }
    }

    /// Connects, in order to read from an offset of a version or else all of the current one.
    /// `is_checked` says that the caller will compare a checksum of the whole file.
    pub fn start(
        self: &Arc<Downloader>,
        from: Option<(u64, &Version)>,
        is_checked: bool,
    ) -> Result<Download> {
        let start = from.map_or(0, |(offset, _)| offset);
        let mut download = Download {
            downloader: Arc::clone(self),
            version: from.map(|(_, version)| version.clone()).unwrap_or_default(),
            start,
            offset: start,
            checksum: crc32fast::Hasher::new(),
            response: None,
            may_ask_for_range: true,
            is_checked,
            backoff: Backoff::default(),
        };
        download.response = Some(download.retrying(Download::connect).at(&self.address.name)?);
        download.version.len.into_iter().try_for_each(&self.check_length)?;
        Ok(download)
    }

    fn swap_replacement(&self, response: Option<Response>) -> Option<Response> {
        let mut kept = self.replacement.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::replace(&mut kept, response)
    }
}

pub struct Download {
    downloader: Arc<Downloader>,
    version: Version,
    /// The bytes from `start` to `offset` were handed out, and have this checksum.
    start: u64,
    offset: u64,
    checksum: crc32fast::Hasher,
    /// The response's next byte is the one at `offset`.
    response: Option<Response>,
    /// This flag is cleared for one request if the server has answered a range with another.
    may_ask_for_range: bool,
    is_checked: bool,
    backoff: Backoff,
}

impl Download {
    pub fn version(&self) -> &Version {
        &self.version
    }

    fn retrying<T>(
        &mut self,
        mut attempt: impl FnMut(&mut Download) -> Result<T, TransferError>,
    ) -> io::Result<T> {
        loop {
            let failure = match attempt(self) {
                Ok(done) => return Ok(done),
                Err(failure) => failure,
            };
            let Downloader { client, address, .. } = &*self.downloader;
            self.backoff.wait(&client.settings, &address.name, failure)?;
        }
    }

    /// A response whose next byte is the one at `offset`.
    fn connect(&mut self) -> Result<Response, TransferError> {
        let downloader = Arc::clone(&self.downloader);
        let Downloader { client, address, .. } = &*downloader;
        let kept = downloader.swap_replacement(None);
        if self.offset == 0 {
            let response = kept.map_or_else(|| client.get(address, address.url()?, &[]), Ok)?;
            self.version = response.version();
            return Ok(response);
        }
        let range = format!("bytes={}-", self.offset);
        let validator = self.version.for_if_range();
        let mut headers = Vec::new();
        // With neither, a range of another file could not be told from the right one.
        if self.may_ask_for_range && (validator.is_some() || self.is_checked) {
            headers.push((RANGE, range.as_str()));
            headers.extend(validator.map(|validator| (IF_RANGE, validator)));
        }
        let mut response = client.get(address, address.url()?, &headers)?;
        self.may_ask_for_range = true;
        let is_whole = response.status() == StatusCode::OK;
        let is_wanted_range = response.range().is_some_and(|range| range.start == self.offset);
        if !is_whole && !is_wanted_range {
            self.may_ask_for_range = false;
            return self.connect();
        }
        if response.version().differs_from(&self.version) {
            downloader.swap_replacement(is_whole.then_some(response));
            return Err(TransferError::changed());
        }
        if is_whole {
            self.skip_to_offset(&mut response)?;
        }
        Ok(response)
    }

    /// Reads the start of the file again, and compares it with what was handed out.
    fn skip_to_offset(&self, response: &mut Response) -> Result<(), TransferError> {
        let mut buffer = vec![0; 64 << 10];
        let mut checksum = crc32fast::Hasher::new();
        let mut done = 0;
        while done < self.offset {
            let goal = if done < self.start { self.start } else { self.offset };
            let wanted = (goal - done).min(buffer.len() as u64) as usize;
            let len = response.read(&mut buffer[..wanted], || self.place(done))?;
            if len == 0 {
                return Err(TransferError::cut_short(self.place(done)));
            }
            if done >= self.start {
                checksum.update(&buffer[..len]);
            }
            done += len as u64;
        }
        let is_same = checksum.finalize() == self.checksum.clone().finalize();
        if is_same { Ok(()) } else { Err(TransferError::changed()) }
    }

    fn place(&self, offset: u64) -> String {
        let total = self.version.len.map(|len| format!(" of {len}")).unwrap_or_default();
        format!("at byte {offset}{total}")
    }

    fn try_read(&mut self, buffer: &mut [u8]) -> Result<usize, TransferError> {
        if self.version.len == Some(self.offset) || buffer.is_empty() {
            return Ok(0);
        }
        let mut response = self.response.take().map_or_else(|| self.connect(), Ok)?;
        let len = response.read(buffer, || self.place(self.offset))?;
        match self.version.len {
            Some(total) if self.offset + len as u64 > total => {
                return Err(TransferError::of_server(format!(
                    "the server sent more than {total} bytes"
                )));
            }
            Some(total) if len == 0 && self.offset < total => {
                return Err(TransferError::cut_short(self.place(self.offset)));
            }
            None if len == 0
                && !self.is_checked
                && response.header(&TRANSFER_ENCODING).is_none() =>
            {
                let Downloader { client, address, .. } = &*self.downloader;
                client.settings.warnings.send(format_args!(
                    "{}: the server does not say how long the file is, so the download may have \
                    been cut {}; a SHA-256 would show that",
                    address.name,
                    self.place(self.offset)
                ));
            }
            _ => {}
        }
        self.checksum.update(&buffer[..len]);
        self.offset += len as u64;
        self.backoff.reset();
        self.response = Some(response);
        Ok(len)
    }
}

impl io::Read for Download {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.retrying(|download| download.try_read(buffer))
    }
}
