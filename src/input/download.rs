//! An input at an address. A thread of its own receives and hashes it, ahead of the reader.

use std::io::{self, Read};
use std::sync::{Arc, Mutex, OnceLock, mpsc};

use sha2::digest::common::hazmat::SerializableState;
use sha2::{Digest, Sha256};

use super::slice::{Backing, Buffer, Buffers, InputOffset, RestartPoint, Slice, Slices};
use crate::storage::Version;
use crate::storage::remote::{Download, Downloader};
use p16_chess::error::{At, Error, Result};

const SLICE_BYTES: usize = 256 << 10;
const SLICES_AHEAD: usize = 64;

/// How to fetch an input.
#[derive(Clone)]
pub struct DownloadOptions {
    pub downloader: Arc<Downloader>,
    pub hashes: bool,
    /// Where an earlier run stopped, and the version that it was reading.
    pub restart: Option<(RestartPoint, Version)>,
}

/// A download that is under way.
pub struct Transfer {
    pub version: Version,
    pub restart: Option<RestartPoint>,
    slices: Arc<Mutex<mpsc::Receiver<io::Result<Slice>>>>,
    /// Set before the slices end: the SHA-256 of the file, if it is hashed.
    outcome: Arc<OnceLock<Result<Option<[u8; 32]>>>>,
}

/// Some bytes as they came.
struct Received {
    bytes: Buffer,
    offset: InputOffset,
    /// The hash of all bytes before these.
    sha256: Option<Sha256>,
}

impl Backing for Received {
    fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    fn sha256_state(&self, at: usize) -> Option<(InputOffset, Vec<u8>)> {
        let sha256 = self.sha256.clone().map(|it| it.chain_update(&self.bytes[..at]));
        Some((
            self.offset + at as u64,
            sha256.map(|it| it.serialize().to_vec()).unwrap_or_default(),
        ))
    }
}

impl RestartPoint {
    /// Whether a download can go on from here. A checkpoint's file may hold anything.
    pub fn is_usable(&self, hashes: bool) -> bool {
        self.text_bytes > 0 && (!hashes || self.sha256().is_some())
    }

    fn sha256(&self) -> Option<Sha256> {
        Sha256::deserialize(self.sha256_state[..].try_into().ok()?).ok()
    }
}

impl Transfer {
    /// Connects, and starts to receive.
    pub fn start(name: &str, options: DownloadOptions) -> Result<Transfer> {
        let from = options.restart.as_ref().map(|(point, version)| (point.offset, version));
        let download = options.downloader.start(from, options.hashes)?;
        let restart = options.restart.map(|(point, _)| point);
        let offset = restart.as_ref().map_or(0, |point| point.offset);
        let sha256 = restart.as_ref().map_or(Some(Sha256::new()), RestartPoint::sha256);
        let sha256 = sha256.filter(|_| options.hashes);
        let (sender, receiver) = mpsc::sync_channel(SLICES_AHEAD);
        let transfer = Transfer {
            version: download.version().clone(),
            restart,
            slices: Arc::new(Mutex::new(receiver)),
            outcome: Arc::default(),
        };
        let outcome = Arc::clone(&transfer.outcome);
        let place = name.to_owned();
        let work = move || {
            let result = receive(download, offset, sha256, |slice| sender.send(Ok(slice)).is_ok());
            let failure = result.as_ref().err().map(|error| error.kind());
            _ = outcome.set(result.map_err(|error| Error::io(place, &error)));
            if let Some(kind) = failure {
                _ = sender.send(Err(kind.into()));
            }
        };
        std::thread::Builder::new().spawn(work).at(name)?;
        Ok(transfer)
    }

    /// The slices that were not taken yet.
    pub fn slices(&self) -> Slices {
        let slices = Arc::clone(&self.slices);
        Box::new(std::iter::from_fn(move || slices.lock().ok()?.recv().ok()))
    }

    /// Fails if the download has. Once it has ended, gives the file's SHA-256, if it is hashed.
    pub fn outcome(&self) -> Result<Option<[u8; 32]>> {
        self.outcome.get().cloned().unwrap_or(Ok(None))
    }
}

/// Passes on slices for as long as they are taken. Returns the hash if that is to the end.
fn receive(
    mut download: Download,
    mut offset: InputOffset,
    mut sha256: Option<Sha256>,
    mut take: impl FnMut(Slice) -> bool,
) -> io::Result<Option<[u8; 32]>> {
    let buffers = Buffers::default();
    loop {
        let mut bytes = buffers.take();
        bytes.reserve_exact(SLICE_BYTES);
        let read = download.by_ref().take(SLICE_BYTES as u64).read_to_end(&mut bytes);
        let before = sha256.clone();
        sha256.iter_mut().for_each(|sha256| sha256.update(&bytes[..]));
        let span = offset..offset + bytes.len() as u64;
        offset = span.end;
        if !take(Slice::new(Received { bytes, offset: span.start, sha256: before }, span)) {
            return Ok(None);
        }
        if read? < SLICE_BYTES {
            return Ok(sha256.map(|sha256| sha256.finalize().into()));
        }
    }
}
